//! What the referee and the built-in bots need of a game, beyond its public face.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;

use super::{Game, SetupError, Viewer, notation::Notation, options::ReadOptions};
use crate::seed::{Rng, Seed};

/// What is true of a game whatever its options.
pub(crate) struct Facts {
    pub name: &'static str,
    pub title: &'static str,
    pub players: RangeInclusive<usize>,
    /// By seat; empty where the seats are alike.
    pub roles: &'static [&'static str],
    pub suggested_opening_plies: usize,
    /// Whether a view leaves anything to guess, if only the order of a stock.
    pub hides_cards: bool,
    /// How many random plies a search should play before it trusts [`Engine::estimate`].
    pub playout_plies: usize,
    /// How much a search should favor moves that it has seldom tried: UCB1's constant.
    pub exploration: f32,
}

impl Facts {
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

    /// "2" or "2 to 5".
    pub(crate) fn players_text(&self) -> String {
        match (self.players.start(), self.players.end()) {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        }
    }
}

/// What a view does not say of itself.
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

    /// A state that `view` could be a view of, with all that it hides drawn from `rng`.
    /// `None` if no match looks like that.
    fn from_view(
        options: &Self::Options,
        view: &Self::View,
        seats: Seats,
        rng: &mut Rng,
    ) -> Option<Self>;

    /// Visits the legal moves, in a fixed order.
    fn each_move(&self, visit: impl FnMut(Self::Move));

    /// One of the legal moves, each equally likely. The game must not be over.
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

    /// Makes a move that is known to be legal.
    fn apply(&mut self, choice: Self::Move);

    /// How well `seat` stands in a game that is not over, from 0 (lost) to 1 (won).
    fn estimate(&self, seat: usize) -> f32;

    /// Why a game that is over ended, as a sentence.
    fn ending(&self) -> String;

    /// Appends a view as JSON. For a seat, this must equal what serde writes for [`Game::view`].
    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>);
}

pub(super) fn play_out(game: &mut impl Engine, seed: Seed) -> usize {
    let (mut rng, mut plies) = (Rng::new(seed), 0);
    while game.to_move().is_some() {
        game.apply(game.random_move(&mut rng));
        plies += 1;
    }
    plies
}

/// Squeezes a lead of any size into an estimate. A lead of 1 gives 0.75.
pub(super) fn chance(lead: f32) -> f32 {
    0.5 + 0.5 * lead / (1.0 + lead.abs())
}

/// The scores of a game for two that `winner` has won.
pub(super) fn win_for(winner: usize) -> Vec<u32> {
    (0..2).map(|seat| u32::from(seat == winner)).collect()
}
