//! Finds the values and the mistakes of one match.

use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};
use palestra_games::unstable::{GameKind, Solver, has_proofs, solver};

use super::{
    Analysis, Effort, Mistake, Settings,
    board_search::{self, Comparison},
    searched::{search, tuning},
};
use crate::{
    games::Viewer,
    record::Record,
    rules::{Position, Setup},
    seed::Rng,
    strategy::musketeers_table,
};

/// A search calls a move a mistake if it seems to cost at least this much value.
const LEAST_LOSS: f64 = 0.1;

/// Where the search plays no random moves, its values have less noise and change less in one ply.
const LEAST_LOSS_WITHOUT_PLAYOUTS: f64 = 0.03;

/// What is known of one position. If the move from it was a mistake, `better` has the best move and
/// the loss.
struct Verdict {
    values: Vec<f64>,
    is_exact: bool,
    better: Option<(String, f64)>,
}

/// `report` is told each ply before it is judged.
pub(crate) fn analyse(
    record: &Record,
    setup: &Setup,
    settings: Settings,
    report: &dyn Fn(usize),
) -> Result<Analysis> {
    let name = setup.name();
    ensure!(setup.facts().can_look_ahead, "the rules of {name} do not list `guess` in `can`");
    let mut positions = Vec::new();
    record.replay(setup, &mut |_, position| {
        positions.push(position.clone());
        Ok(())
    })?;
    let mut solver = if settings.uses_solvers { solver_of(setup)? } else { None };
    let (values, exact, mistakes, movers, before_forfeit) = Default::default();
    let mut analysis = Analysis { values, exact, mistakes, movers, before_forfeit };
    let played_at = |ply| record.moves.get(ply).map(String::as_str);
    let mut proofs = (positions.iter().enumerate())
        .map(|(ply, position)| prove(solver.as_deref_mut()?, position, played_at(ply)))
        .peekable();
    for (ply, position) in positions.iter().enumerate() {
        report(ply);
        let (played, proof) = (played_at(ply), proofs.next().flatten());
        let verdict = match (played, proof) {
            (None, proof) => {
                analysis.before_forfeit = proof.map(|proof| proof.values);
                result(record)
            }
            (_, Some(proof)) => proof,
            (Some(played), None) => {
                let departed = &departed(record, ply);
                let next = proofs.peek().and_then(Option::as_ref).map(|proof| &proof.values[..]);
                estimate(setup, position, played, next, departed, settings.effort, ply)?
            }
        };
        if let (Some(seat), Some(played)) = (position.to_move(), played) {
            analysis.movers.push(seat);
            analysis.mistakes.extend(verdict.better.map(|(best, loss)| Mistake {
                ply,
                seat,
                played: played.into(),
                best,
                loss: rounded(loss),
                exact: verdict.is_exact,
            }));
        }
        analysis.values.push(verdict.values.into_iter().map(rounded).collect());
        analysis.exact.push(verdict.is_exact);
    }
    setup.confirm_answers()?;
    Ok(analysis)
}

fn solver_of(setup: &Setup) -> Result<Option<Box<dyn Solver>>> {
    let holds = |&kind: &_| has_proofs(kind, setup.sent_options().get(), setup.max_plies());
    let Some(kind) = setup.rules.engine().filter(holds) else {
        return Ok(None);
    };
    let table = (kind == GameKind::Musketeers).then(musketeers_table::open).transpose()?;
    Ok(solver(kind, setup.sent_options().get(), table))
}

/// The last position is worth the match's result, which includes its forfeits.
fn result(record: &Record) -> Verdict {
    let places = Vec::from_iter(record.ranks.iter().map(Reverse));
    Verdict { values: shares(&places), is_exact: true, better: None }
}

/// Lists the seats that had forfeited by `ply`, each with its final rank. With two seats the first
/// forfeit ends the match, so it shows only in the last position.
fn departed(record: &Record, ply: usize) -> Vec<(usize, u32)> {
    let seats = 0..record.ranks.len();
    let has_left = |&seat: &usize| record.ranks.len() > 2 && record.has_left(seat, ply);
    seats.filter(has_left).map(|seat| (seat, record.ranks[seat])).collect()
}

