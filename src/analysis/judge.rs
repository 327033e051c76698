//! Finds the values and the mistakes of one match.

use anyhow::{Result, ensure};
use palestra_games::unstable::{GameKind, Solver, solver};

use super::{
    Analysis, Effort, Mistake, Settings,
    searched::{search, tuning},
};
use crate::{
    games::Viewer,
    protocol::Score,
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
    let (values, exact, mistakes, movers) = Default::default();
    let mut analysis = Analysis { values, exact, mistakes, movers };
    for (ply, position) in positions.iter().enumerate() {
        report(ply);
        let played = record.moves.get(ply).map(String::as_str);
        let mut prove = || prove(solver.as_deref_mut()?, position, played);
        let verdict = match position.scores().map(|scores| result(&scores)).or_else(&mut prove) {
            Some(verdict) => verdict,
            None => estimate(setup, position, played, settings.effort, ply)?,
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

/// The solvers know nothing of `max_plies`, so they prove nothing about a match that has it.
fn solver_of(setup: &Setup) -> Result<Option<Box<dyn Solver>>> {
    let Some(kind) = setup.rules.engine().filter(|_| setup.max_plies().is_none()) else {
        return Ok(None);
    };
    let table = (kind == GameKind::Musketeers).then(musketeers_table::open).transpose()?;
    Ok(solver(kind, setup.sent_options().get(), table))
}

fn result(scores: &[Score]) -> Verdict {
    Verdict { values: shares(scores), is_exact: true, better: None }
}

/// Returns the share of its opponents that each seat has beaten. A tie counts half.
pub(super) fn shares(scores: &[Score]) -> Vec<f64> {
    let share = |own: &Score| {
        let count = |is: fn(&Score, &Score) -> bool| scores.iter().filter(|it| is(own, it)).count();
        let (beaten, level) = (count(Score::gt), count(Score::ge) - count(Score::gt) - 1);
        (beaten as f64 + level as f64 / 2.0) / (scores.len() - 1) as f64
    };
    scores.iter().map(share).collect()
}

fn prove(solver: &mut dyn Solver, position: &Position, played: Option<&str>) -> Option<Verdict> {
    let (seat, mut state) = (position.to_move()?, Vec::new());
    position.write_view(Viewer::Seat(seat), &mut state);
    let (outcome, better) = solver.judge(&state, seat, played)?;
    let mut values = vec![1.0 - outcome.share(); 2];
    values[seat] = outcome.share();
    let better = better.map(|(best, reached)| (best, outcome.share() - reached.share()));
    Some(Verdict { values, is_exact: true, better })
}

/// One search finds the best move. That and the played move then get a search each, because the
/// first one's favorite was partly lucky, and it may hardly have tried the played move.
fn estimate(
    setup: &Setup,
    position: &Position,
    played: Option<&str>,
    effort: Effort,
    ply: usize,
) -> Result<Verdict> {
    let rng = &mut Rng::new((ply as u128).into());
    let best = search(setup, position, None, effort, rng)?.best;
    let mut values_after =
        |text| anyhow::Ok(search(setup, position, Some(text), effort, rng)?.shares);
    let (mut values, mut better) = (values_after(&best)?, None);
    if let (Some(seat), Some(played)) = (position.to_move(), played.filter(|&it| it != best)) {
        let reached = values_after(played)?;
        let loss = values[seat] - reached[seat];
        let has_playouts = tuning(setup).playout_plies > 0;
        if loss >= if has_playouts { LEAST_LOSS } else { LEAST_LOSS_WITHOUT_PLAYOUTS } {
            better = Some((best.clone(), loss));
        } else if loss < 0.0 {
            values = reached;
        }
    }
    Ok(Verdict { values, is_exact: false, better })
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
