//! Worked examples of the rules of Abyss.

use super::*;
use crate::{Abyss, Game};

const PLACED: &str = "w@c5 w@b4 w@c4 w@d4 w@b3 w@c2 b@a3 b@c3 b@d3 b@b2 b@d2 b@c1";

fn first() -> Abyss {
    start(json!({}), 2, 0)
}

/// Returns a position in which white, in seat 0, is to push.
fn bottom_row(row: &str) -> Abyss {
    let board = [".....", ".....", ".....", ".....", row];
    position(json!({}), json!({"phase": "push", "board": board, "colors": ["white", "black"]}), 0)
}

#[test]
fn reference_counts() {
    let counts = [3, 32, 331, 2390, 12147, 43926, 112318, 211268];
    assert_counts(setup("abyss", 2, json!({})).unwrap(), PLACED, &counts);
}

#[test]
fn seat_0_places_every_stone_white_first() {
    assert_eq!(first().legal().len(), 25);
    assert_eq!(first().refusal("b@a1"), "six white stones come first, then black");
    assert_eq!(first().refusal("w@f1"), "a stone is placed on the board");
    assert_eq!(first().refusal("white"), "all twelve stones are placed first");
    let one = first().after("w@a1");
    assert_eq!(one.refusal("w@a1"), "a stone is placed on an empty cell");
    assert_eq!(one.to_move(), Some(0));
    let board = [".....", ".....", ".....", ".....", "w...."];
    assert_eq!(one.seen_by(1), json!({"phase": "place", "board": board, "colors": null}));
}

#[test]
fn taking_a_color_gives_the_other_seat_the_first_push() {
    let placed = first().after(PLACED);
    assert_eq!(placed.to_move(), Some(1));
    assert_eq!(placed.legal(), ["black", "first", "white"]);
    assert_eq!(placed.refusal("c2-c1"), "seat 1 now says `white`, `black` or `first`");
    let chosen = placed.after("white");
    assert_eq!(chosen.seen_by(0)["colors"], json!(["black", "white"]));
    assert_eq!(chosen.to_move(), Some(0));
    assert_eq!(chosen.refusal("black"), "once the colors are chosen, a move is a push");
}

#[test]
fn first_leaves_the_color_to_seat_0() {
    let deferred = first().after(PLACED).after("first");
    assert_eq!((deferred.to_move(), &deferred.seen_by(0)["phase"]), (Some(0), &json!("color")));
    assert_eq!(deferred.refusal("first"), "seat 0 now says `white` or `black`");
    assert_eq!(deferred.after("white").seen_by(0)["colors"], json!(["white", "black"]));
    assert_eq!(deferred.after("white").to_move(), Some(1));
}

#[test]
fn pushes_close_gaps_and_end_as_an_enemy_falls() {
    for (row, pushes) in [
        ("w.b.b", [("a1-d1", "...wb"), ("a1-e1", "....w")]),
        ("wwb..", [("a1-d1", "...ww"), ("b1-e1", "w...w")]),
        ("wb.w.", [("a1-e1", "....w"), ("d1-a1", "w....")]),
    ] {
        assert_eq!(bottom_row(row).legal(), pushes.map(|(push, _)| push));
        for (push, result) in pushes {
            assert_eq!(bottom_row(row).after(push).seen_by(0)["board"][4], result);
        }
    }
}

#[test]
fn refused_pushes_name_the_rule() {
    let game = bottom_row("wwb..");
    assert_eq!(game.refusal("b1-f1"), "a slide stays on the board");
    assert_eq!(game.refusal("c1-a1"), "a player slides one of their own stones");
    assert_eq!(game.refusal("a1-b2"), "a stone slides along its row or column");
    for short_or_long in ["a1-c1", "a1-e1"] {
        let rule = "a slide ends on a step at which an enemy stone falls";
        assert_eq!(game.refusal(short_or_long), rule);
    }
}

#[test]
fn with_no_push_left_each_seat_scores_its_stones() {
    assert_eq!(bottom_row("wwb..").after("b1-e1").scores(), Some(vec![2, 0]));
    let apart = "w@a1 w@a2 w@a3 w@b1 w@b2 w@b3 b@c4 b@d4 b@e4 b@c5 b@d5 b@e5 black";
    assert_eq!(first().after(apart).scores(), Some(vec![6, 6]));
}
