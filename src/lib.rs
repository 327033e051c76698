//! A headless tournament harness for game-playing bots.
//!
//! The `palestra` command plays the leagues. This library is its rules engines, in [`games`], for
//! bots and analyses that search. Code that is written for [`Game`](games::Game) plays all five:
//!
//! ```
//! use palestra::games::{Bloc, Game};
//!
//! /// The best final lead that `seat` can force in a two-player game.
//! fn solve<G: Game>(game: &G, seat: usize) -> i64 {
//!     if let Some(scores) = game.scores() {
//!         return i64::from(scores[seat]) - i64::from(scores[1 - seat]);
//!     }
//!     let mut moves = Vec::new();
//!     game.legal_moves(&mut moves);
//!     let leads = moves.into_iter().map(|choice| {
//!         let mut next = game.clone();
//!         next.play(choice).expect("it is a legal move");
//!         solve(&next, seat)
//!     });
//!     if game.to_move() == Some(seat) { leads.max() } else { leads.min() }.unwrap()
//! }
//!
//! // On a board of two cells, white takes black's only stone and wins.
//! let options = serde_json::from_str(r#"{"columns": 2, "rows": 1}"#)?;
//! let game = Bloc::new(&options, 2, 0.into())?;
//! assert_eq!(solve(&game, 0), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod games;

mod analysis;
mod class;
mod cli;
mod cluster;
mod file_system;
#[cfg(test)]
#[path = "../crates/games/src/golden.rs"]
mod golden;
mod input;
mod league;
mod process;
mod protocol;
mod rating;
mod record;
mod referee;
mod report;
mod roster;
mod rules;
mod seed;
mod shell;
mod spreadsheet;
mod standings;
mod strategy;
mod text;
mod threads;
mod tournament;

#[doc(hidden)]
pub use cli::main;
pub use seed::Seed;
