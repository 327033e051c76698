//! Writes what a teacher hands back: a gradebook, grade files for the course systems, and feedback
//! for each student.

mod entry;
mod feedback;
mod file_names;
mod grade;
mod grade_files;
mod gradebook;
mod history;
mod places;

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use self::{
    entry::{Entry, Status},
    file_names::FileNames,
    grade::Doubt,
};
pub(crate) use self::{feedback::Feedback, history::Loss};
use crate::{
    analysis::{Accuracies, Store},
    league::Manifest,
    record::replace_file,
    standings::Standings,
    text::count,
    tournament::{Authors, ChosenFile, Student},
};

const FEEDBACK_FOLDER: &str = "feedback";

/// The results of a class.
pub(crate) struct Grades<'a> {
    manifest: &'a Manifest,
    standings: &'a Standings,
    dir: &'a Path,
    /// The last one stands for all the students who have handed in nothing.
    entries: Vec<Entry<'a>>,
    rows: Vec<Row<'a>>,
}

/// One student's row in the gradebook. The members of a team share an entry.
struct Row<'a> {
    /// An older results folder does not say whose an entry is.
    student: Option<&'a Student>,
    /// This is an index into the entries.
    entry: usize,
    is_late: bool,
    /// The student's feedback has this name, with `.txt` and with `.html`.
    file_stem: String,
}

impl<'a> Grades<'a> {
    /// Returns `None` for a league without submissions.
    pub fn read(
        manifest: &'a Manifest,
        standings: &'a Standings,
        dir: &'a Path,
    ) -> Result<Option<Self>> {
        if !manifest.settings.bots.iter().any(|bot| bot.submitted)
            && manifest.state.set_aside.is_empty()
        {
            return Ok(None);
        }
        let (mut entries, mut nothing) = Entry::all(manifest, standings, dir)?;
        let rows = rows(manifest, &entries);
        // A hand-in that the roster does not list may be that of a student who seems to have none.
        if rows.iter().filter_map(|row| row.student).any(|student| student.is_unlisted) {
            nothing.marks.iter_mut().for_each(|mark| mark.points = None);
        }
        entries.push(nothing);
        Ok(Some(Self { manifest, standings, dir, entries, rows }))
    }

    /// Says whether a results folder has a gradebook.
    pub fn are_saved(dir: &Path) -> bool {
        dir.join(gradebook::CSV_FILE).exists()
    }

    /// Writes the gradebook and the files to import.
    pub fn save(&self) -> Result<()> {
        gradebook::write(self)?;
        grade_files::write(self)
    }

