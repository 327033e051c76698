//! Works out from a course system's download who handed in which files.
//!
//! Each system has a module that reads the names in its downloads. To add one, write its module and
//! list it in [`Download::hand_ins`].

mod blackboard;
mod canvas;
mod classroom;
mod contents;
mod gradescope;
mod moodle;
mod plain;

use anyhow::Result;

pub(super) use self::contents::{Download, Item};
use crate::{
    text::listed,
    tournament::{CourseSystem, Student},
};

/// What one student, or one group, has handed in.
#[derive(Default)]
pub(super) struct HandIn {
    /// This tells it from the other hand-ins, and is the same in every download.
    pub key: String,
    pub students: Vec<Student>,
    pub is_late: bool,
    /// Each item comes with its name in the entry. For a folder that is the whole entry, the name
    /// is empty.
    pub items: Vec<(Item, String)>,
    /// If the hand-in cannot be used, this says why.
    pub refusal: Option<String>,
}

/// Returns the hand-ins among the items, or `None` if they are not from this system.
type Reader = fn(&Download, &[Item]) -> Result<Option<Vec<HandIn>>>;

const READERS: [(CourseSystem, Reader); 5] = [
    (CourseSystem::Gradescope, gradescope::read),
    (CourseSystem::Moodle, moodle::read),
    (CourseSystem::Blackboard, blackboard::read),
    (CourseSystem::Canvas, canvas::read),
    (CourseSystem::GithubClassroom, classroom::read),
];

impl Download {
    /// Returns the system that the download is from, if any, and its hand-ins.
    pub fn hand_ins(&self) -> Result<(Option<CourseSystem>, Vec<HandIn>)> {
        let top = self.items(None)?;
        // Many downloads have everything in one folder.
        let inner = match &top[..] {
            [only] if only.is_folder => Some(self.items(Some(only))?),
            _ => None,
        };
        for items in [&top].into_iter().chain(&inner) {
            for (system, read) in READERS {
                if let Some(hand_ins) = read(self, items)? {
                    return Ok((Some(system), hand_ins));
                }
            }
        }
        let inner = inner.filter(|items| self.is_zip() && plain::are_entries(items));
        Ok((None, plain::read(&inner.unwrap_or(top))))
    }

    /// Takes each folder for an entry of that name, whatever system the folders came from.
    pub fn plain_hand_ins(&self) -> Result<Vec<HandIn>> {
        Ok(plain::read(&self.items(None)?))
    }
}

/// Parses the names of the items. It returns `None` unless `parse` knows most of those that could
/// be somebody's work, and warns of the others, which belong to nobody.
fn parse_names<'a, T>(
    items: &'a [Item],
    parse: impl Fn(&'a Item) -> Option<T>,
) -> Option<Vec<(&'a Item, T)>> {
    let (mut known, mut strangers) = (Vec::new(), Vec::new());
    for item in items {
        match parse(item) {
            Some(parsed) => known.push((item, parsed)),
            None if plain::is_entry(item) => strangers.push(item.name.clone()),
            None => {}
        }
    }
    if known.is_empty() || known.len() < strangers.len() {
        return None;
    }
    if !strangers.is_empty() {
        let strangers = listed(strangers);
        tracing::warn!(
            "the download's names do not say whose these are, so they are left out: {strangers}"
        );
    }
    Some(known)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
