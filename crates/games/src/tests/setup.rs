//! Checks how games are found by name, and how their options are read.

use super::*;

#[test]
fn games_are_found_by_name_or_title() {
    for (typed, name) in [
        ("Evasión", "evasion"),
        ("EVASIO\u{301}N", "evasion"),
        ("BLOC", "bloc"),
        ("Three Musketeers", "musketeers"),
        ("the-three-musketeers", "musketeers"),
    ] {
        assert_eq!(typed.parse::<GameKind>().unwrap().name(), name);
    }
}

#[test]
fn options_come_back_complete_and_canonical() {
    let setup = setup("cartagena", 3, json!({"mode": "Tortuga"})).unwrap();
    let sent = r#"{"mode":"tortuga","segments":6,"pirates":6,"max_turns":1000}"#;
    assert_eq!(setup.sent_options().get(), sent);
    let logged = r#"{"max_turns":1000,"mode":"tortuga","pirates":6,"segments":6}"#;
    assert_eq!(serde_json::to_string(setup.options()).unwrap(), logged);
}

#[test]
fn logged_and_sent_options_read_back_the_same() {
    for kind in GameKind::ALL {
        let first = setup(kind.name(), 2, json!({})).unwrap();
        for options in [json!(first.options()), json!(first.sent_options())] {
            assert_eq!(setup(kind.name(), 2, options).unwrap().options(), first.options());
        }
    }
}

#[test]
fn bad_setups_name_the_cause() {
    for (game, players, options, cause) in [
        ("cartegena", 2, json!({}), "did you mean `cartagena`?"),
        ("bloc", 3, json!({}), "bloc is for 2 players, not 3"),
        ("cartagena", 6, json!({}), "cartagena is for 2 to 5 players, not 6"),
        ("abyss", 2, json!({"rows": 5}), "there is no option `rows` (this game has none)"),
        ("bloc", 2, json!({"colums": 5}), "did you mean `columns`?"),
        ("bloc", 2, json!({"rows": 27}), "`rows` must be a whole number from 1 to 26, not 27"),
        ("bloc", 2, json!({"rows": "7"}), r#"from 1 to 26, not "7""#),
        ("bloc", 2, json!({"rows": 1, "columns": 1}), "at least two cells"),
        ("cartagena", 2, json!({"segments": 5}), "`segments` must be 4, 6 or 8, not 5"),
        ("cartagena", 2, json!({"pirates": -4}), "from 4 to 8, not -4"),
        ("cartagena", 2, json!({"max_turns": 0}), "from 1 to 100000, not 0"),
        ("cartagena", 2, json!({"mode": "cuba"}), "`mode` must be `jamaica` or `tortuga`"),
    ] {
        let error = setup(game, players, options).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
