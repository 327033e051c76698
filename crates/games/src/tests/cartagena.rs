//! Worked examples of the rules of Cartagena.

use super::*;
use crate::{Cartagena, Game};

const SYMBOLS: [&str; 6] = ["bottle", "dagger", "hat", "key", "pistol", "skull"];

fn cards(counts: [u8; 6]) -> Value {
    SYMBOLS.into_iter().zip(counts).collect()
}

/// Returns a position in which seat 0 is to move and holds `hand`. The tunnel has 24 spaces, and
/// each segment is in alphabetical order. `changes` replaces options or fields of the view.
fn race(pirates: [[u8; 4]; 2], hand: [u8; 6], changes: Value) -> Cartagena {
    let mut options = json!({"segments": 4, "pirates": 4, "mode": "jamaica", "max_turns": 1000});
    let mut view = json!({
        "track": SYMBOLS.repeat(4), "pirates": pirates, "hands": [cards(hand), null],
        "hand_sizes": [hand.iter().sum::<u8>(), 0], "row": [], "stock": 0,
        "discard": cards([0; 6]), "actions_left": 3, "turns": 0,
    });
    for (key, value) in changes.as_object().unwrap() {
        *options.get_mut(key).unwrap_or_else(|| &mut view[key]) = value.clone();
    }
    position(options, view, 0)
}

fn field(game: &Cartagena, name: &str) -> Value {
    game.seen_by(0)[name].take()
}

#[test]
fn the_deal_has_six_cards_each_and_every_symbol_in_every_segment() {
    let game: Cartagena = start(json!({"segments": 8, "pirates": 5}), 5, 3);
    let track: Vec<String> = serde_json::from_value(field(&game, "track")).unwrap();
    assert_eq!(track.len(), 48);
    assert!(track.chunks(6).all(|run| SYMBOLS.iter().all(|s| run.contains(&s.to_string()))));
    assert!(track.chunks(6).any(|run| run != &track[..6]), "segments are shuffled one by one");
    assert_eq!(field(&game, "hand_sizes"), json!([6, 6, 6, 6, 6]));
    assert_eq!(field(&game, "pirates")[4], json!([0, 0, 0, 0, 0]));
    assert_eq!(field(&game, "stock"), 72);
}

#[test]
fn hands_are_hidden_in_jamaica_and_open_in_tortuga() {
    let hidden = |mode| {
        let view = start::<Cartagena>(json!({"mode": mode}), 3, 0).seen_by(1);
        [0, 1, 2].map(|seat| view["hands"][seat].is_null())
    };
    assert_eq!(hidden("jamaica"), [true, false, true]);
    assert_eq!(hidden("tortuga"), [false; 3]);
}

#[test]
fn forward_goes_to_the_next_empty_space_of_the_symbol_or_the_boat() {
    let game = race([[0, 0, 3, 22], [0, 0, 0, 9]], [0, 0, 2, 0, 0, 0], json!({}));
    let after = game.after("hat@0 hat@22");
    assert_eq!(field(&after, "pirates")[0], json!([0, 3, 15, 25]));
    assert_eq!(field(&after, "discard"), cards([0, 0, 2, 0, 0, 0]));
    assert_eq!(field(&after, "hands")[0], cards([0; 6]));
}

#[test]
fn back_passes_empty_and_full_spaces_and_draws_for_the_pirates_there() {
    let game = race([[2, 5, 9, 25], [2, 9, 9, 20]], [0; 6], json!({}));
    for (moves, pirates, drawn) in [
        ("back@25", [2, 5, 9, 20], 1),
        ("back@25 back@20", [2, 5, 5, 9], 2),
        ("back@5", [2, 2, 9, 25], 2),
    ] {
        assert_eq!(field(&game.after(moves), "pirates")[0], json!(pirates));
        assert_eq!(field(&game.after(moves), "hand_sizes")[0], drawn);
    }
}

