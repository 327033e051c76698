//! A headless tournament harness for game-playing bots.

pub mod games;

mod cli;
mod input;
mod rating;
mod record;
mod report;
mod seed;
mod standings;
mod text;

#[doc(hidden)]
pub use cli::main;
pub use seed::Seed;
