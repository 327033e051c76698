//! Worked examples of the rules of The Three Musketeers.

use super::*;
use crate::{Game, Musketeers};

fn board(rows: &str, seat: usize) -> Musketeers {
    position(json!({}), json!({"board": rows.split(' ').collect::<Vec<_>>()}), seat)
}

fn first() -> Musketeers {
    start(json!({}), 2, 0)
}

#[test]
fn reference_counts() {
    let counts = [8, 16, 132, 736, 5540, 38740, 263040, 2325116, 14915148];
    assert_counts(setup("musketeers", 2, json!({})).unwrap(), "", &counts);
}

/// Johannes Laire's solver gives 16.4% and 32.6 plies.
#[test]
fn random_games_match_the_reference_figures() {
    let (mut rng, mut guards_won, mut plies) = (rng(1), 0, 0);
    for _ in 0..20_000 {
        let mut game = first();
        while game.to_move().is_some() {
            game.apply(game.random_move(&mut rng));
            plies += 1;
        }
        guards_won += game.scores().unwrap()[1];
    }
    assert!((f64::from(guards_won) / 200.0 - 16.4).abs() < 0.8, "{guards_won}");
    assert!((f64::from(plies) / 20_000.0 - 32.6).abs() < 0.2, "{plies}");
}

#[test]
fn a_musketeer_captures_and_a_guard_fills_the_gap() {
    assert_eq!(first().seen_by(0), json!({"board":["GGGGM","GGGGG","GGMGG","GGGGG","MGGGG"]}));
    assert_eq!(first().after("c3-c4").legal(), ["b3-c3", "c2-c3", "d3-c3"]);
    let board = json!({"board":["GGGGM","GGMGG","G.GGG","GGGGG","MGGGG"]});
    assert_eq!(first().after("c3-c4 b3-c3").seen_by(1), board);
}

#[test]
fn refusals_name_the_rule() {
    assert_eq!(first().refusal("e5-f5"), "a move stays on the board");
    assert_eq!(first().refusal("b3-c3"), "a player moves one of their own pieces");
    assert_eq!(first().refusal("c3-d4"), "a piece moves one cell along a row or a column");
    assert_eq!(first().after("c3-c4").refusal("b4-c4"), "a guard moves to an empty cell");
    assert_eq!(
        first().after("a1-a2 b1-a1 a2-a1 b2-a2").refusal("a1-b1"),
        "a musketeer moves onto a guard"
    );
}

#[test]
fn three_in_a_row_or_a_column_lose_even_apart() {
    let game = board("M.G.M ..MG. ..... ..... ....G", 0);
    assert_eq!(game.after("c4-c5").scores(), Some(vec![0, 1]));
    assert_eq!(game.after("c4-d4").scores(), None);
    let column = board("M.... ..... GM... ..... M...G", 0).after("b3-a3");
    assert_eq!(column.scores(), Some(vec![0, 1]));
}

#[test]
fn the_line_is_checked_before_the_last_guard() {
    let game = board("M.G.M ..M.. ..... ..... .....", 0).after("c4-c5");
    assert_eq!(game.scores(), Some(vec![0, 1]));
    assert_eq!(game.ending(), "The musketeers stand in one line, so the guards win.");
}

#[test]
fn the_musketeers_win_with_no_guard_left() {
    let game = board("M...M ..... ..MG. ..... .....", 0).after("c3-d3");
    assert_eq!(game.scores(), Some(vec![1, 0]));
    assert_eq!(game.ending(), "No guard is left, so the musketeers win.");
}

#[test]
fn the_musketeers_win_when_they_cannot_move_on_their_turn() {
    let game = board("M...M ..... ..M.. ....G .....", 1);
    assert_eq!(game.after("e2-e3").scores(), Some(vec![1, 0]));
    assert_eq!(game.after("e2-e3").refusal("c3-d3"), "the game is over");
    assert_eq!(board("M...M ..... ..M.G ..... .....", 1).after("e3-d3").to_move(), Some(0));
}

#[test]
fn the_musketeers_win_when_the_guards_cannot_move() {
    let game = board("....M ..... M.... G.... GM...", 0).after("a3-a2");
    assert_eq!(game.scores(), Some(vec![1, 0]));
    assert_eq!(game.ending(), "The guards cannot move, so the musketeers win.");
}
