//! Worked examples of the rules of Bloc.

use super::*;
use crate::{Bloc, Game};

/// White is to move if an even number of cells is empty.
fn board(rows: &str) -> Bloc {
    let rows: Vec<_> = rows.split(' ').collect();
    position(json!({"columns": rows[0].len(), "rows": rows.len()}), json!({"board": rows}), 0)
}

fn rows(game: &Bloc) -> String {
    game.view(0).board.rows().collect::<Vec<_>>().join(" ")
}

#[test]
fn reference_counts() {
    let size = |columns, rows| setup("bloc", 2, json!({"columns": columns, "rows": rows})).unwrap();
    assert_counts(size(6, 7), "", &[249, 53466]);
    assert_counts(size(3, 3), "", &[32, 464, 2184, 2096, 1304, 112, 0]);
    assert_counts(size(4, 3), "", &[51, 1392, 23646, 158148, 377948]);
}

/// The two boards of each pair are stored in bitboards of different sizes.
#[test]
fn a_board_on_its_side_has_the_same_counts() {
    for (long, short) in [(8, 2), (16, 2), (26, 1), (16, 15)] {
        let count = |columns, rows| {
            let options = json!({"columns": columns, "rows": rows});
            let depth = if short > 2 { 2 } else { 3 };
            setup("bloc", 2, options).unwrap().deal(0.into()).perft(depth)
        };
        assert_eq!(count(long, short), count(short, long), "{long} by {short}");
    }
}

#[test]
fn the_board_starts_checkered_with_black_on_a1() {
    assert_eq!(rows(&start(json!({"columns": 3, "rows": 2}), 2, 0)), "wbw bwb");
}

#[test]
fn a_move_into_a_group_marks_any_stone_of_it() {
    let game = board("bwb wbw bwb");
    let markers: Vec<_> = game.legal().into_iter().filter(|m| m.starts_with("a2-a1")).collect();
    assert_eq!(markers, ["a2-a1:a1", "a2-a1:b1"]);
    assert_eq!(rows(&game.after("a2-a1:b1")), "bwb .bw wWb");
}

#[test]
fn joining_groups_leaves_one_marker() {
    assert_eq!(rows(&board("WwbwW .bw.b").after("c1-c2:b2")), "wWwww .b..b");
}

#[test]
fn a_split_group_keeps_its_marker_even_on_a_lone_stone() {
    assert_eq!(rows(&board("Wwbb").after("b1-c1")), "W.wb");
    assert_eq!(rows(&board("Wwb.").after("c1-b1")), "Wb..");
}

#[test]
fn a_player_who_cannot_move_loses() {
    assert_eq!(board("bw").after("b1-a1").scores(), Some(vec![1, 0]));
    assert_eq!(board("Wb").scores(), Some(vec![0, 1]));
    assert_eq!(board("Wb").ending(), "White cannot move, so black wins.");
}

#[test]
fn refusals_name_the_rule() {
    let game = board("WbwB wb.. bwbb");
    for (text, rule) in [
        ("a2-a1:a9", "a move stays on the board"),
        ("b2-a2", "a player moves one of their own stones"),
        ("a3-b3", "a marked stone cannot move"),
        ("a2-b3", "a stone moves one cell along a row or a column"),
        ("c3-c2", "a stone moves onto an enemy stone"),
        ("c3-d3", "a marked stone cannot be taken"),
        ("a2-a1", "a move into a group marks one of its stones, as in `a2-a1:b1`"),
        ("b1-c1:c1", "a stone that ends up in no group places no marker"),
        ("a2-a1:a3", "the marker goes on the moved stone's group"),
    ] {
        assert_eq!(game.refusal(text), rule);
    }
}
