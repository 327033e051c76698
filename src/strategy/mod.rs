//! The built-in bots' side of the protocol, and their use of the clock. Their searches are in
//! `palestra-games`.

mod effort;
mod serve;

pub(crate) use self::{effort::Effort, serve::serve};

#[derive(Clone, Copy)]
pub(crate) enum Strategy {
    Random,
    Greedy,
    Mcts(Effort),
}
