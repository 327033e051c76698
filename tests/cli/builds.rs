//! A listed bot plays what its own build has made from the code that the log names.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use rustix::process::Signal;

use crate::{
    scripted::{LOG, on_turn, said_in_info, until},
    support::Folder,
};

const GAME: &str = "move_time = '60s'\nstart_time = '60s'\n[[games]]\ngame = 'musketeers'\n";

/// This build names only its script, which reads `tag.sh`.
const BUILT_BOT: &str = "[[bots]]\nname = 'ana'\ncommand = 'sh made.sh'\nbuild = 'sh build.sh'\n";

const OPPONENT: &str = "[[bots]]\ncommand = 'builtin:random'\n";

/// Writes a build that makes a bot which says its tag in each `info`. The build's argument, or
/// else `tag.sh`, gives the tag.
fn workshop() -> Folder {
    let folder = Folder::new();
    let turn = r#"sleep 0.01; echo "{\"move\":\"$m\",\"info\":\"TAG\"}""#;
    folder.bot("template", on_turn(turn));
    folder.write("tag.sh", "tag=one\n");
    folder.write("build.sh", ". ./tag.sh\nsed \"s/TAG/${1:-$tag}/\" template.sh >made$SUFFIX.sh\n");
    folder
}

fn until_logged(folder: &Folder, text: &str) {
    until(|| fs::read_to_string(folder.path(LOG)).is_ok_and(|log| log.contains(text)));
}

#[test]
fn a_running_ladder_builds_each_new_version() {
    let folder = workshop();
    folder.write("t.toml", format!("format = 'ladder'\n{GAME}{BUILT_BOT}{OPPONENT}"));
    let run = folder.spawn("run t.toml --jobs 1");
    until_logged(&folder, r#""bots":["ana","#);
    folder.write("tag.sh", "tag=two\n");
    until_logged(&folder, r#""bots":["ana@2","#);
    folder.write("build.sh", folder.read("build.sh").replace("$tag", "three"));
    until_logged(&folder, r#""bots":["ana@3","#);
    run.signal(Signal::INT);
    run.wait().exits(130);
    assert_eq!(said_in_info(&folder.log()), ["ana one", "ana@2 two", "ana@3 three"]);
}

#[test]
fn a_second_run_plays_no_build_of_other_code() {
    let with_files = format!("{BUILT_BOT}files = ['data']\n");
    for (first, second, edited) in [
        (BUILT_BOT, BUILT_BOT, "tag.sh"),
        (&with_files, &with_files, "data/old"),
        (BUILT_BOT, &with_files, "data/new"),
    ] {
        let folder = workshop();
        folder.write("data/old", "");
        // The first run is held before its first move, so it never sees the edit.
        folder.write("held.sh", "touch held; sleep 600");
        let held = "[[bots]]\ncommand = 'sh held.sh'\nfiles = ['held.sh']\n";
        folder.write("first.toml", format!("{GAME}{first}{held}"));
        folder.write("t.toml", format!("{GAME}{second}{OPPONENT}"));
        let run = folder.spawn("run first.toml --jobs 1");
        until(|| folder.path("held").exists());

        folder.run("run t.toml --out unchanged").ok().says("not built again");
        folder.write(edited, "tag=two\n");
        folder.run("run t.toml").refused("playing an earlier build");
        run.signal(Signal::TERM);
        run.wait();
        folder.run("run t.toml").ok().says("building ana");
    }
}

#[test]
fn two_builds_may_not_write_one_product() {
    let folder = workshop();
    let other = BUILT_BOT.replace("ana", "ben").replace("build.sh", "build.sh two");
    folder.write("t.toml", format!("{GAME}{BUILT_BOT}{other}"));
    folder.run("run t.toml").refused("another build has changed").says("made.sh");
}

#[test]
fn two_builds_may_not_share_a_program_even_if_one_does_nothing() {
    let folder = workshop();
    // Only the ending tells Palestra that this was compiled.
    folder.write("bot.jar", folder.read("template.sh"));
    let run = |keys_of_ben: &str| {
        let ana = "[[bots]]\nname = 'ana'\ncommand = 'sh bot.jar'\nbuild = 'true'\n";
        folder.write("t.toml", format!("{GAME}{ana}[[bots]]\nname = 'ben'\n{keys_of_ben}"));
        folder.run("run t.toml --redo-changed")
    };
    run("command = 'sh bot.jar'\nbuild = 'true -O0'").refused("both run").says("bot.jar");
    run("command = 'sh bot.jar'\nbuild = 'true'\nenv = { CFLAGS = '-O0' }").refused("both run");
    run("command = 'sh template.sh bot.jar'\nbuild = 'true -O0'").ok().says("both run");
    assert!(!run("command = 'sh bot.jar'\nenv = { DEPTH = 2 }").ok().stderr.contains("both run"));
}

#[test]
fn an_edit_during_the_build_is_built_too() {
    let folder = workshop();
    folder.write("build.sh", folder.read("build.sh") + "echo tag=two >tag.sh\n");
    folder.write("t.toml", format!("{GAME}{BUILT_BOT}{OPPONENT}"));
    folder.run("run t.toml").ok();
    assert_eq!(said_in_info(&folder.log()), ["ana two"]);
}

#[test]
fn files_from_the_future_do_not_keep_two_bots_from_sharing_a_build() {
    let folder = workshop();
    let mut file = GAME.to_owned();
    for name in ["ana", "ben"] {
        let data = fs::File::options().write(true).open(folder.write(name, "")).unwrap();
        data.set_modified(SystemTime::now() + Duration::from_secs(3600)).unwrap();
        file += &BUILT_BOT.replace("ana", name).replace("made.sh", &format!("made.sh {name}"));
    }
    folder.write("t.toml", file);
    folder.run("run t.toml").ok().says("not built again");
}

#[test]
fn one_build_command_runs_once_for_each_set_of_variables() {
    let folder = workshop();
    folder.write("tag.sh", "tag=tag$SUFFIX; echo >>runs\n");
    let bot = |name: &str, suffix: &str| {
        let bot = BUILT_BOT.replace("ana", name).replace("made", &format!("made{suffix}"));
        format!("{bot}env = {{ SUFFIX = '{suffix}' }}\n")
    };
    folder.write("t.toml", [GAME, &bot("ana", "1"), &bot("ben", "2"), &bot("cy", "2")].concat());
    folder.run("run t.toml").ok();
    assert_eq!(said_in_info(&folder.log()), ["ana tag1", "ben tag2", "cy tag2"]);
    assert_eq!(folder.read("runs"), "\n\n");
}

#[test]
#[ignore = "needs Landlock"]
fn a_build_in_a_copy_takes_no_program_for_up_to_date() {
    let folder = workshop();
    folder.write("zz.o", "");
    let build = "['sh', '-c', 'find template.sh -newer zz.o | grep sh']";
    let bot = format!("[[bots]]\ncommand = 'sh template.sh'\nbuild = {build}\n");
    folder.write("t.toml", format!("sandbox = true\n{GAME}{bot}{OPPONENT}"));
    folder.run("run t.toml").ok();
}
