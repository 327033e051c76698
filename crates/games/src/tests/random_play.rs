//! Checks what must hold at every ply of every game, with any options.

use std::collections::{HashMap, HashSet};

use super::*;
use crate::{Game, Viewer, position, with_game};

/// Lists the cases. Each has a game, its players and options, and the number of matches to play.
fn cases() -> Vec<(GameKind, usize, Value, u128)> {
    let mut cases: Vec<_> = GameKind::ALL.map(|kind| (kind, 2, json!({}), 6)).into();
    for (columns, rows) in [(2, 1), (1, 26), (26, 1), (7, 8), (8, 7), (15, 16), (26, 26)] {
        cases.push((GameKind::Bloc, 2, json!({"columns": columns, "rows": rows}), 1));
    }
    for mode in ["jamaica", "tortuga"] {
        for (players, segments, pirates, max_turns) in
            [(2, 4, 4, 1000), (3, 8, 8, 150), (4, 6, 5, 1), (5, 4, 7, 200), (3, 4, 6, 1000)]
        {
            let options = json!({
                "mode": mode, "segments": segments, "pirates": pirates, "max_turns": max_turns,
            });
            cases.push((GameKind::Cartagena, players, options, 1));
        }
    }
    cases
}

#[test]
fn every_game_keeps_its_invariants() {
    for (kind, players, options, matches) in cases() {
        with_game!(kind, G => {
            let options = serde_json::from_value(options).unwrap();
            let mut offered = Vec::new();
            (0..matches).for_each(|seed| check_match::<G>(kind, &options, players, seed, &mut offered));
        });
    }
}

/// Checks one match. `offered` gathers moves that were legal earlier, since they make the hardest
/// illegal moves to refuse.
fn check_match<G: Engine>(
    kind: GameKind,
    options: &G::Options,
    players: usize,
    seed: u128,
    offered: &mut Vec<G::Move>,
) {
    let (mut game, mut rng) = (G::new(options, players, seed.into()).unwrap(), rng(!seed));
    let (mut moves, mut before) = (Vec::new(), game.seen_by_all());
    for _ in 0..3001 {
        game.legal_moves(&mut moves);
        assert_eq!(moves.is_empty(), game.to_move().is_none());
        assert_eq!(game.scores().map(|s| s.len()), moves.is_empty().then_some(players));
        check_moves(&game, &moves, offered, &mut rng);
        check_text(&game, options, &moves);
        check_redeal(&game, options, rng.below(players), &mut rng);
        if moves.is_empty() {
            return assert!(game.ending().ends_with('.'));
        }
        assert!((0..players).all(|seat| (0.0..=1.0).contains(&game.estimate(seat))));
        offered.extend((0..4).map(|_| moves[rng.below(moves.len())]));
        let (seat, choice) = (game.to_move().unwrap(), game.random_move(&mut rng));
        assert!(moves.contains(&choice));
        game.play(choice).unwrap();
        let after = game.seen_by_all();
        check_conserved(kind, seat, &before, &after);
        before = after;
    }
    panic!("{kind} does not end");
}

fn check_moves<G: Engine>(game: &G, moves: &[G::Move], offered: &[G::Move], rng: &mut Rng) {
    let legal: HashSet<_> = moves.iter().collect();
    assert_eq!(legal.len(), moves.len(), "a move is listed twice");
    for &choice in moves {
        assert_eq!(game.clone().play(choice), Ok(()), "{choice}");
    }
    let mut refusing = game.clone();
    for _ in 0..offered.len().min(50) {
        let choice = offered[rng.below(offered.len())];
        assert!(legal.contains(&choice) || refusing.play(choice).is_err(), "{choice}");
    }
    assert_eq!(format!("{refusing:?}"), format!("{game:?}"), "a refused move changed the state");
}

/// Checks that the fast writers give the same text as `Display` and serde.
fn check_text<G: Engine>(game: &G, options: &G::Options, moves: &[G::Move]) {
    let position = position::boxed(game.clone(), options.clone());
    let mut out = Vec::new();
    position.write_legal(&mut out);
    let texts: Vec<&str> = serde_json::from_slice(&out).unwrap();
    assert_eq!(texts.iter().map(|text| text.parse().unwrap()).collect::<Vec<G::Move>>(), moves);
    assert!(texts.concat().chars().all(|c| c.is_ascii_alphanumeric() || "@:-".contains(c)));
    for seat in [0, 1, 9] {
        out.clear();
        position.write_view(Viewer::Seat(seat), &mut out);
        assert_eq!(str::from_utf8(&out).unwrap(), serde_json::to_string(&game.view(seat)).unwrap());
    }
}

