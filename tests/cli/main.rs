//! Tests of the real binary, with real child processes.

mod check;
mod class;
mod export;
mod new;
mod ratings;
mod report;
mod samples;
mod support;
