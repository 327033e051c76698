//! Tests of the real binary, with real child processes.

mod support;
