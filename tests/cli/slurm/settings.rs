//! These tests check what `run --slurm` asks of a real Slurm.

use super::{
    builtin_league,
    cluster::{jobs, on_a_cluster, release_all, slurm, wait_for_empty_queue},
};
use crate::support::Ran;

#[test]
#[ignore = "needs Slurm, and root"]
fn the_flags_reach_the_shards() {
    on_a_cluster(|| {
        let folder = builtin_league("");
        let flags = r"--out 'a\b%j' --slurm 2 --jobs 2 --no-pin --sandbox --seed 9 -- --hold";
        let array = &jobs(&folder.run(&format!("run league.toml {flags}")).ok())[0];
        assert_eq!(slurm(&format!("squeue --noheader --jobs={array} --format=%c")), "2\n");
        let script = slurm(&format!("scontrol write batch_script {array} -"));
        assert!(script.contains("0009 --jobs 2 --sandbox --no-pin"), "{script}");
        folder.write("edited.toml", format!("bank = \"1s\"\n{}", folder.read("league.toml")));
        let task = r"run edited.toml --shard 1/2 --out 'a\b%j/shard-1-of-2' --seed 9 --sandbox";
        folder.run(task).refused("another clock");
        release_all();
        wait_for_empty_queue();
        folder.run(r"verify 'a\b%j'").ok().prints("24 matches checked");
        assert!(folder.read(r"a\b%j/slurm/merge.log").contains("merged 24 matches"));

        // One more deal is one shard's work.
        folder.write("league.toml", folder.read("league.toml").replace("12", "13"));
        let grown = folder.run(r"run league.toml --out 'a\b%j' --slurm 2 --sandbox -- --wait");
        grown.ok().prints("Submitted shard 1 of 2");
        folder.run(r"verify 'a\b%j'").ok().prints("26 matches checked");
    });
}

#[test]
#[ignore = "needs Slurm, and root"]
fn the_array_has_the_size_and_the_throttle_that_are_allowed() {
    on_a_cluster(|| {
        let folder = builtin_league("");
        folder
            .run("run league.toml --slurm 6")
            .refused("at most 5 shards, since its MaxArraySize is 6");
        assert!(!folder.path("results").exists());
        let ran = folder.run("run league.toml --slurm 5 --throttle 2 -- --quiet -QH").ok();
        let [array, _merge] = &jobs(&ran)[..] else { panic!("{ran:?}") };
        assert_eq!(slurm(&format!("squeue --noheader --jobs={array} --format=%K")), "1-5%2\n");
        folder.run("run league.toml --slurm 5").ok().prints("nothing more to submit");
    });
}

#[test]
#[ignore = "needs Slurm, and root"]
fn a_shard_gets_the_memory_and_the_cores_that_its_bots_may_use() {
    on_a_cluster(|| {
        let granted = |settings: &str, flags: &str| {
            let folder = builtin_league(settings);
            let mut command = folder.command(&format!("run league.toml --slurm 2 {flags} --hold"));
            // The submitting machine has one core.
            let ran = Ran::from(command.env("SLURM_CPUS_ON_NODE", "1").output().unwrap()).ok();
            let job = slurm(&format!("scontrol show job {}", jobs(&ran)[0]));
            slurm("scancel --me");
            let is_asked = |word: &&str| word.starts_with("MinMemory") || word.starts_with("CPUs/");
            Vec::from_iter(job.split_whitespace().filter(is_asked)).join(" ")
        };
        let limit = "memory = '500MiB'";
        assert_eq!(granted("", "--"), "CPUs/Task=1 MinMemoryCPU=100M");
        assert_eq!(granted(limit, "-- -c2"), "CPUs/Task=2 MinMemoryCPU=1320M");
        assert_eq!(granted(limit, "--jobs 2 --"), "CPUs/Task=2 MinMemoryNode=2640M");
        assert_eq!(granted(limit, "-- --mem=3G"), "CPUs/Task=1 MinMemoryNode=3G");
        assert_eq!(granted(&format!("cores = 3\n{limit}"), "--"), "CPUs/Task=3 MinMemoryCPU=440M");

        // This partition gives two cores for that memory, and they must not become two workers.
        let folder = builtin_league(limit);
        slurm("scontrol update PartitionName=test MaxMemPerCPU=700");
        folder.run("run league.toml --out out --slurm 1 -- --wait").ok();
        let log = folder.read("out/slurm/shard-1.log");
        let has_two_cores = std::thread::available_parallelism().unwrap().get() > 1;
        assert_eq!(log.contains("1320 MiB, which is enough for --jobs 1"), has_two_cores, "{log}");
        folder.run("verify out").ok();
    });
}
