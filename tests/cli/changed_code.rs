//! A result names the code that played it, whenever and however that code changes.

use std::{fs, os::unix::fs::symlink};

use crate::{scripted::*, support::Folder};

/// Writes a league in which ana, who imports core.sh, runs `meddling` once before her third match.
fn league(meddling: &str, settings: &str) -> Folder {
    let folder = Folder::new();
    let start = "echo >>starts; if [ $(wc -l <starts) = 3 ]; then sh meddling; fi; ready";
    folder.write("meddling", meddling);
    folder.write("core.sh", "# The first version.\n");
    folder.bot("ana", Script { first: ". ./core.sh", start, ..PLAIN });
    folder.league(&format!("rounds = 3\n{settings}"), MUSKETEERS, &["ana", "ben"]);
    folder
}

#[test]
fn a_change_during_a_run_stops_it_until_the_file_is_back() {
    let changes = [
        ("ana.sh", "cp ana.sh new; echo >>new; mv new ana.sh", "ana.sh was changed"),
        ("ana.sh", "rm ana.sh", "ana.sh was removed"),
        ("core.sh", "echo '# The other version.' >core.sh", "core.sh was changed"),
    ];
    for (file, meddling, message) in changes {
        for settings in ["restart = true", ""] {
            let folder = league(meddling, settings);
            let original = folder.read(file);
            folder.run("run t.toml --jobs 1").refused(message);
            assert_eq!(folder.logged(), 2);
            folder.write(file, original);
            folder.run("run t.toml").ok();
            folder.log().iter().for_each(no_forfeit);
            folder.run("verify results/t").ok().prints("6 matches");
        }
    }
}

#[test]
fn a_change_during_an_sprt_stops_it() {
    let folder = league("echo >>core.sh", "");
    folder.run("sprt musketeers 'sh ana.sh' builtin:random --jobs 1 --out out").refused("core.sh");
    assert_eq!(folder.lines("out/matches.jsonl").len(), 2);
}

#[test]
fn a_file_that_is_saved_again_unchanged_has_that_match_played_again() {
    let folder = league("cp core.sh new; mv new core.sh", "");
    folder.run("run t.toml --jobs 1").ok();
    assert_eq!((folder.logged(), folder.read("starts").lines().count()), (6, 7));
}

#[test]
fn a_source_that_changes_during_the_build_is_refused() {
    let folder = league("", "");
    let build = "build = \"sh -c 'echo >>$0' core.sh\"\ncommand = \"sh ana.sh\"";
    folder.write("t.toml", folder.read("t.toml").replace("command = \"sh ana.sh\"", build));
    folder.run("run t.toml").refused("core.sh changed during the build");
}

#[test]
fn a_resume_names_the_module_that_changed_and_the_log_tells_the_versions_apart() {
    let folder = league("", "");
    folder.run("run t.toml").ok();
    folder.write("core.sh", "# The second version.\n");
    folder.run("run t.toml").refused("`ana` has changed (its files: core.sh)");
    folder.run("run t.toml --redo ana").ok();
    let (old, new) = (folder.lines("results/t/replaced-1.jsonl"), folder.log());
    let of_ana = |record: &serde_json::Value, field: &str| {
        record[field][names(record).iter().position(|name| *name == "ana").unwrap()].clone()
    };
    assert_eq!(of_ana(&old[0], "fingerprints"), of_ana(&new[0], "fingerprints"));
    assert_ne!(of_ana(&old[0], "source_hashes"), of_ana(&new[0], "source_hashes"));
    fs::remove_file(folder.path("core.sh")).unwrap();
    folder.run("run t.toml").refused("core.sh is gone");
}

#[test]
fn bots_in_one_folder_come_go_and_change_without_touching_each_other() {
    let folder = league("", "");
    folder.run("run t.toml").ok();
    folder.bot("cleo", PLAIN);
    folder.write("plot.sh", "");
    folder.league("rounds = 3", MUSKETEERS, &["ana", "ben", "cleo"]);
    folder.run("run t.toml").ok();
    folder.bot("cleo", on_turn("move # changed"));
    let refusal = folder.run("run t.toml").refused("--redo cleo");
    assert!(!refusal.stderr.contains("--redo ana"), "{}", refusal.stderr);
    folder.league("rounds = 3", MUSKETEERS, &["ana", "ben"]);
    folder.run("run t.toml").ok();
    folder.write("plot.sh", "# It lies beside ana.sh, which might read it.");
    folder.run("run t.toml").refused("plot.sh");
}

#[test]
fn redo_moves_the_old_builds_debug_output_aside() {
    let folder = Folder::new();
    folder.bot("ana", on_start("echo old build >&2; ready"));
    folder.league("", MUSKETEERS, &["ana", "ben"]);
    folder.run("run t.toml").ok();
    let id = folder.log()[0]["id"].as_str().unwrap().to_owned();
    let replay = format!("replay results/t --match {id} --debug");
    folder.run(&replay).ok().says("old build");
    folder.bot("ana", PLAIN);
    folder.run("run t.toml --redo ana").ok();
    assert!(!folder.run(&replay).ok().stderr.contains("old build"));
    assert_eq!(fs::read_dir(folder.path("results/t/debug/replaced-1")).unwrap().count(), 2);
}

#[test]
fn a_link_that_is_pointed_elsewhere_is_a_change() {
    let folder = league("rm current; ln -s v2 current", "");
    for version in ["v1", "v2"] {
        folder.write(&format!("{version}/ana.sh"), folder.read("ana.sh"));
        folder.write(&format!("{version}/net.bin"), version);
    }
    symlink("v1", folder.path("current")).unwrap();
    folder.write("t.toml", folder.read("t.toml").replace("sh ana.sh", "sh current/ana.sh"));
    folder.run("run t.toml --jobs 1").refused("current/ana.sh was changed");

    fs::create_dir(folder.path("weights")).unwrap();
    symlink("../current/net.bin", folder.path("weights/net.bin")).unwrap();
    folder.write(
        "t.toml",
        folder.read("t.toml").replace("current/ana.sh\"", "ana.sh\"\nfiles = ['weights']"),
    );
    folder.run("run t.toml --out listed").ok();
    fs::remove_file(folder.path("current")).unwrap();
    symlink("v1", folder.path("current")).unwrap();
    folder.run("run t.toml --out listed").refused("net.bin");
}

#[test]
fn a_module_that_only_another_bot_imports_is_that_bots_alone() {
    let folder = league("", "");
    folder.bot("ben", PLAIN);
    folder.league("", MUSKETEERS, &["ana", "ben"]);
    folder.run("run t.toml").ok();
    folder.write("core.sh", "# The second version.\n");
    folder.run("run t.toml --redo ana").ok();
}
