//! Tests of the real binary, with real child processes.

mod export;
mod ratings;
mod support;
