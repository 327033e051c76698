//! The rules of Palestra's five games, for bots and tools written in Rust. This crate does no I/O.
//!
//! Every game implements [`Game`], so code that is written for the trait plays all of them.
//!
//! ```
//! use palestra_games::{Game, Musketeers};
//!
//! let mut game = Musketeers::new(&Default::default(), 2, 7.into())?;
//! game.play("c3-c4".parse()?)?;
//!
//! let refused = game.play("a2-a3".parse()?).unwrap_err();
//! assert_eq!(refused.to_string(), "a guard moves to an empty cell");
//!
//! let mut moves = Vec::new();
//! while game.to_move().is_some() {
//!     game.legal_moves(&mut moves);
//!     game.play(moves[0])?;
//! }
//! assert_eq!(game.scores().unwrap().iter().sum::<u32>(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Options are read with serde, in the form that tournament files use:
//!
//! ```
//! use palestra_games::{Bloc, Game};
//!
//! let options = serde_json::from_str(r#"{"columns": 3, "rows": 3}"#)?;
//! let mut game = Bloc::new(&options, 2, 0.into())?;
//! assert_eq!(serde_json::to_string(&game.view(0))?, r#"{"board":["bwb","wbw","bwb"]}"#);
//!
//! let plies = game.play_out(1.into());
//! assert!(plies <= 6 && game.scores().is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod abyss;
pub mod bloc;
pub mod cartagena;
pub mod evasion;
pub mod musketeers;

mod cells;
mod draw;
#[cfg(feature = "unstable-encoding")]
mod encoding;
mod engine;
mod error;
#[cfg(test)]
mod golden;
mod grid;
mod kind;
mod notation;
mod options;
mod position;
mod prelude;
mod search;
mod seed;
mod setup;
mod solve;
#[cfg(test)]
mod tests;
mod text;
mod writing;

use std::{
    fmt::{Debug, Display},
    hash::Hash,
    str::FromStr,
};

use serde::{Serialize, de::DeserializeOwned};

pub use self::{
    abyss::Abyss,
    bloc::Bloc,
    cartagena::Cartagena,
    error::{IllegalMove, SetupError, UnreadableMove},
    evasion::Evasion,
    musketeers::Musketeers,
    options::NoOptions,
    seed::Seed,
};
use self::{
    kind::with_game,
    prelude::*,
    unstable::{GameKind, Position, Setup},
};

/// What only the `palestra` package needs. It is not part of the public API, and any release may
/// change it. The same holds for the hidden methods of [`Seed`].
///
/// These items choose the game at run time. So the generic code behind them is compiled once, here.
#[doc(hidden)]
pub mod unstable {
    #[cfg(feature = "unstable-encoding")]
    pub use crate::encoding::{EncodedPosition, Layout, Snapshot};
    pub use crate::{
        draw::text as draw_view,
        kind::GameKind,
        options::check_option_names,
        position::{Position, Refusal, Viewer},
        search::{
            Choice, Evaluation, Method, Searchable, Searcher, Tuning, evaluate, search, searcher,
        },
        seed::Rng,
        setup::Setup,
        solve::{
            MUSKETEERS_TABLE_BYTES, Outcome, ReadByte, Solver, has_proofs, solve_musketeers, solver,
        },
        text::{count, printable, shortened, suggestion},
        writing::write_json,
    };
}

/// The whole state of a match, hidden cards included. Seats count from 0.
///
/// Only Palestra's own games implement this trait.
pub trait Game: Clone + Debug + Send + Sync + 'static + sealed::Sealed {
    /// The game's settings. They are checked as they are deserialized.
    type Options: Clone + Debug + Default + Send + Sync + Serialize + DeserializeOwned;
    /// One ply. It prints as the protocol writes it, and it parses only from that spelling.
    type Move: Copy + Debug + Eq + Hash + Display + FromStr<Err = UnreadableMove>;
    /// Everything that one seat may know. It serializes as the protocol's `state`.
    type View: Clone + Debug + Serialize;

    /// Starts a match. `seed` decides every shuffle, the same way in every release.
    fn new(options: &Self::Options, players: usize, seed: Seed) -> Result<Self, SetupError>;

    /// Returns the seat that moves next, or `None` once the game is over.
    fn to_move(&self) -> Option<usize>;

    /// Replaces the contents of `moves` with the legal moves. There is at least one unless the game
    /// is over.
    fn legal_moves(&self, moves: &mut Vec<Self::Move>);

    /// Makes a move for the seat to move. A refused move changes nothing.
    fn play(&mut self, choice: Self::Move) -> Result<(), IllegalMove>;

    /// Returns each seat's score, once the game is over. A higher score is better.
    fn scores(&self) -> Option<Vec<u32>>;

    /// Returns what `seat` sees. A seat that is not in the match sees what an onlooker would.
    fn view(&self, seat: usize) -> Self::View;

    /// Plays uniformly random moves to the end of the game, and returns how many it played. This is
    /// several times faster than listing the moves in order to pick one.
    fn play_out(&mut self, seed: Seed) -> usize;
}

mod sealed {
    pub trait Sealed {}
}
