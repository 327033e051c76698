//! The tools for improving a bot: versions, the ladder, books, odds and tuning.

mod from_log;
mod ladder;
mod odds;
mod openings;
mod outputs;
mod renaming;
mod tune;
mod versions;

use crate::support::Folder;

impl Folder {
    fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }
}
