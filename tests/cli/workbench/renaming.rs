//! A renamed bot keeps its matches and its deals.

use crate::{
    scripted::{MUSKETEERS, essence},
    support::Folder,
};

#[test]
fn a_renamed_league_is_the_same_league() {
    for format in ["round-robin", "gauntlet", "swiss"] {
        let [renamed, plain] = [Folder::new(), Folder::new()];
        let challengers = if format == "gauntlet" { "challengers = [\"ana\"]" } else { "" };
        let settings = format!("format = \"{format}\"\nseed = 1\n{challengers}\nrounds = 2 # two");
        for folder in [&renamed, &plain] {
            folder.league(&settings, MUSKETEERS, &["ana", "ben", "cy"]);
            folder.run("run t.toml").ok();
        }
        for (old, new) in [("ana", "zoe"), ("zoe", "zed")] {
            renamed.run(&format!("rename t.toml {old} {new}")).ok();
            renamed.run("run t.toml").ok().prints(new);
            assert_eq!(renamed.logged(), plain.logged());
        }
        for folder in [&renamed, &plain] {
            folder.write("t.toml", folder.read("t.toml").replace("rounds = 2 # two", "rounds = 3"));
            folder.run("run t.toml").ok();
            folder.run("verify results/t").ok();
        }
        let named_back = essence(&renamed.log()).join("\n").replace("\"zed\"", "\"ana\"");
        assert_eq!(named_back, essence(&plain.log()).join("\n"));
    }
}

#[test]
fn a_name_with_matches_of_its_own_is_refused() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["ana", "ben", "cy"]);
    folder.run("run t.toml").ok();
    folder.run("rename t.toml ana ben").refused("a bot named `ben`");
    folder.run("rename t.toml anna x").refused("did you mean `ana`?");
    folder.league("", MUSKETEERS, &["ana", "ben"]);
    folder.run("rename t.toml ana cy").ok();
    folder.run("run t.toml").refused("`cy` has matches of its own");
    folder.run("rename t.toml cy ana").ok();
    folder.run("run t.toml").ok();
    assert_eq!(folder.logged(), 6);
}

#[test]
fn a_bot_without_a_name_gets_one() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["ana"]);
    folder.append("t.toml", "[[bots]] # unnamed\ncommand = \"builtin:greedy\"");
    folder.run("run t.toml").ok();
    folder.run("rename t.toml greedy yardstick").ok();
    assert!(!folder.run("run t.toml").ok().prints("yardstick").stdout.contains("greedy"));
    assert_eq!(folder.logged(), 2);
}
