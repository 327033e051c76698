//! `add` and `sprt` play bots from snapshots of their folders.

use std::{collections::BTreeSet, fs, os::unix::fs::MetadataExt, path::PathBuf, process::Command};

use crate::{
    scripted::{on_turn, said_in_info},
    support::{Folder, Ran},
};

/// Makes a folder `ana`, whose bot says in each `info` what its file `weights` holds.
fn workshop() -> Folder {
    let folder = Folder::new();
    folder.bot(
        "ana/bot",
        on_turn(r#"read -r it <weights; echo "{\"move\":\"$m\",\"info\":\"$it\"}""#),
    );
    folder.write("ana/weights", "one\n");
    folder.write("t.toml", "# Keep this comment.\r\n[[games]]\r\ngame = \"musketeers\" # and this");
    folder
}

fn in_ana(folder: &Folder, arguments: &str) -> Ran {
    folder.command(arguments).current_dir(folder.path("ana")).output().unwrap().into()
}

fn git(folder: &Folder, arguments: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=t", "-c", "user.email=t@example.org"]).args(arguments.split(' '));
    Ran::from(git.current_dir(folder.path("")).output().unwrap()).ok();
}

fn snapshots(folder: &Folder) -> Vec<PathBuf> {
    let text = folder.read("t.toml");
    let ids = text.lines().filter_map(|line| line.strip_prefix("snapshot = "));
    ids.map(|id| folder.path("palestra-versions").join(id.trim_matches('"'))).collect()
}

fn files(dir: &PathBuf) -> Vec<String> {
    let names = fs::read_dir(dir).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    BTreeSet::from_iter(names).into_iter().collect()
}

#[test]
fn later_edits_cannot_touch_an_added_version() {
    let folder = workshop();
    let before = folder.read("t.toml");
    in_ana(&folder, "add ../t.toml v1 'sh bot.sh'").ok();
    folder.write("ana/weights", "two\n");
    let absolute = format!("add ../t.toml 'v\"2' 'sh {}'", folder.path("ana/bot.sh").display());
    in_ana(&folder, &absolute).ok();
    fs::remove_dir_all(folder.path("ana")).unwrap();
    folder.run("run t.toml").ok();
    assert_eq!(said_in_info(&folder.log()), ["v\"2 two", "v1 one"]);
    assert!(folder.read("results/t/report/index.html").contains("Strength by version"));

    let after = folder.read("t.toml");
    assert!(
        after.starts_with(&before) && after.matches('\n').count() == after.matches("\r\n").count()
    );
    let inodes = |name| {
        Vec::from_iter(snapshots(&folder).iter().map(|it| it.join(name).metadata().unwrap().ino()))
    };
    assert!(
        inodes("bot.sh")[0] == inodes("bot.sh")[1] && inodes("weights")[0] != inodes("weights")[1]
    );

    let damaged = snapshots(&folder)[0].join("weights");
    fs::remove_file(&damaged).unwrap();
    fs::write(damaged, "three\n").unwrap();
    folder.run("run t.toml").refused("is not as it was saved");
    folder.write("ana/bot.sh", fs::read(snapshots(&folder)[0].join("bot.sh")).unwrap());
    folder.write("ana/weights", "one\n");
    in_ana(&folder, "add ../t.toml v1 'sh bot.sh'").ok().says("its snapshot is whole");
    folder.run("run t.toml").ok();
    in_ana(&folder, "add ../t.toml again 'sh bot.sh'").ok().says("shares its snapshot");
}

#[test]
fn caches_results_and_earlier_snapshots_stay_out_and_links_are_copied() {
    let folder = workshop();
    for junk in ["__pycache__/bot.pyc", "env/pyvenv.cfg", "out/x/league.json", "out/x/.lock"] {
        folder.write(&format!("ana/{junk}"), "");
    }
    std::os::unix::fs::symlink(folder.write("far/data", "far"), folder.path("ana/linked")).unwrap();
    in_ana(&folder, "add own.toml v0 'sh bot.sh' --game bloc").ok();
    in_ana(&folder, "add own.toml v1 'sh bot.sh'").ok();
    fs::remove_file(folder.path("ana/own.toml")).unwrap();
    in_ana(&folder, "add ../t.toml v1 'sh bot.sh'").ok();
    let snapshot = &snapshots(&folder)[0];
    assert_eq!(files(snapshot), ["bot.sh", "linked", "weights"]);
    assert!(!snapshot.join("linked").is_symlink());
}

#[test]
fn a_build_runs_once_and_cannot_spoil_the_files_that_versions_share() {
    let folder = workshop();
    in_ana(&folder, "add ../t.toml plain 'sh bot.sh'").ok();
    in_ana(&folder, "add ../t.toml built 'sh made.sh' --build \"sh -c 'cp bot.sh made.sh; echo built >weights'\"").ok();
    assert!(!folder.run("run t.toml").ok().stderr.contains("building"));
    assert_eq!(said_in_info(&folder.log()), ["built built", "plain one"]);
    assert!(!folder.path("ana/made.sh").exists());
}

#[test]
fn a_build_sees_which_of_its_products_are_out_of_date() {
    let folder = workshop();
    let stale = fs::File::create(folder.path("ana/zz.o")).unwrap();
    stale.set_modified(std::time::UNIX_EPOCH).unwrap();
    let build = "sh -c 'find bot.sh -newer zz.o | grep -q . && ! find zz.o -newer bot.sh | grep .'";
    in_ana(&folder, &format!("add ../t.toml v1 'sh bot.sh' --build \"{build}\"")).ok();
}

#[test]
fn a_version_that_could_not_play_is_refused_and_the_file_stays() {
    let folder = workshop();
    folder.bot("outside", on_turn("move"));
    in_ana(&folder, "add ../t.toml v1 builtin:greedy").ok();
    let before = folder.read("t.toml");
    for (arguments, cause) in [
        ("v1 'sh bot.sh'", "a bot named `v1`"),
        ("v2 'sh missing.sh'", "cannot find"),
        ("v2 'sh ../outside.sh'", "outside its folder"),
        ("v2 'sh bot.sh' --build \"sh -c 'echo oops; exit 1'\"", "oops"),
        ("v2 'sh bot.sh' --include ../outside.sh", "not in the bot's folder"),
        (
            &format!("v2 \"sh -c 'sh {}'\"", folder.path("ana/bot.sh").display()),
            "use a relative path",
        ),
        ("v2 builtin:gredy", "gredy"),
    ] {
        in_ana(&folder, &format!("add ../t.toml {arguments}")).refused(cause);
    }
    in_ana(&folder, "add ../new.toml v1 'sh bot.sh'").refused("--game");
    assert_eq!(folder.read("t.toml"), before);
}

#[test]
fn a_name_is_added_again_only_with_the_same_command() {
    let folder = workshop();
    in_ana(&folder, "add ../t.toml v1 'sh bot.sh 1'").ok();
    in_ana(&folder, "add ../t.toml v1 'sh bot.sh 1'").ok().says("already");
    in_ana(&folder, "add ../t.toml v1 'sh bot.sh 2'").refused("another command");
}

#[test]
fn each_side_of_a_test_has_its_own_folder() {
    let folder = workshop();
    folder.write("old/bot.sh", folder.read("ana/bot.sh"));
    folder.write("old/weights", "old\n");
    let test = || {
        let test =
            "sprt musketeers 'sh bot.sh' 'sh bot.sh' --old-dir ../old --max-matches 2 --json";
        let dir = in_ana(&folder, test).exits(3).json()["results"].as_str().unwrap().to_owned();
        (said_in_info(&folder.lines(&format!("ana/{dir}/matches.jsonl"))), dir)
    };
    let first = test();
    assert_eq!(first.0, ["new one", "old old"]);
    assert_eq!(test(), first);
    folder.write("ana/weights", "two\n");
    assert_eq!(test().0, ["new two", "old old"]);
}

#[test]
#[ignore = "needs git"]
fn git_gives_the_revision_and_the_ignored_files() {
    let folder = workshop();
    folder.write("ana/.gitignore", "*.log\nbig/\n");
    folder.write("ana/run.log", "");
    fs::rename(folder.path("ana/bot.sh"), folder.path("shared.sh")).unwrap();
    std::os::unix::fs::symlink("../shared.sh", folder.path("ana/bot.sh")).unwrap();
    folder.write("ana/big/net", "");
    in_ana(&folder, "add ../t.toml no-repository 'sh bot.sh'").ok();
    for step in ["init -q", "add ana shared.sh", "commit -qm one", "tag first"] {
        git(&folder, step);
    }
    folder.write("ana/weights", "two\n");
    folder.write("ana/untracked", "");
    in_ana(&folder, "add ../t.toml tree 'sh bot.sh' --include big").ok();
    in_ana(&folder, "add ../t.toml tag 'sh bot.sh' --rev first").ok();
    in_ana(&folder, "add ../t.toml x 'sh bot.sh' --rev nowhere")
        .refused("cannot find the revision");
    in_ana(&folder, "add ../t.toml x 'sh bot.sh big/net'").refused("needs big/net");
    let snapshots = snapshots(&folder);
    assert_eq!(files(&snapshots[0]), [".gitignore", "bot.sh", "weights"]);
    assert_eq!(files(&snapshots[1]), [".gitignore", "big", "bot.sh", "untracked", "weights"]);
    assert_eq!(snapshots[2], snapshots[0]);

    let test =
        "sprt cartagena 'sh bot.sh' 'sh bot.sh' --old-rev first --players 3 --set max_turns=3";
    in_ana(&folder, &format!("{test} --max-matches 6 --out ../test")).exits(3);
    let said = said_in_info(&folder.lines("test/matches.jsonl"));
    assert_eq!(said, ["new two", "old one", "old#2 one", "old#3 one"]);
    assert_eq!(folder.read("ana/weights"), "two\n");
}

fn commit_all(folder: &Folder) {
    for step in ["init -q", "add ana", "commit -qm one"] {
        git(folder, step);
    }
}

#[test]
#[ignore = "needs git and make"]
fn a_revisions_committed_products_are_built_again() {
    let folder = workshop();
    folder.write("ana/Makefile", "zz.sh: zz.o\n\tcp zz.o zz.sh\nzz.o: bot.sh\n\tcp bot.sh zz.o\n");
    for stale in ["ana/zz.o", "ana/zz.sh"] {
        folder.write(stale, "exit 1");
    }
    commit_all(&folder);
    in_ana(&folder, "add ../t.toml v1 'sh zz.sh' --build make --rev HEAD").ok();
    let built = fs::read_to_string(snapshots(&folder)[0].join("zz.sh")).unwrap();
    assert_eq!(built, folder.read("ana/bot.sh"));
}

#[test]
#[ignore = "needs git"]
fn a_revision_follows_no_link_into_the_working_tree() {
    let folder = workshop();
    std::os::unix::fs::symlink(folder.path("ana/weights"), folder.path("ana/net")).unwrap();
    commit_all(&folder);
    let add = "add ../t.toml v1 'sh bot.sh' --rev HEAD";
    in_ana(&folder, add).refused("net is a link to");
    in_ana(&folder, &format!("{add} --include net")).ok();
}
