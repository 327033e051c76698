//! These tests run `run --slurm` a second time, on a real Slurm.

use std::fs::{self, File};

use super::{
    LEAGUE, builtin_league,
    cluster::{jobs, on_a_cluster, release_all, slurm, wait_for_empty_queue},
};
use crate::{
    scripted::until,
    shards::matches,
    support::{BINARY, Folder},
};

/// This start of a bot makes each shard's third match wait until that shard's gate file exists.
const ANA: &str = r#"
task=${SLURM_ARRAY_TASK_ID-}
if [ "$task" ]; then
    echo >> "starts-$task"
    while [ "$(wc -l < "starts-$task")" -gt 2 ] && [ ! -e "gate-$task" ]; do sleep 0.1; done
fi
"#;

/// This folder's name has the characters that a shell or `sbatch` could take for its own.
const HOME: &str = "it's \"100%j\" $HOME *";

#[test]
#[ignore = "needs Slurm, and root"]
fn a_league_survives_a_cancelled_and_a_requeued_task() {
    on_a_cluster(|| {
        let folder = Folder::new();
        let home = |name: &str| format!("{HOME}/{name}");
        folder.write(&home("league.toml"), LEAGUE);
        folder.write(&home("ana.sh"), format!("{ANA}exec '{BINARY}' bot random"));
        let (file, results) = (home("league.toml"), home("results/league"));
        let run = |flags: &str| folder.run(&format!("run {} {flags}", shell_words::quote(&file)));
        let verify = || folder.run(&format!("verify {}", shell_words::quote(&results)));
        let wait_for_start = |task: u32, start: u64| {
            let starts = folder.path(&home(&format!("starts-{task}")));
            until(|| fs::metadata(&starts).is_ok_and(|s| s.len() >= start));
        };
        let log = |name: &str| folder.read(&format!("{results}/slurm/{name}.log"));

        // After a submission has failed, even the number of shards may change.
        run("--slurm 5 -- --partition=nowhere").refused("nvalid partition");
        let first = run("--slurm 3 -- --comment='a b'").ok().prints("shards 1, 2 and 3 of 3");
        let array = &jobs(&first)[0];
        (1..=3).for_each(|task| wait_for_start(task, 3));
        assert_eq!(slurm("squeue --noheader --format=%k"), "a b\n".repeat(4));
        run("--slurm 3").ok().prints("running: shards 1, 2 and 3").prints("nothing more to submit");
        run("--slurm 4").refused("pass --slurm 3");
        run("--slurm 3 --seed 1").refused("another seed");
        run("--slurm 3 --redo ana").refused("while shards are in the queue");
        folder.write(&file, LEAGUE.replace("12", "13"));
        run("--slurm 3").refused("other settings");
        folder.write(&file, LEAGUE);

        folder.write(&home("gate-1"), "");
        slurm(&format!("scancel {array}_2"));
        slurm(&format!("scontrol requeue {array}_3"));
        // Slurm holds the task back until its old credential has expired.
        wait_for_start(3, 4);
        folder.write(&home("gate-3"), "");
        wait_for_empty_queue();
        assert!(log("shard-3").contains("which holds 2 matches"), "{}", log("shard-3"));
        assert!(log("merge").contains("shard 2/3 is unfinished"), "{}", log("merge"));
        verify().exits(1).prints("18 matches checked");

        folder.write(&home("gate-2"), "");
        run("--slurm 3").ok().prints("Submitted shard 2 of 3");
        wait_for_empty_queue();
        verify().ok().prints("24 matches checked");
        run("--slurm 3").ok().says("nothing to submit").prints("greedy");
        assert_eq!(slurm("squeue --noheader"), "");

        // The matches equal those of one machine, so no bot lost by being killed with its task.
        let manifest = &folder.read(&format!("{results}/league.json"));
        let seed = &serde_json::from_str::<serde_json::Value>(manifest).unwrap()["seed"];
        run(&format!("--seed {seed} --out alone")).ok();
        assert_eq!(matches(&folder, &results), matches(&folder, "alone"));
    });
}

#[test]
#[ignore = "needs Slurm, and root"]
fn a_rerun_can_wait_for_the_jobs_of_an_earlier_one() {
    on_a_cluster(|| {
        let folder = builtin_league("");
        folder.run("run league.toml --out out --slurm 2 -- --hold").ok();
        let waiting = folder.spawn("run league.toml --out out --slurm 2 -- --wait");
        until(|| slurm("squeue --noheader --name=palestra-league-merge").lines().count() == 2);
        // The command that waits keeps no other one out.
        folder.run("run league.toml --out out --slurm 2").ok().prints("nothing more to submit");
        release_all();
        waiting.wait().ok().prints("running: shards 1 and 2").prints("Submitted the merge");
        folder.run("verify out").ok().prints("24 matches checked");
    });
}

