//! `check-game` names what is wrong with a rules program.

use super::{COUNTING, GAME, HIDDEN, Rules, folder_with, with_hook};
use crate::support::Ran;

fn check(rules: Rules, flags: &str) -> Ran {
    folder_with(rules).run(&format!("check-game {GAME} --matches 3 {flags}"))
}

#[test]
fn sound_rules_pass_with_the_fewest_and_the_most_seats() {
    check(COUNTING, "")
        .ok()
        .prints("counting for 2: 3 matches, 12 plies")
        .prints("counting for 16");
    let guessing =
        Rules { describe: r#","hidden":true,"can":["guess","estimate","draw"]"#, ..HIDDEN };
    assert!(!check(guessing, "--players 2").ok().stdout.contains("warning"));
}

#[test]
fn answers_that_do_not_follow_from_their_requests_are_a_fault() {
    // One program depends on its process, and the other counts its requests.
    for hook in ["die=$$", "count=$((count + 1)) die=$count"] {
        check(with_hook(hook), "").exits(1).prints("different answers to the same request");
    }
}

#[test]
fn a_game_without_an_end_is_a_fault_unless_it_has_a_limit() {
    let endless = "--players 2 --set plies=99999";
    check(COUNTING, endless).exits(1).prints("did not end a random match in 10000 plies");
    check(Rules { describe: r#","max_plies":9"#, ..COUNTING }, endless).ok().prints("made a draw");
}

#[test]
fn wrong_positions_and_guesses_are_faults() {
    check(with_hook(r#"rest='"to_move":0'"#), "").exits(1).prints("no legal move");
    check(HIDDEN, "").exits(1).prints("`views` with 2 items for 16 seats");
    let hook =
        format!(r#"{}; [ $type != guess ] || rest='"to_move":0,"legal":["1"]'"#, HIDDEN.hook);
    let other_moves = Rules { describe: r#","hidden":true,"can":["guess"]"#, hook: &hook };
    check(other_moves, "").exits(1).prints(r#"its `legal` is ["1"]"#);
}

#[test]
fn doubtful_rules_get_a_warning() {
    check(with_hook(r#"extra=',"secret":true'"#), "")
        .ok()
        .prints("every bot gets the whole `state`");
    let doubled = r#"[ $ply != 0 ] || rest='"to_move":0,"legal":["1","1"]'"#;
    check(with_hook(doubled), "").ok().prints("list `1` only once");
}
