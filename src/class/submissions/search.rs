//! Finds the file that says how to run an entry, wherever its author put it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use super::recipe::{RECIPE_FILE, Recipe, ending};
use crate::text::printable;

/// A bot is looked for this many folders down, which is enough for `ana/project/src/main/java/ana/`.
const MAX_DEPTH: usize = 6;
const MAX_FILES: usize = 20_000;

/// Archivers and tools leave these folders behind, as they do the names that begin with a dot.
const CLUTTER: [&str; 3] = ["__MACOSX", "__pycache__", "node_modules"];

/// Python's virtual environments and the `target` folders of Cargo and Maven hold one of these.
const BUILD_FOLDER_MARKS: [&str; 3] = ["pyvenv.cfg", "CACHEDIR.TAG", "maven-status"];

const ARCHIVES: [&str; 7] = ["zip", "tar", "gz", "tgz", "xz", "7z", "rar"];

/// What marks a file as the entry's main one. The strongest sign comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MainFileSign {
    Recipe,
    NamedBot,
    NamedMain,
}

/// Finds the `bot.toml`, `bot.*` or `main.*` nearest the top of `entry`, or else its only source file.
pub(super) fn main_file(entry: &Path) -> Result<PathBuf> {
    let files = files(entry)?;
    let rank = |file: &Path| Some((file.components().count(), main_file_sign(file)?));
    let candidates: Vec<&PathBuf> = match files.iter().filter_map(|file| rank(file)).min() {
        Some(best) => files.iter().filter(|file| rank(file) == Some(best)).collect(),
        None => files.iter().filter(|file| Recipe::knows(file)).collect(),
    };
    let fix = "name the bot's file bot.py, bot.js, Bot.java, bot.c, bot.cpp, bot.go, bot.rs or \
               bot.sh, or add a bot.toml";
    match candidates[..] {
        [file] if file.is_symlink() => {
            bail!("{} is a link, and links are not followed; hand in the file", listed([file]))
        }
        [file] => Ok(file.clone()),
        [] if files.is_empty() => bail!("its folder is empty"),
        [] if files.iter().any(|file| is_archive(file)) => {
            bail!("it has no bot, only {}; unpack the archive", listed(&files))
        }
        [] => bail!("it has no bot, only {}; {fix}", listed(&files)),
        [first, ..] => {
            let keep = "keep one, or add a bot.toml at the top that says which";
            let fix = if main_file_sign(first).is_some() { keep } else { fix };
            bail!("more than one file could be its bot: {}; {fix}", listed(candidates))
        }
    }
}

pub(super) fn is_made_by_tool(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || CLUTTER.contains(&&*name) || is_build_folder(path)
}

pub(super) fn is_build_folder(path: &Path) -> bool {
    has_build_folder_name(path) && BUILD_FOLDER_MARKS.iter().any(|mark| path.join(mark).exists())
}

fn has_build_folder_name(path: &Path) -> bool {
    path.ends_with("target") || path.ends_with("venv")
}

pub(super) fn is_archive(path: &Path) -> bool {
    ARCHIVES.contains(&&*ending(path))
}

fn main_file_sign(file: &Path) -> Option<MainFileSign> {
    let stem = file.file_stem().filter(|_| Recipe::knows(file)).unwrap_or_default();
    let signs = [
        (file.file_name()?.eq_ignore_ascii_case(RECIPE_FILE), MainFileSign::Recipe),
        (stem.eq_ignore_ascii_case("bot"), MainFileSign::NamedBot),
        (stem.eq_ignore_ascii_case("main"), MainFileSign::NamedMain),
    ];
    signs.into_iter().find_map(|(holds, sign)| holds.then_some(sign))
}

/// Lists the plain files and the links below `entry`, in order.
fn files(entry: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![(entry.to_owned(), 0)], 0);
    while let Some((folder, depth)) = folders.pop() {
        let unreadable = || format!("cannot read {}", folder.display());
        for item in fs::read_dir(&folder).with_context(unreadable)? {
            let (kind, path) = item
                .and_then(|item| Ok((item.file_type()?, item.path())))
                .with_context(unreadable)?;
            seen += 1;
            ensure!(seen <= MAX_FILES, "its folder is over the limit of {MAX_FILES} files");
            // The folder `ana/ana` comes from an archive, even when `ana` is called `target`.
            let is_namesake = path.file_name() == entry.file_name();
            if is_made_by_tool(&path) || (has_build_folder_name(&path) && !is_namesake) {
                continue;
            }
            if kind.is_dir() && depth < MAX_DEPTH {
                folders.push((path, depth + 1));
            } else if kind.is_file() || kind.is_symlink() {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Names the first few files on one line.
fn listed<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> String {
    let mut shown = files.into_iter().map(|file| printable(&file.to_string_lossy()));
    let first = Vec::from_iter(shown.by_ref().take(4)).join(", ");
    if shown.next().is_some() { first + ", …" } else { first }
}
