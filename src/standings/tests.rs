//! Checks the tables on lines that are built in memory.

use serde_json::{Value, json};

use super::*;
use crate::record::Line;

/// Returns `times` matches that `winner` won, half of them from each seat.
fn wins(winner: &str, loser: &str, times: usize) -> Vec<Value> {
    let line = |n: usize| match n % 2 {
        0 => json!({"game": "test", "bots": [winner, loser], "ranks": [1, 2]}),
        _ => json!({"game": "test", "bots": [loser, winner], "ranks": [2, 1]}),
    };
    (0..times).map(line).collect()
}

/// Returns `times` matches with these bots in seat order, and these ranks.
fn seated(bots: &[&str], ranks: &[u32], times: usize) -> Vec<Value> {
    vec![json!({"game": "test", "bots": bots, "ranks": ranks}); times]
}

fn with(mut lines: Vec<Value>, field: &str, value: Value) -> Vec<Value> {
    lines.iter_mut().for_each(|line| line[field] = value.clone());
    lines
}

fn close_league() -> Vec<Value> {
    let pairs = [("a", "b", 12, 8), ("a", "c", 14, 6), ("b", "c", 12, 8)];
    pairs.map(|(a, b, won, lost)| [wins(a, b, won), wins(b, a, lost)].concat()).concat()
}

fn rate(parts: &[Vec<Value>], anchor: Option<&str>) -> Standings {
    let mut tables = TableSet::default();
    for text in parts.iter().flatten().map(Value::to_string) {
        tables.add(&MatchResult::read(&Line::detached(&text)).unwrap()).unwrap();
    }
    tables.rate(anchor.map(|anchor| anchor.parse().unwrap()).as_slice()).unwrap()
}

fn table(parts: &[Vec<Value>]) -> Table {
    rate(parts, None).tables.remove(0)
}

fn kinds(warnings: &[Warning]) -> Vec<&str> {
    warnings.iter().map(|warning| warning.kind).collect()
}

/// Tells for each bot whether its interval has a lower limit and an upper one.
fn sides(bots: &[Standing]) -> Vec<[bool; 2]> {
    let sides = |bot: &Standing| [bot.interval.elo_low.is_some(), bot.interval.elo_high.is_some()];
    bots.iter().map(sides).collect()
}

#[test]
fn a_bot_that_loses_everything_barely_moves_the_others() {
    let before = table(&[close_league()]);
    let after = table(&[close_league(), ["a", "b", "c"].map(|bot| wins(bot, "x", 20)).concat()]);
    for (before, after) in before.bots.iter().zip(&after.bots) {
        assert!((before.elo - after.elo).abs() < 1.0, "{} {}", before.elo, after.elo);
        assert!(
            (before.error / after.error - 1.0).abs() < 0.02,
            "{} {}",
            before.error,
            after.error
        );
    }
    assert_eq!(sides(&after.bots)[2..], [[true, true], [false, true]]);
    assert_eq!(after.bots[3].rank_range, [4, 4]);
    let text = "x lost every match, so the results give only an upper limit for its rating.";
    assert_eq!(after.warnings[0].text, text);
}

#[test]
fn a_chain_of_sweeps_is_measured_from_its_middle() {
    let table = table(&[wins("a", "b", 20), wins("b", "c", 20)]);
    assert_eq!(sides(&table.bots), [[true, false], [true, true], [false, true]]);
    assert_eq!(
        (table.bots[1].elo, &*table.bots[1].interval.to_string()),
        (0.0, "zero of the scale")
    );
    let anchored = rate(&[wins("a", "b", 20), wins("b", "c", 20)], Some("b=0"));
    assert_eq!(anchored.tables[0].bots[1].interval.to_string(), "fixed");
    assert_eq!(
        Vec::from_iter(table.bots.iter().map(|bot| bot.rank_range)),
        [[1, 1], [2, 2], [3, 3]]
    );
}

#[test]
fn two_bots_that_both_lost_everything_cannot_be_told_apart() {
    let table = table(&[close_league(), wins("a", "x", 10), wins("a", "y", 20_000)]);
    assert_eq!((&*table.bots[3].name, table.bots[3].stronger_than_next), ("x", Some(0.5)));
}