/// Returns the share of its opponents that each seat has beaten. A tie counts half.
pub(super) fn shares<T: PartialOrd>(scores: &[T]) -> Vec<f64> {
    let share = |own: &T| {
        let count = |is: fn(&T, &T) -> bool| scores.iter().filter(|it| is(own, it)).count();
        let (beaten, level) = (count(T::gt), count(T::ge) - count(T::gt) - 1);
        (beaten as f64 + level as f64 / 2.0) / (scores.len() - 1) as f64
    };
    scores.iter().map(share).collect()
}

fn prove(solver: &mut dyn Solver, position: &Position, played: Option<&str>) -> Option<Verdict> {
    let (seat, mut state) = (position.to_move()?, Vec::new());
    position.write_view(Viewer::Seat(seat), &mut state);
    let (outcome, better) = solver.judge(&state, seat, played)?;
    let values = two_values(seat, outcome.share());
    let better = better.map(|(best, reached)| (best, outcome.share() - reached.share()));
    Some(Verdict { values, is_exact: true, better })
}

/// Returns the values of both seats, given that of `seat`.
fn two_values(seat: usize, value: f64) -> Vec<f64> {
    let mut values = vec![1.0 - value; 2];
    values[seat] = value;
    values
}

/// One search finds the best move. That and the played move then get a search each, because the
/// first one's favorite was partly lucky, and it may hardly have tried the played move.
///
/// `proved_next` has the values after the played move, if they are proved. They can only clear it of
/// blame, because a proved loss would look like a mistake beside other losing moves that are estimated.
fn estimate(
    setup: &Setup,
    position: &Position,
    played: &str,
    proved_next: Option<&[f64]>,
    departed: &[(usize, u32)],
    effort: Effort,
    ply: usize,
) -> Result<Verdict> {
    let rng = &mut Rng::new((ply as u128).into());
    let seat = position.to_move().context("a move follows the end of the game")?;
    let has_playouts = tuning(setup).playout_plies > 0;
    let least_loss = if has_playouts { LEAST_LOSS } else { LEAST_LOSS_WITHOUT_PLAYOUTS };
    let (best, values, reached) = if board_search::suits(setup) {
        let Comparison { best, best_value, played_value } =
            board_search::compare(setup, position, played, least_loss, effort, rng)?;
        (best, two_values(seat, best_value), two_values(seat, played_value))
    } else {
        let mut search = |only| search(setup, position, departed, only, effort, rng);
        let best = search(None)?.best;
        let values = search(Some(&best))?.shares;
        let reached = if played == best { values.clone() } else { search(Some(played))?.shares };
        (best, values, reached)
    };
    let reached = proved_next.filter(|it| it[seat] > reached[seat]).map_or(reached, <[_]>::to_vec);
    let loss = values[seat] - reached[seat];
    let better = (loss >= least_loss).then_some((best, loss));
    Ok(Verdict { values: if loss < 0.0 { reached } else { values }, is_exact: false, better })
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

#[cfg(test)]
mod tests {
    use serde_json::Map;

    use super::*;
    use crate::rules::Rules;

    #[test]
    fn cards_that_the_mover_cannot_see_change_no_verdict() {
        for kind in [GameKind::Cartagena, GameKind::Evasion] {
            let setup = Rules::from(kind).setup(2, &Map::new(), None).unwrap();
            let (mut real, mut rng) = (setup.deal(1.into()).unwrap(), Rng::new(1.into()));
            for ply in 0..12 {
                let other = real.imagine(real.to_move().unwrap(), 7).unwrap().ok().unwrap();
                let positions = [real.clone(), other];
                let [all_cards, other_cards] = positions.each_ref().map(|position| {
                    let mut view = Vec::new();
                    position.write_view(Viewer::All, &mut view);
                    view
                });
                assert_ne!(all_cards, other_cards);
                let played = real.play_random(&mut rng).unwrap();
                let [first, second] = positions.map(|position| {
                    estimate(&setup, &position, &played, None, &[], Effort::Iterations(300), ply)
                        .unwrap()
                });
                assert_eq!((first.values, first.better), (second.values, second.better));
            }
        }
    }
}
