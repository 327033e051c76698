//! Class contests: submissions come in, and grades and feedback go out.

mod grading;
mod submissions;

pub(crate) use grading::save_grades;
pub(crate) use submissions::{Recipe, find_entries};
