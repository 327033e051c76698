//! The messages between the referee and a bot or a rules program. protocol/ has their reference.

mod params;
mod reply;
mod request;
mod rules;
#[cfg(test)]
mod schemas;
mod score;

pub(crate) use params::Params;
pub(crate) use reply::{Answer, Awaited, Info, WhatIf, diagnose, read_answer, read_field};
pub(crate) use request::{Child, Json, Ply, Reached, Request, ToldClock};
pub(crate) use rules::{Description, RulesAnswer, RulesRequest};
pub(crate) use score::Score;

pub(crate) const VERSION: u32 = 1;
