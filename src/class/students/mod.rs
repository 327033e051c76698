//! Knows who the students are, and what their entries are called in public.

mod aliases;
mod matching;
mod names;
mod roster_file;

pub(super) use self::{
    aliases::Aliases,
    matching::{Enrolment, apply_roster},
    names::{EntryName, alias_names, own_names, played_aliases},
    roster_file::read_roster,
};