    /// Writes each student's feedback, with `page` for its web page.
    pub fn save_feedback(&self, page: &dyn Fn(&Feedback) -> Result<String>) -> Result<()> {
        let folder = self.feedback_folder();
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let accuracies = Accuracies::read(self.dir, &Store::read(self.dir)?)?;
        let mut written = HashSet::new();
        for row in &self.rows {
            let feedback = Feedback::new(self, row, &accuracies);
            for (ending, text) in [("txt", feedback.to_string()), ("html", page(&feedback)?)] {
                let path = folder.join(format!("{}.{ending}", row.file_stem));
                // Most files stay the same from one run to the next, and writing one is slow.
                if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
                    replace_file(&path, text)?;
                }
                written.insert(path);
            }
        }
        feedback::remove_others(&folder, &written)
    }

    pub fn feedback_folder(&self) -> PathBuf {
        self.dir.join(FEEDBACK_FOLDER)
    }

    /// Returns the losses that the students' pages show.
    pub fn losses(&self) -> impl Iterator<Item = &Loss> {
        self.entries.iter().flat_map(|entry| &entry.history.losses)
    }

    /// Lists what the teacher should look at before giving this row's grade.
    fn flags(&self, row: &Row) -> Vec<String> {
        let entry = &self.entries[row.entry];
        let is_open = entry.marks.iter().any(|mark| mark.points.is_none());
        let others = [
            (entry.alike.is_some(), "played move for move like another entry"),
            (row.is_late, "late"),
            (row.student.is_some_and(|student| student.is_unlisted), "not on the roster"),
            (
                is_open && entry.status == Status::NoSubmission,
                "no grade, since a hand-in that is not on the roster may be this student's",
            ),
            (is_open && entry.status != Status::NoSubmission, "no grade yet; see its feedback"),
        ];
        let others = others.into_iter().filter(|(holds, _)| *holds).map(|(_, flag)| flag.into());
        entry
            .marks
            .iter()
            .flat_map(grade::Mark::flags)
            .chain(entry.file.and_then(ChosenFile::doubt))
            .chain(others)
            .collect()
    }

    /// Sums up the flags in warnings.
    pub fn point_out_flags(&self) {
        let with = |doubt| {
            self.entries
                .iter()
                .filter(|entry| entry.marks.iter().any(|it| it.doubts.contains(&doubt)))
                .count()
        };
        let is_open =
            |row: &&Row| self.entries[row.entry].marks.iter().any(|it| it.points.is_none());
        let class = self.manifest.state.class.iter().flat_map(|class| &class.entries);
        let notes = [
            (
                class.count().saturating_sub(self.entries.len() - 1),
                "did not qualify, and so got no row and no grade",
            ),
            (
                self.entries.iter().filter_map(|it| it.file?.doubt()).count(),
                "had another file that could be the bot; the column `flags` names it",
            ),
            (
                with(Doubt::CloseScore),
                "scored within chance of a goal; `--more-deals N` plays more for just those",
            ),
            (
                with(Doubt::ClosePlace),
                "placed within chance of a goal; more `rounds` make places surer",
            ),
            (
                with(Doubt::YardstickForfeited),
                "met a yardstick that forfeited, which raises the score",
            ),
            (
                self.entries.iter().filter(|it| it.alike.is_some()).count(),
                "played move for move like another, which is a reason to look and no more",
            ),
        ];
        for (entries, note) in notes.into_iter().filter(|(entries, _)| *entries > 0) {
            tracing::warn!("{} {note}", count(entries, "entry", "entries"));
        }
        let open = self.rows.iter().filter(is_open).count();
        if open > 0 {
            tracing::warn!(
                "{} no grade; the column `flags` says why",
                count(open, "student has", "students have")
            );
        }
    }
}

/// Names the entries whose score against a yardstick is within chance of a goal.
pub(crate) fn close_calls(
    manifest: &Manifest,
    standings: &Standings,
    dir: &Path,
) -> Result<Vec<String>> {
    let (entries, _) = Entry::all(manifest, standings, dir)?;
    let is_close =
        |entry: &&Entry| entry.marks.iter().any(|it| it.doubts.contains(&Doubt::CloseScore));
    Ok(entries.iter().filter(is_close).map(|entry| entry.version.to_owned()).collect())
}

/// Returns a row for each student. Where entries are named after their folders, so are the files.
fn rows<'a>(manifest: &'a Manifest, entries: &[Entry]) -> Vec<Row<'a>> {
    let class = manifest.state.class.as_ref();
    let authors = class.iter().flat_map(|class| &class.entries);
    let authors = HashMap::<_, &Authors>::from_iter(authors.map(|it| (&*it.name, it)));
    let names_students =
        manifest.settings.plan.aliases || class.is_some_and(|it| it.system.is_some());
    let mut rows = Vec::new();
    for (entry, Entry { name, .. }) in entries.iter().enumerate() {
        let Some(Authors { students, is_late, .. }) = authors.get(name) else {
            rows.push(Row { student: None, entry, is_late: false, file_stem: (*name).into() });
            continue;
        };
        rows.extend(students.iter().map(|student| Row {
            student: Some(student),
            entry,
            is_late: *is_late,
            file_stem: if names_students || students.len() > 1 {
                student.to_string()
            } else {
                (*name).into()
            },
        }));
    }
    rows.extend(class.iter().flat_map(|class| &class.absent).map(|student| Row {
        student: Some(student),
        entry: entries.len(),
        is_late: false,
        file_stem: student.to_string(),
    }));
    rows.sort_by_cached_key(|row| (row.file_stem.to_lowercase(), row.file_stem.clone()));
    let mut file_names = FileNames::default();
    rows.iter_mut().for_each(|row| row.file_stem = file_names.take(&row.file_stem));
    rows
}