#[test]
#[ignore = "needs Slurm, and root"]
fn a_cancelled_merge_is_submitted_again_and_waits_for_the_folder() {
    on_a_cluster(|| {
        let folder = builtin_league("");
        let submit = || folder.run("run league.toml --out out --slurm 2 -- --hold").ok();
        let cancel = |job: &str| {
            slurm(&format!("scancel {job}"));
        };
        cancel(&jobs(&submit())[1]);
        let again = jobs(&submit().prints("running: shards 1 and 2").prints("Submitted the merge"));
        assert_eq!(again.len(), 1);
        cancel(&again[0]);
        release_all();
        wait_for_empty_queue();
        folder.run("verify out").exits(1);

        // The shards have finished, so only a merge is needed. It finds the folder locked.
        let merge = jobs(&submit().prints("Submitted the merge"));
        assert_eq!(merge.len(), 1);
        let lock = File::open(folder.path("out/.lock")).unwrap();
        lock.lock().unwrap();
        release_all();
        let has_lock_open = |process: fs::DirEntry| {
            let files = fs::read_dir(process.path().join("fd")).into_iter().flatten().flatten();
            let mut targets = files.flat_map(|file| fs::read_link(file.path()));
            fs::read_link(process.path().join("exe")).is_ok_and(|exe| exe.ends_with("palestra"))
                && targets.any(|target| target.ends_with("out/.lock"))
        };
        until(|| fs::read_dir("/proc").unwrap().flatten().any(has_lock_open));
        drop(lock);
        wait_for_empty_queue();
        folder.run("verify out").ok().prints("24 matches checked");
    });
}

#[test]
#[ignore = "needs Slurm, and root"]
fn shards_do_not_play_what_the_merged_folder_has() {
    on_a_cluster(|| {
        let folder = Folder::new();
        folder.write("ana.sh", format!("echo >> starts\nexec '{BINARY}' bot random"));
        folder.write("league.toml", LEAGUE);
        folder.run("run league.toml --out out").ok();
        folder.write("league.toml", LEAGUE.replace("12", "13"));
        folder
            .run("run league.toml --out out --slurm 3 -- --wait")
            .ok()
            .prints("Submitted shard 1 of 3");
        assert_eq!(folder.read("starts").len(), 26);

        // A third bot changes which shard has which deal.
        let third_bot = LEAGUE
            .replace("12", "13")
            .replace("bots = [", "bots = [{ command = 'builtin:random' },");
        folder.write("league.toml", third_bot);
        folder.run("run league.toml --out out --slurm 3 -- --wait").ok();
        assert_eq!(folder.read("starts").len(), 52);
        folder.run("verify out").ok().prints("78 matches checked");
        folder.run("verify out/shard-1-of-3 out/shard-2-of-3 out/shard-3-of-3").ok();
    });
}

#[test]
#[ignore = "needs Slurm, and root"]
fn a_changed_bot_is_redone_once_on_the_cluster() {
    on_a_cluster(|| {
        let folder = Folder::new();
        let bot =
            |strategy: &str| format!("echo >> starts-{strategy}\nexec '{BINARY}' bot {strategy}");
        let run = |flags: &str| {
            folder.run(&format!("run league.toml --seed 1 --out out --slurm 2 {flags}"))
        };
        folder.write("league.toml", LEAGUE);
        folder.write("ana.sh", bot("random"));
        run("-- --wait").ok();
        folder.write("ana.sh", bot("greedy"));
        run("").refused("--redo ana");

        // One shard finishes the redo, and the same command again keeps its new matches.
        let array = &jobs(&run("--redo ana -- --hold").ok())[0];
        run("--redo ana").ok().prints("nothing more to submit");
        slurm(&format!("scancel {array}_2"));
        release_all();
        wait_for_empty_queue();
        folder.run("verify out").exits(1).prints("12 matches checked");
        run("--redo ana -- --wait").ok().prints("Submitted shard 2 of 2");
        assert_eq!(folder.read("starts-greedy").len(), 24);
        assert_eq!(folder.lines("out/replaced-1.jsonl").len(), 24);
        folder.run("run league.toml --seed 1 --out alone").ok();
        assert_eq!(matches(&folder, "out"), matches(&folder, "alone"));
    });
}
