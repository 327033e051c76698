//! A headless tournament harness for game-playing bots.

pub mod games;

mod cli;
mod input;
mod record;
mod seed;
mod text;

#[doc(hidden)]
pub use cli::main;
pub use seed::Seed;