#[test]
fn a_turn_is_one_to_three_actions() {
    let game = race([[0; 4]; 2], [4, 0, 0, 0, 0, 0], json!({}));
    let progress = |moves| {
        let game = game.after(moves);
        json!([game.to_move(), field(&game, "actions_left"), field(&game, "turns")])
    };
    assert_eq!(progress("bottle@0 bottle@0"), json!([0, 1, 0]));
    assert_eq!(progress("bottle@0 end"), json!([1, 3, 1]));
    assert_eq!(progress("bottle@0 bottle@0 bottle@0"), json!([1, 3, 1]));
}

#[test]
fn with_no_action_a_turn_is_a_pass_that_draws_one_card() {
    let stuck = race([[0, 0, 0, 4], [0, 0, 0, 8]], [0; 6], json!({}));
    assert_eq!(stuck.legal(), ["pass"]);
    assert_eq!(field(&stuck.after("pass"), "hand_sizes"), json!([1, 0]));
    assert_eq!(stuck.after("pass").to_move(), Some(1));
    let spent = race([[0; 4]; 2], [1, 0, 0, 0, 0, 0], json!({})).after("bottle@0");
    assert_eq!(spent.legal(), ["end"]);
}

#[test]
fn tortuga_draws_from_the_front_of_the_row_and_tops_it_up() {
    let changes = json!({"mode": "tortuga", "row": SYMBOLS.repeat(2)});
    let game = race([[0, 0, 0, 5], [0, 0, 2, 2]], [0; 6], changes).after("back@5");
    assert_eq!(field(&game, "hands")[0], cards([1, 1, 0, 0, 0, 0]));
    assert_eq!(field(&game, "row").as_array().unwrap()[..10], SYMBOLS.repeat(2)[2..]);
    assert_eq!(field(&game, "row").as_array().unwrap().len(), 12);
    assert_eq!(field(&game, "stock"), 88);
}

#[test]
fn an_empty_stock_is_rebuilt_only_when_a_card_is_needed() {
    let changes = json!({"discard": cards([17, 17, 17, 17, 17, 16])});
    let game = race([[0, 0, 5, 6], [0, 0, 0, 2]], [0; 6], changes);
    assert_eq!(field(&game.after("back@5"), "stock"), 0);
    let rebuilt = game.after("back@5 back@6");
    assert_eq!(field(&rebuilt, "stock"), 99);
    assert_eq!(field(&rebuilt, "discard"), cards([0; 6]));
}

#[test]
fn a_player_draws_what_there_is() {
    let game = race([[0, 0, 0, 5], [0, 0, 2, 2]], [17, 17, 17, 17, 17, 16], json!({}));
    assert_eq!(field(&game.after("back@5"), "hand_sizes"), json!([102, 0]));
}

#[test]
fn the_last_pirate_aboard_ends_the_game_at_once() {
    let game = race([[24, 25, 25, 25], [0, 1, 7, 25]], [2, 0, 0, 0, 0, 0], json!({}));
    assert_eq!(game.after("bottle@24").scores(), Some(vec![1000, 330]));
    assert_eq!(game.after("bottle@24").ending(), "Seat 0 has every pirate in the boat.");
}

#[test]
fn the_limit_on_turns_scores_the_game_as_it_stands() {
    let changes = json!({"max_turns": 3, "turns": 2});
    let game = race([[0; 4], [0, 0, 0, 9]], [0, 1, 0, 0, 0, 0], changes).after("dagger@0");
    assert_eq!(game.scores(), None);
    assert_eq!(game.after("end").scores(), Some(vec![20, 90]));
}

#[test]
fn refusals_name_the_rule() {
    let game = race([[0, 0, 3, 25], [0, 0, 0, 9]], [1, 0, 0, 0, 0, 0], json!({}));
    for (text, rule) in [
        ("bottle@9", "a player moves their own pirate"),
        ("back@9", "a player moves their own pirate"),
        ("bottle@25", "a pirate in the boat cannot move forward"),
        ("skull@0", "a player discards a card from their hand"),
        ("back@3", "a pirate moves back only to a space with one or two pirates"),
        ("end", "a turn has at least one action"),
        ("pass", "a player passes only with no action at the start of a turn"),
    ] {
        assert_eq!(game.refusal(text), rule);
    }
}