fn check_redeal<G: Engine>(game: &G, options: &G::Options, viewer: usize, rng: &mut Rng) {
    let seats = Seats { viewer, to_move: game.to_move() };
    let view = serde_json::from_value(game.seen_by(viewer)).unwrap();
    let redealt = G::from_view(options, &view, seats, rng).unwrap();
    assert_eq!(redealt.seen_by(viewer), game.seen_by(viewer));
    assert_eq!((redealt.to_move(), redealt.scores()), (game.to_move(), game.scores()));
    if game.to_move() == Some(viewer) {
        let (mut real, mut imagined) = (Vec::new(), Vec::new());
        game.legal_moves(&mut real);
        redealt.legal_moves(&mut imagined);
        assert_eq!(real, imagined);
    }
}

/// Checks that no piece or card appears or vanishes when `seat` moves, except as the rules say.
fn check_conserved(kind: GameKind, seat: usize, before: &Value, after: &Value) {
    let pieces = |view: &Value, letters: &str| {
        view["board"].to_string().chars().filter(|&c| letters.contains(c)).count() as i64
    };
    let lost = |letters| pieces(before, letters) - pieces(after, letters);
    let list = |value: &Value| value.as_array().unwrap().clone();
    let stock = || after["stock"].as_u64().unwrap() as usize;
    match kind {
        GameKind::Musketeers => assert_eq!([lost("M"), lost("G")], [0, 1 - seat as i64]),
        GameKind::Bloc => assert_eq!([lost("wW"), lost("bB")], [seat as i64, 1 - seat as i64]),
        GameKind::Abyss => match before["colors"][1 - seat].as_str() {
            Some(enemy) => assert!(lost(&enemy[..1]) > 0 && lost("w") >= 0 && lost("b") >= 0),
            None => assert_eq!(lost("wb"), -i64::from(before["phase"] == "place")),
        },
        GameKind::Cartagena => {
            let piles = [list(&after["hands"]), vec![after["discard"].clone()]].concat();
            let counts = piles.iter().flat_map(|pile| pile.as_object().unwrap().values());
            let counted: u64 = counts.map(|count| count.as_u64().unwrap()).sum();
            assert_eq!(counted as usize + list(&after["row"]).len() + stock(), 102);
            let pirates = |view: &Value| list(&view["pirates"]).iter().flat_map(list).collect();
            let [were, are]: [Vec<_>; 2] = [before, after].map(pirates);
            assert_eq!(were.len(), are.len());
            for space in 1..=list(&after["track"]).len() {
                assert!(are.iter().filter(|&at| at == space).count() <= 3);
            }
        }
        GameKind::Evasion => {
            let cards =
                [&after["table"], &after["hands"][0], &after["hands"][1]].map(list).concat();
            let numbers: HashSet<_> = cards.iter().map(|card| &card["card"]).collect();
            assert_eq!((numbers.len(), cards.len() + stock()), (cards.len(), 55));
        }
    }
}

#[test]
fn an_imagined_match_owes_nothing_to_the_hidden_cards() {
    for kind in GameKind::ALL {
        let real = setup(kind.name(), 2, json!({})).unwrap().deal(1.into());
        let twin = real.imagine(0, 2.into());
        let future = |position: &dyn position::Position, sample: u128| {
            let (mut imagined, mut rng) = (position.imagine(0, sample.into()), rng(4));
            let plies = || imagined.to_move().map(|_| imagined.play_random(&mut rng));
            std::iter::from_fn(plies).collect::<Vec<_>>()
        };
        assert_eq!(future(&*real, 3), future(&*twin, 3));
        assert_eq!(future(&*real, 3) != future(&*real, 5), kind.facts().hides_cards);
    }
}

#[test]
fn random_moves_are_uniform() {
    for (kind, plies) in GameKind::ALL.into_iter().flat_map(|kind| [(kind, 0), (kind, 13)]) {
        with_game!(kind, G => {
            let (mut game, mut rng) = (start::<G>(json!({}), 2, 1), rng(1));
            (0..plies).for_each(|_| game.apply(game.random_move(&mut rng)));
            let moves = game.legal().len();
            let mut counts = HashMap::new();
            for _ in 0..400 * moves {
                *counts.entry(game.random_move(&mut rng)).or_insert(0) += 1;
            }
            assert_eq!(counts.len(), moves);
            // This range allows five standard deviations on each side.
            assert!(counts.values().all(|count| (300..=500).contains(count)), "{kind}");
        });
    }
}

#[test]
fn a_damaged_view_is_refused_or_can_be_played_out() {
    for kind in GameKind::ALL {
        let (mut rng, mut refused) = (rng(1), 0);
        with_game!(kind, G => for seed in 0..400 {
            let mut game = start::<G>(json!({}), 2, seed);
            for _ in 0..rng.below(70) {
                if game.to_move().is_some() {
                    game.apply(game.random_move(&mut rng));
                }
            }
            let mut view = game.seen_by(0);
            damage(&mut view, &mut rng);
            let seats = Seats { viewer: 0, to_move: Some(0) };
            let view = serde_json::from_value(view).ok();
            match view.and_then(|view| G::from_view(&Default::default(), &view, seats, &mut rng)) {
                Some(game) => assert!(game.played_out(&mut rng).scores().is_some()),
                None => refused += 1,
            }
        });
        assert!(refused > 100, "{kind}");
    }
}
