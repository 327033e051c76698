//! A headless tournament harness for game-playing bots.

pub mod games;

mod cli;
mod draw;
#[cfg(test)]
mod golden;
mod input;
mod league;
mod process;
mod protocol;
mod rating;
mod record;
mod referee;
mod report;
mod seed;
mod standings;
mod strategy;
mod text;

#[doc(hidden)]
pub use cli::main;
pub use seed::Seed;
