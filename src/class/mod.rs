//! Class contests: a course system's download comes in, and grades and feedback go out.
//!
//! On the way in, `download` finds the hand-ins, `students` says whose they are, `unpacking` and
//! `archive` put their files on the disk, `project` finds their commands, and `opener` and `entries`
//! join these steps. `grading` is the way out.

mod advice;
mod archive;
mod download;
mod earlier_league;
mod entries;
mod grading;
mod opener;
mod project;
mod starter_files;
mod students;
mod unpacking;

pub(crate) use self::{
    advice::missing_library,
    entries::EntrySearch,
    grading::{Feedback, Grades, Loss, close_calls},
    opener::OwnEntry,
    project::Recipe,
};
