//! A bot's command is run with no shell, and with the variables that `env` gives it.

use crate::{scripted::*, support::Folder};

#[test]
fn a_command_written_for_a_shell_is_told_that_none_runs_it() {
    let folder = Folder::new();
    folder.bot("bot", PLAIN);
    let play = |bot: &str| folder.run(&format!("play musketeers '{bot}' builtin:random"));
    for (bot, advice) in [
        ("THREADS=1 sh bot.sh", "`env"),
        ("DEBUG=true A=1 sh bot.sh", "`env"),
        ("sh ~/bot.sh", "`~/bot.sh` is not expanded"),
        ("$HOME/bot", "`$HOME/bot` is not expanded"),
        ("source venv/bin/activate && sh bot.sh", ".venv/bin/python"),
        ("cd . && sh bot.sh", "set `dir`"),
    ] {
        play(bot).refused("no shell runs this command").says(advice);
        folder.write("t.toml", format!("[[games]]\n{MUSKETEERS}\n[[bots]]\ncommand = '{bot}'\n[[bots]]\ncommand = 'builtin:random'"));
        folder.run("run t.toml").refused("no shell runs this command").says(advice);
    }
    play("sh bot.sh 2> errors").ok().says("`2>` is passed on as a plain argument");
    for bot in ["NEW=sh bot.sh", "env THREADS=1 sh bot.sh", "sh -c \"cd $PWD && sh bot.sh\""] {
        assert!(!play(bot).ok().stderr.contains("no shell"), "{bot}");
    }
}

#[test]
fn env_reaches_the_bot_and_its_build_and_is_part_of_the_bot() {
    let folder = Folder::new();
    folder.bot("ana", on_start("echo \"$DEPTH $STYLE\" >seen; ready"));
    let league = |env: &str| {
        folder.league("", MUSKETEERS, &["ben", "ana"]);
        folder.write(
            "t.toml",
            format!("{}build = \"sh -c 'echo $DEPTH >built'\"\nenv = {env}", folder.read("t.toml")),
        );
        folder.run("run t.toml")
    };
    league("{ DEPTH = 3, STYLE = 'very bold' }").ok();
    assert_eq!([folder.read("seen"), folder.read("built")], ["3 very bold\n", "3\n"]);
    league("{ DEPTH = 4, STYLE = 'very bold' }").refused("its `env`");
    league("{ 'A=B' = 1 }").refused("cannot name a variable");
}
