//! Adds and renames bots in a tournament file. All the rest of its text, comments too, stays.

use std::{fs, ops::Range};

use anyhow::{Context, Result, ensure};
use toml::Value;

use super::{Source, TournamentFile};
use crate::{
    file_system::RealPath,
    record::replace_file,
    roster::{Command, check_name},
    text::suggestion,
};

/// Returns the text of a new tournament file: a ladder in `game`, with no bots yet.
pub(crate) fn new_ladder(game: &str) -> String {
    format!(
        "format = \"ladder\"\nuntil_error = 30\nmove_time = \"100ms\"\n\n[[games]]\ngame = {}\n\
         opening_plies = 2\n",
        Value::from(game)
    )
}

impl TournamentFile<'_> {
    /// Refuses a name that no new bot can have.
    pub fn check_free(&self, name: &str) -> Result<()> {
        check_name(name)?;
        for table in self.keys.bots.iter().map(|table| table.get_ref()) {
            let is_taken =
                self.name_of(table) == name || table.original_name.as_deref() == Some(name);
            ensure!(
                !is_taken,
                "{} has, or has had, a bot named `{name}`",
                self.source.path.display()
            );
        }
        Ok(())
    }

    /// Returns the name and the snapshot of each bot that has one.
    pub fn snapshots(&self) -> Vec<(String, String)> {
        let tables = self.keys.bots.iter().map(|table| table.get_ref());
        tables.filter_map(|table| Some((self.name_of(table), table.snapshot.clone()?))).collect()
    }

    /// Says whether the bot of this name is started with `command`.
    pub fn has_command(&self, name: &str, command: &Command) -> bool {
        let mut tables = self.keys.bots.iter().map(|table| table.get_ref());
        tables.any(|table| self.name_of(table) == name && table.command.0 == *command)
    }

    /// Appends a bot to the file. A built-in bot has no `snapshot`.
    pub fn add_bot(&self, name: &str, command: &Command, snapshot: Option<&str>) -> Result<()> {
        self.check_free(name)?;
        let end = self.source.text.len();
        let mut table =
            format!("{}\n[[bots]]\n", if self.source.text.ends_with('\n') { "" } else { "\n" });
        table += &format!("name = {}\n", Value::from(name));
        table += &format!("command = {}\n", Value::from(command.words().to_vec()));
        table.extend(snapshot.map(|id| format!("snapshot = \"{id}\"\n")));
        self.save(vec![(end..end, table)])
    }

    /// Gives a bot a new name, and has it keep its first one for the schedule.
    pub fn rename_bot(&self, old: &str, new: &str) -> Result<()> {
        let names =
            Vec::from_iter(self.keys.bots.iter().map(|table| self.name_of(table.get_ref())));
        let index = names.iter().position(|name| name == old).with_context(|| {
            let near = suggestion(old, names.iter().map(String::as_str));
            format!("{} lists no bot named `{old}`{near}", self.source.path.display())
        })?;
        let (header, table) = (self.keys.bots[index].span(), self.keys.bots[index].get_ref());
        if table.original_name.as_deref() != Some(new) || old == new {
            self.check_free(new)?;
        }
        let (mut edits, mut added) = (Vec::new(), String::new());
        match &table.name {
            Some(name) => edits.push((name.span(), Value::from(new).to_string())),
            None => added += &format!("name = {}\n", Value::from(new)),
        }
        if table.original_name.is_none() {
            added += &format!("original_name = {}\n", Value::from(old));
        }
        let rest = &self.source.text[header.start..];
        ensure!(rest.starts_with("[["), "{NOT_TABLES}");
        let below_header = header.start + rest.find('\n').map_or(rest.len(), |at| at + 1);
        edits.push((below_header..below_header, added));
        if let Some(list) =
            self.keys.challengers.as_ref().filter(|it| it.get_ref().iter().any(|name| name == old))
        {
            let names = list.get_ref().iter().map(|name| if name == old { new } else { name });
            edits.push((list.span(), Value::from(Vec::from_iter(names)).to_string()));
        }
        let yardsticks =
            self.keys.grades.iter().filter_map(|table| table.get_ref().against.as_ref());
        edits.extend(
            yardsticks
                .filter(|it| it.get_ref() == old)
                .map(|it| (it.span(), Value::from(new).to_string())),
        );
        self.save(edits)
    }

    /// Replaces each range of the text, and writes the file if it can still be read.
    fn save(&self, mut edits: Vec<(Range<usize>, String)>) -> Result<()> {
        let (path, mut text) = (self.source.path, self.source.text.clone());
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        for (range, new) in edits {
            text.replace_range(range, &new.replace('\n', line_end));
        }
        let edited = TournamentFile::new(Source { path, text }).context(NOT_TABLES)?;
        let (real, earlier) = (path.real_path().unwrap_or(path.into()), path.metadata());
        replace_file(&real, edited.source.text)?;
        Ok(earlier.map_or(Ok(()), |earlier| fs::set_permissions(&real, earlier.permissions()))?)
    }
}

const NOT_TABLES: &str = "cannot edit this file; write each of its bots as a [[bots]] table";
