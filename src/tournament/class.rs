//! What a tournament knows of its class. The `class` module finds it out.

use std::{fmt, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    record::Limits,
    roster::{Bot, SetAside},
    text::listed,
};

/// The type of the function that finds a class's entries.
pub(crate) type FindEntries<'a> = &'a dyn Fn(&ClassKeys) -> Result<Entries>;

/// What a tournament file says of its class.
pub(crate) struct ClassKeys<'a> {
    pub submissions: PathBuf,
    pub roster: Option<PathBuf>,
    pub environment: Option<PathBuf>,
    pub aliases: Option<bool>,
    pub limits: Limits,
    /// No entry takes the name of one of these bots.
    pub listed: &'a [Bot],
    /// None of these paths is an entry.
    pub private: &'a [PathBuf],
}

#[derive(Default)]
pub(crate) struct Entries {
    pub bots: Vec<Bot>,
    pub set_aside: Vec<SetAside>,
    pub class: Class,
    /// If this is true, the entries play under aliases, and the report shows none of their text.
    pub has_aliases: bool,
    /// The archives are unpacked in this folder, which is removed once the entries are built.
    pub unpacked: Option<tempfile::TempDir>,
}

/// The people behind the entries, as league.json stores them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Class {
    pub system: Option<CourseSystem>,
    pub entries: Vec<Authors>,
    /// These students are on the roster, and have handed in nothing.
    pub absent: Vec<Student>,
}

/// Who handed in one entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Authors {
    /// The entry plays under this name, which is an alias if there are aliases.
    pub name: String,
    /// This stays the same from one download to the next.
    pub key: String,
    pub students: Vec<Student>,
    pub is_late: bool,
    /// An entry that is set aside has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<ChosenFile>,
    /// The entry is built from the files of one folder, as it was before league.json had a class.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_built_flat: bool,
}

/// The file that Palestra has taken for an entry's bot. The paths are relative to the hand-in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChosenFile {
    pub path: String,
    /// These files could be bots too, and have lost only by their names or their places.
    pub passed_over: Vec<String>,
}

/// What is known of a student. What is not known is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Student {
    pub name: String,
    /// This is the school's id.
    pub id: String,
    /// This is the download's own id: Moodle's participant, Canvas's user, the GitHub login or the
    /// name of a folder.
    pub system_id: String,
    pub login: String,
    pub email: String,
    /// There is a roster, and it does not list this student.
    pub is_unlisted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum CourseSystem {
    Moodle,
    Canvas,
    Blackboard,
    Gradescope,
    #[serde(rename = "GitHub Classroom")]
    GithubClassroom,
}

impl Class {
    pub fn named(&self, name: &str) -> Option<&Authors> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    pub fn with_key(&self, key: &str) -> Option<&Authors> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// Returns the name under which an entry plays, given that name or whose entry it is. A name
    /// of one of the `bots` stays as it is.
    pub fn entry_name<'a>(&'a self, typed: &'a str, bots: &[&str]) -> Result<&'a str> {
        if bots.contains(&typed) || self.named(typed).is_some() {
            return Ok(typed);
        }
        let is_meant = |entry: &&Authors| {
            let mut known = entry.students.iter().flat_map(Student::labels).chain([&entry.key]);
            !typed.is_empty() && known.any(|label| label.to_lowercase() == typed.to_lowercase())
        };
        match Vec::from_iter(self.entries.iter().filter(is_meant))[..] {
            [] => Ok(typed),
            [entry] => Ok(&entry.name),
            _ => anyhow::bail!("`{typed}` fits more than one entry; give the student's id"),
        }
    }
}

impl Authors {
    /// Names the students.
    pub fn who(&self) -> String {
        Vec::from_iter(self.students.iter().map(Student::to_string)).join(", ")
    }
}

impl ChosenFile {
    /// Says which files were passed over, if any were.
    pub fn doubt(&self) -> Option<String> {
        let others = listed(self.passed_over.iter().cloned());
        (!others.is_empty())
            .then(|| format!("{} is taken for the bot, and not {others}", self.path))
    }
}

impl Student {
    /// Returns the id that a teacher knows the student by.
    pub fn best_id(&self) -> &str {
        let ids = [&self.id, &self.system_id, &self.login, &self.email];
        ids.into_iter().find(|id| !id.is_empty()).map_or("", String::as_str)
    }

    fn labels(&self) -> [&String; 5] {
        [&self.name, &self.id, &self.system_id, &self.login, &self.email]
    }
}

impl fmt::Display for Student {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.best_id() {
            id if id.is_empty() || id == self.name || self.name.ends_with(&format!(" {id}")) => {
                f.write_str(&self.name)
            }
            id => write!(f, "{} ({id})", self.name),
        }
    }
}

impl fmt::Display for CourseSystem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}
