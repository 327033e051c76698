//! These tests cover class contests, from what is handed in to the grades.

mod archives;
mod choice;
mod downloads;
mod folders;
mod grades;
mod projects;
mod roster;

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
};

use flate2::{Compression, write::GzEncoder};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::Folder;

type Row = BTreeMap<String, String>;

/// Each file has its path and its content.
type Files = Vec<(String, Vec<u8>)>;

const OPEN_LEAGUE: &str = "submissions = 'class'\nsandbox = false\nseed = 1\nmove_time = '10s'
    games = [{ game = 'musketeers' }]\nbots = [{ command = 'builtin:random' }]";

/// The matches of this game are short, and are analysed at once.
const SMALL_GAME: &str = "sandbox = false\nmove_time = '10s'
    games = [{ game = 'bloc', options = { columns = 4, rows = 3 }, opening_plies = 2 }]";

fn rows(folder: &Folder, file: &str) -> Vec<Row> {
    csv::Reader::from_path(folder.path(file)).unwrap().deserialize().map(Result::unwrap).collect()
}

/// Returns the gradebook's rows by the text in `column`.
fn gradebook(folder: &Folder, column: &str) -> BTreeMap<String, Row> {
    rows(folder, "out/gradebook.csv").into_iter().map(|row| (row[column].clone(), row)).collect()
}

/// Runs the league, and returns the gradebook's rows by name.
fn contest(folder: &Folder, tournament: &str) -> BTreeMap<String, Row> {
    folder.write("t.toml", tournament);
    folder.run("run t.toml --out out").ok();
    gradebook(folder, "name")
}

/// Returns the entrants of final.toml, the best first.
fn seeds(folder: &Folder) -> Vec<String> {
    let listed = folder.run("run final.toml --dry-run").ok().stdout;
    let seed = |line: &str| Some(line.strip_prefix("seed ")?.split_once(": ")?.1.to_owned());
    listed.lines().filter_map(seed).collect()
}

fn feedback(folder: &Folder, row: &Row) -> String {
    folder.read(&format!("out/{}", row["feedback"]))
}

#[track_caller]
fn assert_played_cleanly(row: &Row) {
    assert_eq!((&*row["status"], &*row["forfeits"]), ("played", "0"), "{row:?}");
}

fn file(path: impl Into<String>, content: impl AsRef<[u8]>) -> (String, Vec<u8>) {
    (path.into(), content.as_ref().to_vec())
}

fn zipped(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Writes the names as they are, since the library would refuse one that leads outside.
fn tarred(members: &[(&[u8], tar::EntryType, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for &(name, kind, content) in members {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name);
        header.set_entry_type(kind);
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        header.set_cksum();
        tar.append(&header, content).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}
