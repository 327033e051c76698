//! Finds the result of best play in the three games that have two seats and nothing hidden.

mod depth_first;
mod retrograde;
mod table_layout;
#[cfg(test)]
mod tests;

use self::depth_first::DepthFirst;
pub(crate) use self::depth_first::Solvable;
use self::table_layout::Table;
pub use self::{
    retrograde::solve_musketeers,
    table_layout::{MUSKETEERS_TABLE_BYTES, ReadByte},
};
use crate::{Abyss, Bloc, GameKind, prelude::*};

/// The musketeers capture one of the 22 guards with every other ply.
const LONGEST_MATCH_OF_MUSKETEERS: usize = 2 * 22 - 1;

/// How a game ends for one seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The other seat scores more.
    Loss,
    /// Both score the same.
    Draw,
    /// The seat scores more.
    Win,
}

impl Outcome {
    const ALL: [Self; 3] = [Self::Loss, Self::Draw, Self::Win];

    /// Returns the outcome for `seat` of a game that is over.
    fn of(game: &impl Game, seat: usize) -> Option<Self> {
        let scores = game.scores()?;
        Some(Self::ALL[(scores[seat].cmp(&scores[1 - seat]) as i8 + 1) as usize])
    }

    /// Returns 0 for a loss, 0.5 for a draw and 1 for a win.
    pub fn share(self) -> f64 {
        f64::from(self as u8) / 2.0
    }

    fn opposite(self) -> Self {
        Self::ALL[2 - self as usize]
    }

    fn next_better(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }
}

/// Says whether a solver has to give up.
type IsLate<'a> = &'a dyn Fn() -> bool;

/// A way to prove results. What it has proved once, it can still tell when it is late.
trait Prover<G: Engine> {
    /// Says whether it is worth trying to solve this position.
    fn reaches(&self, game: &G) -> bool;

    /// Says whether seat 0 can force `goal` or better. The goal is a draw or a win.
    fn first_seat_forces(&mut self, game: &G, goal: Outcome, is_late: IsLate) -> Option<bool>;

    /// Frees memory before a turn, but keeps the proof of `game` if there is one.
    fn make_room(&mut self, _game: &G) {}

    /// Says whether `seat` can force `goal` or better.
    fn forces(&mut self, game: &G, seat: usize, goal: Outcome, is_late: IsLate) -> Option<bool> {
        match (seat, goal.opposite().next_better()) {
            (_, None) => Some(true),
            (0, _) => self.first_seat_forces(game, goal, is_late),
            (_, Some(other)) => self.first_seat_forces(game, other, is_late).map(|can| !can),
        }
    }

    fn outcome(&mut self, game: &G, seat: usize, is_late: IsLate) -> Option<Outcome> {
        for goal in [Outcome::Win, Outcome::Draw] {
            if self.forces(game, seat, goal, is_late)? {
                return Some(goal);
            }
        }
        Some(Outcome::Loss)
    }
}

/// Solves the positions of one match, and remembers its proofs. A position is the `state` of a
/// `turn` message with the seat to move. Both methods return `None` where they prove nothing.
pub trait Solver {
    /// Returns a best move, and the outcome that it gives.
    fn best_move(
        &mut self,
        state: &[u8],
        seat: usize,
        is_late: IsLate,
        rng: &mut Rng,
    ) -> Option<(String, Outcome)>;

    /// Returns the position's outcome. If the `played` move makes that worse, it also returns a
    /// best move, and the outcome after the played one.
    fn judge(
        &mut self,
        state: &[u8],
        seat: usize,
        played: Option<&str>,
    ) -> Option<(Outcome, Option<(String, Outcome)>)>;
}

/// Returns `None` if the game has no solver. `options` is JSON. `table` reads what
/// [`solve_musketeers`] made, and only that game needs it.
pub fn solver(kind: GameKind, options: &str, table: Option<ReadByte>) -> Option<Box<dyn Solver>> {
    fn boxed<G: Engine>(
        prover: impl Prover<G> + 'static,
        options: &str,
    ) -> Option<Box<dyn Solver>> {
        Some(Box::new(GameSolver::<G> {
            prover: Box::new(prover),
            options: serde_json::from_str(options).ok()?,
        }))
    }
    match kind {
        GameKind::Musketeers => boxed(Table::new(table?), options),
        GameKind::Abyss => boxed(DepthFirst::<Abyss>::new(), options),
        GameKind::Bloc => boxed(DepthFirst::<Bloc>::new(), options),
        GameKind::Cartagena | GameKind::Evasion => None,
    }
}