#[test]
fn an_anchor_that_lost_everything_leaves_the_others_a_lower_limit() {
    let standings = rate(&[close_league(), wins("c", "x", 20)], Some("x=0"));
    let open_above = [true, false];
    assert_eq!(
        sides(&standings.tables[0].bots),
        [open_above, open_above, open_above, [true, true]]
    );
}

#[test]
fn a_sweep_in_one_table_carries_over_to_the_overall_table() {
    let first = [close_league(), wins("c", "x", 20)].concat();
    let second = [first.clone(), wins("x", "c", 4)].concat();
    let overall = rate(&[first, with(second, "game", json!("other"))], None).overall.unwrap();
    assert_eq!(sides(&overall.bots), [[true, true], [true, true], [true, true], [false, true]]);
    assert_eq!((overall.bots[3].rank_range, kinds(&overall.warnings)), ([4, 4], vec!["sweep"]));
}

#[test]
fn a_sweep_of_repeats_is_no_more_evidence_than_its_distinct_matches() {
    let table = table(&[with(wins("a", "b", 200), "moves", json!(["the same"]))]);
    assert_eq!((table.repeats, table.bots[0].rank_range), (198, [1, 2]));
    assert!(table.bots[0].elo > 500.0 && table.bots[0].interval.elo_low < Some(0.0));
}

#[test]
fn games_that_differ_only_in_case_or_spaces_share_a_table_in_any_order() {
    let names = ["Tic Tac Toe", "TICTACTOE", " tic tac toe "];
    let mut parts = names.map(|name| with(close_league(), "game", json!(name)));
    for _ in 0..parts.len() {
        parts.rotate_left(1);
        let table = table(&parts);
        assert_eq!(
            (&*table.game, &*table.title, table.matches),
            ("tic tac toe", "tic tac toe", 180)
        );
        assert_eq!(kinds(&table.warnings), ["spellings"]);
    }
}

#[test]
fn a_changed_source_hash_is_another_build_and_a_missing_one_is_not() {
    let line = || with(wins("a", "b", 1), "ranks", json!([1, 1]));
    let hashed = |hash: &str| with(line(), "source_hashes", json!(["", hash]));
    assert!(table(&[close_league(), hashed("1"), line(), hashed("1")]).warnings.is_empty());
    let changed = table(&[close_league(), hashed("1"), line(), hashed("2")]);
    assert_eq!(changed.warnings[0].text, "Different builds played under one name: b.");
}

#[test]
fn an_interval_never_shows_minus_zero() {
    let interval = |elo_low, elo_high| Interval { elo_low, elo_high, ..Interval::default() };
    assert_eq!(interval(Some(-0.2), Some(7.5)).to_string(), "0 to 8");
    assert_eq!(format!("{:.1}", interval(None, Some(-0.04))), "at most 0.0");
}

#[test]
fn a_lead_that_can_grow_with_the_advantage_of_a_seat_has_no_upper_limit() {
    for [good, bad] in [[1, 2], [2, 1]].map(|ranks| [ranks, [ranks[1], ranks[0]]]) {
        let [ahead, behind] = good.map(|rank| if rank == 1 { ["n", "o"] } else { ["o", "n"] });
        let mut parts = vec![seated(&ahead, &good, 20), seated(&behind, &good, 10)];
        parts.push(seated(&behind, &bad, 10));
        let open = table(&parts);
        assert_eq!(sides(&open.bots), [[true, false], [false, true]]);
        let seat = open.seats[0].interval;
        assert_eq!([seat.elo_low.is_some(), seat.elo_high.is_some()], good.map(|rank| rank == 1));
        assert!(open.summary.starts_with("n is clearly first") && open.summary.contains("`sprt`"));
        assert!(open.warnings[0].text.starts_with("The strength of n cannot be told apart"));

        parts.push(seated(&ahead, &bad, 1));
        assert_eq!(sides(&table(&parts).bots), [[true, true]; 2]);
    }
}

