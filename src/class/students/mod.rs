//! Knows who the students are, and what their entries are called in public.

mod aliases;
mod enrolment;
mod lookup;
mod names;
mod roster_file;

pub(super) use self::{
    aliases::Aliases,
    enrolment::{Enrolment, apply_roster},
    names::{EntryName, alias_names, own_names, played_aliases},
    roster_file::read_roster,
};