/// Says whether a game has a solver whose proofs hold under `max_plies`. The solvers know no limit,
/// so it must be one that cuts no match short.
pub fn has_proofs(kind: GameKind, options: &str, max_plies: Option<usize>) -> bool {
    fn longest<G: Solvable>(options: &str) -> Option<usize> {
        Some(G::longest_match(&serde_json::from_str(options).ok()?))
    }
    let longest = match kind {
        GameKind::Musketeers => Some(LONGEST_MATCH_OF_MUSKETEERS),
        GameKind::Abyss => longest::<Abyss>(options),
        GameKind::Bloc => longest::<Bloc>(options),
        GameKind::Cartagena | GameKind::Evasion => None,
    };
    longest.is_some_and(|longest| max_plies.is_none_or(|limit| limit >= longest))
}

struct GameSolver<G: Engine> {
    prover: Box<dyn Prover<G>>,
    options: G::Options,
}

impl<G: Engine> GameSolver<G> {
    /// Returns the position, if it is worth trying to solve.
    fn begin(&mut self, state: &[u8], seat: usize) -> Option<G> {
        let (view, seats) =
            (G::read_view(state).ok()?, Seats { viewer: seat, to_move: Some(seat) });
        let game = G::from_view(&self.options, &view, seats, &mut Rng::new(0.into()))?;
        if game.to_move() != Some(seat) || !self.prover.reaches(&game) {
            return None;
        }
        self.prover.make_room(&game);
        Some(game)
    }
}

impl<G: Engine> Solver for GameSolver<G> {
    fn best_move(
        &mut self,
        state: &[u8],
        seat: usize,
        is_late: IsLate,
        rng: &mut Rng,
    ) -> Option<(String, Outcome)> {
        let game = self.begin(state, seat)?;
        let (choice, outcome) = best_move(&mut *self.prover, &game, is_late, rng)?;
        Some((choice.to_string(), outcome))
    }

    fn judge(
        &mut self,
        state: &[u8],
        seat: usize,
        played: Option<&str>,
    ) -> Option<(Outcome, Option<(String, Outcome)>)> {
        let (game, never) = (self.begin(state, seat)?, &|| false);
        let outcome = self.prover.outcome(&game, seat, never)?;
        let Some(played) = played else { return Some((outcome, None)) };
        let mut after = game.clone();
        after.play(played.parse().ok()?).ok()?;
        let reached = self.prover.outcome(&after, seat, never)?;
        if reached == outcome {
            return Some((outcome, None));
        }
        let keeps =
            |(_, next): &(_, G)| self.prover.forces(next, seat, outcome, never) == Some(true);
        let (best, _) = children(&game).into_iter().find(keeps)?;
        Some((outcome, Some((best.to_string(), reached))))
    }
}

/// Picks one of the moves that keep the outcome. If that is no win, it picks the one that gives the
/// opponent most ways to go wrong.
fn best_move<G: Engine>(
    prover: &mut dyn Prover<G>,
    game: &G,
    is_late: IsLate,
    rng: &mut Rng,
) -> Option<(G::Move, Outcome)> {
    let seat = game.to_move()?;
    let outcome = prover.outcome(game, seat, is_late)?;
    let mut best = children(game);
    best.retain(|(_, next)| prover.forces(next, seat, outcome, is_late) == Some(true));
    rng.shuffle(&mut best);
    let mut wrong_replies = |next: &G| {
        let Some(better) = outcome.next_better() else { return 0 };
        let is_wrong =
            |(_, after): &(_, G)| prover.forces(after, seat, better, is_late) == Some(true);
        children(next).into_iter().filter(is_wrong).count()
    };
    let (choice, _) = best.into_iter().max_by_key(|(_, next)| wrong_replies(next))?;
    Some((choice, outcome))
}

/// Lists the legal moves, each with the position after it.
fn children<G: Engine>(game: &G) -> Vec<(G::Move, G)> {
    let mut all = Vec::new();
    game.each_move(|choice| {
        let mut next = game.clone();
        next.apply(choice);
        all.push((choice, next));
    });
    all
}
