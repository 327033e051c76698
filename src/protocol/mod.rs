//! The messages between the referee and a bot. protocol/README.md is their reference.

mod reply;
mod request;
#[cfg(test)]
mod schemas;

pub(crate) use reply::{Answer, Awaited, Info, read_answer};
pub(crate) use request::{Json, Ply, Request, ToldClock};

pub(crate) const VERSION: u32 = 1;
