//! The parts of a game that the referee and the built-in bots need, but that are not public.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;

use crate::{Game, IllegalMove, Notation, ReadOptions, Rng, SetupError, Viewer, search::Tuning};

/// The facts about a game that do not depend on its options.
pub(crate) struct Facts {
    pub name: &'static str,
    pub title: &'static str,
    pub players: RangeInclusive<usize>,
    /// What each seat plays. The list is empty if all seats are alike.
    pub roles: &'static [&'static str],
    pub suggested_opening_plies: usize,
    /// Whether a view hides anything, even if that is only the order of a stock.
    pub hides_cards: bool,
    /// How many random plies a search should play before it trusts [`Engine::estimate`].
    pub playout_plies: usize,
    /// UCB1's constant, which says how much a search favors moves that it has seldom tried.
    pub exploration: f32,
}

impl Facts {
    pub(crate) fn tuning(&self) -> Tuning {
        let &Self { hides_cards, playout_plies, exploration, .. } = self;
        Tuning { has_chance: hides_cards, playout_plies, exploration }
    }

    pub(super) fn check_players(&self, players: usize) -> Result<(), SetupError> {
        if self.players.contains(&players) {
            return Ok(());
        }
        Err(SetupError(format!(
            "{} is for {} players, not {players}",
            self.name,
            self.players_text()
        )))
    }

    /// Returns the number of players as text, such as "2" or "2 to 5".
    pub(crate) fn players_text(&self) -> String {
        match (self.players.start(), self.players.end()) {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        }
    }
}

/// The seat that a view is for and the seat to move, which the view itself does not name.
#[derive(Clone, Copy)]
pub(crate) struct Seats {
    pub viewer: usize,
    pub to_move: Option<usize>,
}

pub(crate) trait Engine:
    Game<Options: ReadOptions, Move: Notation, View: DeserializeOwned>
{
    const FACTS: &Facts;

    /// Returns a shorter form of the options for logs, as JSON, if they have one.
    fn short_options(_: &Self::Options) -> Option<String> {
        None
    }

    /// Reads a view. Every caller uses this, so that each game's parser is compiled only once.
    fn read_view(json: &[u8]) -> serde_json::Result<Self::View> {
        serde_json::from_slice(json)
    }

    /// Returns a state that looks like `view`, with all hidden cards drawn from `rng`. Returns
    /// `None` if no match can look like that.
    fn from_view(
        options: &Self::Options,
        view: &Self::View,
        seats: Seats,
        rng: &mut Rng,
    ) -> Option<Self>;

    /// Visits the legal moves, in a fixed order.
    fn each_move(&self, visit: impl FnMut(Self::Move));

    /// Draws one of the legal moves, each equally likely. The game must not be over.
    fn random_move(&self, rng: &mut Rng) -> Self::Move {
        let mut count = 0;
        self.each_move(|_| count += 1);
        let (wanted, mut index, mut chosen) = (rng.below(count), 0, None);
        self.each_move(|choice| {
            if index == wanted {
                chosen = Some(choice);
            }
            index += 1;
        });
        chosen.expect("a game that is not over has a move")
    }

    /// Returns the rule that a move would break, if any.
    fn check(&self, choice: Self::Move) -> Result<(), IllegalMove>;

    /// Makes a move that is known to be legal.
    fn apply(&mut self, choice: Self::Move);

    /// Guesses how well `seat` stands in a game that is not over, from 0 (lost) to 1 (won).
    fn estimate(&self, seat: usize) -> f32;

    /// Returns a sentence that says why the game ended. The game must be over.
    fn ending(&self) -> String;

    /// Appends a view as JSON. For a seat, this must equal what serde writes for [`Game::view`].
    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>);
}

/// Defines the methods of [`Game`] that are the same in every game, by calling its [`Engine`].
macro_rules! shared_game_methods {
    () => {
        fn legal_moves(&self, moves: &mut Vec<Move>) {
            moves.clear();
            self.each_move(|choice| moves.push(choice));
        }

        fn play(&mut self, choice: Move) -> Result<(), IllegalMove> {
            self.check(choice).map(|()| self.apply(choice))
        }

        fn play_out(&mut self, seed: Seed) -> usize {
            let mut rng = Rng::new(seed);
            let ply = || self.to_move().map(|_| self.apply(self.random_move(&mut rng)));
            std::iter::from_fn(ply).count()
        }
    };
}
pub(crate) use shared_game_methods;

/// Turns a lead of any size into an estimate from 0 to 1. A lead of 1 gives 0.75.
pub(super) fn chance(lead: f32) -> f32 {
    0.5 + 0.5 * lead / (1.0 + lead.abs())
}

/// Returns the scores of a two-player game that `winner` has won.
pub(super) fn win_for(winner: usize) -> Vec<u32> {
    (0..2).map(|seat| u32::from(seat == winner)).collect()
}
