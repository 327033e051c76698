//! Holds each solver to plain minimax on late positions, and to its own results one move later.

use super::{retrograde::solve_up_to, table_layout::PLACEMENTS, *};
use crate::Musketeers;

const NEVER: IsLate = &|| false;

fn minimax<G: Engine>(game: &G, seat: usize) -> Outcome {
    let outcomes = children(game).into_iter().map(|(_, next)| minimax(&next, seat));
    let best = if game.to_move() == Some(seat) { outcomes.max() } else { outcomes.min() };
    best.or(Outcome::of(game, seat)).unwrap()
}

/// Returns the first position of each of some random matches that `is_wanted`.
fn positions<G: Engine>(count: usize, is_wanted: impl Fn(&G, usize) -> bool) -> Vec<G> {
    let mut rng = Rng::new(1.into());
    let mut one = || {
        let mut game = G::new(&Default::default(), 2, 0.into()).unwrap();
        for ply in 0.. {
            game.to_move()?;
            if is_wanted(&game, ply) {
                break;
            }
            game.apply(game.random_move(&mut rng));
        }
        Some(game)
    };
    (0..).filter_map(|_| one()).take(count).collect()
}

fn assert_equals_minimax<G: Engine>(prover: &mut impl Prover<G>, games: &[G]) {
    let mut outcomes = Vec::new();
    for (game, seat) in games.iter().flat_map(|game| [(game, 0), (game, 1)]) {
        outcomes.push(minimax(game, seat));
        assert_eq!(prover.outcome(game, seat, NEVER), outcomes.last().copied(), "{game:?}");
    }
    assert!(outcomes.iter().step_by(2).any(|&it| it != outcomes[0]), "the test proves too little");
}

fn assert_consistent<G: Engine>(prover: &mut impl Prover<G>, game: &G) {
    let seat = game.to_move().unwrap();
    let own = prover.outcome(game, seat, NEVER).unwrap();
    let later = children(game).into_iter().map(|(_, it)| prover.outcome(&it, seat, NEVER).unwrap());
    assert_eq!(later.max(), Some(own), "{game:?}");
}

fn table(words: Vec<u64>) -> Table {
    Table::new(Box::new(move |offset| Some(words[offset / 8].to_le_bytes()[offset % 8])))
}

#[test]
fn the_table_of_musketeers_is_right_up_to_six_guards() {
    assert_eq!(PLACEMENTS.len() << 19, MUSKETEERS_TABLE_BYTES);
    let mut table = table(solve_up_to(6, 2, &drop));
    let mut rng = Rng::new(1.into());
    let random_board = |index: usize| {
        let mut board = Vec::from_iter("MMMGGGGGG................".chars());
        board[8 - index % 3..9].fill(['G', '.'][index / 3 % 2]);
        rng.shuffle(&mut board);
        let rows = Vec::from_iter(board.chunks(5).map(String::from_iter));
        let view = serde_json::from_value(serde_json::json!({"board": rows})).unwrap();
        let seats = Seats { viewer: 0, to_move: Some(index / 6 % 2) };
        Musketeers::from_view(&NoOptions::default(), &view, seats, &mut rng).unwrap()
    };
    let mut games = Vec::from_iter((0..6000).map(random_board));
    games.retain(|game| game.to_move().is_some());
    games.iter().for_each(|game| assert_consistent(&mut table, game));
    games.retain(|game| game.cell_numbers()[1].count_ones() <= 4);
    assert_equals_minimax(&mut table, &games[..300]);
}

#[test]
fn abyss_is_solved() {
    assert_equals_minimax(&mut DepthFirst::new(), &positions::<Abyss>(100, |_, ply| ply == 17));
    for game in positions::<Abyss>(2, |_, ply| ply == 12) {
        assert_consistent(&mut DepthFirst::new(), &game);
    }
}

#[test]
fn the_last_placement_of_abyss_is_solved() {
    for game in positions::<Abyss>(2, |_, ply| ply == 11) {
        let mut prover = DepthFirst::new();
        assert!(prover.reaches(&game));
        let own = prover.outcome(&game, 0, NEVER);
        let alone = |(_, next): (_, Abyss)| DepthFirst::new().outcome(&next, 0, NEVER).unwrap();
        assert_eq!(children(&game).into_iter().map(alone).max(), own);
    }
}

#[test]
fn no_match_outlasts_a_limit_under_which_proofs_hold() {
    fn check<G: Engine>(kind: GameKind) {
        let limit = (0..).find(|&limit| has_proofs(kind, "{}", Some(limit))).unwrap();
        let mut rng = Rng::new(1.into());
        for _ in 0..3000 {
            let (mut game, mut plies) = (G::new(&Default::default(), 2, 0.into()).unwrap(), 0);
            while game.to_move().is_some() {
                game.apply(game.random_move(&mut rng));
                plies += 1;
            }
            assert!(plies <= limit, "{game:?}");
        }
    }
    check::<Musketeers>(GameKind::Musketeers);
    check::<Abyss>(GameKind::Abyss);
    check::<Bloc>(GameKind::Bloc);
}

#[test]
fn late_bloc_is_solved() {
    assert_equals_minimax(&mut DepthFirst::new(), &positions::<Bloc>(100, |_, ply| ply == 18));
    for game in positions::<Bloc>(20, |_, ply| ply == 17) {
        assert_consistent(&mut DepthFirst::new(), &game);
    }
}

#[test]
fn a_proved_win_is_won_even_with_no_time_left() {
    let (mut rng, mut wins) = (Rng::new(2.into()), 0);
    for mut game in positions::<Bloc>(20, |_, ply| ply == 17) {
        let (mut prover, seat) = (DepthFirst::new(), game.to_move().unwrap());
        if prover.outcome(&game, seat, NEVER) != Some(Outcome::Win) {
            continue;
        }
        while let Some(mover) = game.to_move() {
            game.apply(match mover == seat {
                true => best_move(&mut prover, &game, &|| true, &mut rng).unwrap().0,
                false => game.random_move(&mut rng),
            });
        }
        assert_eq!(Outcome::of(&game, seat), Some(Outcome::Win));
        wins += 1;
    }
    assert!(wins >= 5);
}

#[test]
fn a_lost_seat_leaves_the_most_wrong_replies() {
    let (mut rng, mut choices) = (Rng::new(3.into()), 0);
    for game in positions::<Bloc>(200, |_, ply| ply == 18) {
        let seat = game.to_move().unwrap();
        let (choice, outcome) = best_move(&mut DepthFirst::new(), &game, NEVER, &mut rng).unwrap();
        if outcome == Outcome::Loss {
            let is_wrong = |(_, after): &(_, Bloc)| minimax(after, seat) == Outcome::Win;
            let wrong = |next: &Bloc| children(next).into_iter().filter(is_wrong).count();
            let counts =
                Vec::from_iter(children(&game).iter().map(|(it, next)| (*it, wrong(next))));
            let most = counts.iter().map(|&(_, count)| count).max().unwrap();
            assert!(counts.contains(&(choice, most)));
            choices += usize::from(counts.iter().any(|&(_, count)| count < most));
        }
    }
    assert!(choices >= 5);
}