#[test]
fn a_circle_of_wins_from_the_worse_seat_gives_all_the_limits() {
    let pairs = [["a", "b"], ["b", "c"], ["c", "a"]];
    let usual = pairs.map(|[a, b]| [seated(&[a, b], &[1, 2], 9), seated(&[b, a], &[1, 2], 9)]);
    let upsets = pairs.map(|pair| seated(&pair, &[2, 1], 1));
    let has_stars = |upsets: &[Vec<Value>]| {
        table(&[&usual.concat(), upsets].concat()).bots.iter().any(|bot| bot.unbounded)
    };
    assert_eq!([has_stars(&upsets[..1]), has_stars(&upsets)], [true, false]);
}

#[test]
fn bots_that_never_change_seats_cannot_be_compared() {
    for (bots, ranks) in [(&["a", "b"][..], &[1, 2][..]), (&["a", "b", "c"], &[1, 2, 3])] {
        let reversed = Vec::from_iter(ranks.iter().rev().copied());
        let table = table(&[seated(bots, ranks, 700), seated(bots, &reversed, 300)]);
        assert_eq!(sides(&table.bots)[0], [false, false]);
        assert_eq!(table.bots[0].stronger_than_next, Some(0.5));
    }
}

#[test]
fn crashers_that_take_points_from_one_another_are_not_the_zero_of_the_scale() {
    let forfeit = json!([{"seat": 0, "kind": "crash", "detail": ""}]);
    for (ranks, forfeits) in [(json!([1, 1]), json!([])), (json!([2, 1]), forfeit)] {
        let mut lines = [wins("a", "b", 12), wins("b", "a", 8)].concat();
        for [crasher, next] in [["x", "y"], ["y", "z"], ["z", "x"]] {
            lines.extend([wins("a", crasher, 20), wins("b", crasher, 20)].concat());
            let together = with(wins(crasher, next, 20), "ranks", ranks.clone());
            lines.extend(with(together, "forfeits", forfeits.clone()));
        }
        let standings = rate(&[lines.clone(), with(lines, "game", json!("other"))], None);
        for bots in [&standings.tables[0].bots, &standings.overall.unwrap().bots] {
            assert_eq!(sides(bots), [&[[true, true]; 2][..], &[[false, true]; 3]].concat());
            assert_eq!(bots[0].elo, -bots[1].elo);
        }
    }
}

#[test]
fn two_deals_that_end_alike_prove_no_more_than_their_matches() {
    let deal = |deal| with([wins("a", "b", 12), wins("b", "a", 8)].concat(), "deal", json!(deal));
    let table = table(&[deal(1), deal(2)]);
    assert_eq!(table.bots[0].rank_range, [1, 2]);
    assert!(table.bots[0].stronger_than_next < Some(0.9));
}

#[test]
fn the_warning_says_why_a_bot_has_no_limits() {
    let table = table(&[close_league(), wins("top", "a", 10), wins("top", "x", 10)]);
    let text = "No chain of results compares x with the bots without a *, so the results give no \
                limit for its rating.";
    assert!(table.warnings[0].text.contains(text), "{}", table.warnings[0].text);
}

#[test]
fn the_warning_of_repeats_names_the_bots_whose_limit_was_moved() {
    let repeats = with(wins("a", "b", 100), "moves", json!(["the same"]));
    let moved = table(&[repeats.clone(), wins("b", "a", 20)]);
    assert_eq!(moved.bots[0].interval.elo_high, Some(moved.bots[0].elo));
    assert!(moved.warnings[0].text.contains("For a and b, the repeats pulled the rating past"));
    let kept = table(&[repeats[..4].to_vec(), close_league()]);
    assert!(kept.warnings[0].text.ends_with("to vary the games."));
}

#[test]
fn the_warning_of_pools_says_which_one_is_anchored() {
    let parts = [close_league(), wins("x", "y", 4), wins("y", "x", 4)];
    let text = "The anchor holds only for pool 1. Each other pool has a mean of 0.";
    assert!(rate(&parts, Some("x=1000")).tables[0].warnings[0].text.ends_with(text));
    assert!(table(&parts).warnings[0].text.ends_with("cannot be compared."));
}
