//! Reads a class's folder of entries, which has one bot in each subfolder.

mod recipe;
mod search;

use std::{
    collections::HashSet,
    fs,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

pub(crate) use recipe::Recipe;

use crate::{
    file_system::RealPath,
    record::Limits,
    roster::{Bot, Origin, SetAside, free_name},
};

/// Returns the entries that can be run, and those that cannot. No entry takes the name of one of
/// the `listed` bots, and none of the `private` paths is an entry.
pub(crate) fn find_entries(
    folder: &Path,
    limits: Limits,
    listed: &[Bot],
    private: &[PathBuf],
) -> Result<(Vec<Bot>, Vec<SetAside>)> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.with_context(|| format!("cannot read {}", folder.display()))?;
    let private = Vec::from_iter(private.iter().filter_map(|path| path.real_path().ok()));
    let is_private = |path: &Path| {
        !path.is_symlink() && path.real_path().is_ok_and(|path| private.contains(&path))
    };
    for path in paths.iter().filter(|path| search::is_build_folder(path)) {
        tracing::warn!(
            "{} holds what a tool has installed or built, so it is no entry",
            path.display()
        );
    }
    paths.retain(|path| is_entry(path) && !is_private(path));
    paths.sort();
    ensure!(!paths.is_empty(), "{} has no entries; each needs a subfolder", folder.display());

    let mut taken: HashSet<String> = listed.iter().map(|bot| bot.name.clone()).collect();
    let (mut bots, mut set_aside) = (Vec::new(), Vec::new());
    for path in paths {
        let name = free_name(&own_name(&path), |name| taken.contains(name));
        taken.insert(name.clone());
        match open(&path) {
            Ok((dir, Recipe { command, build })) => {
                let bot = Bot::new(name, command, dir, limits);
                bots.push(Bot { build, origin: Origin::Submitted, ..bot });
            }
            Err(error) => {
                // The author gets to read this, and knows the entry's files by their own paths.
                let folder = format!("{}{MAIN_SEPARATOR}", path.display());
                let reason = format!("{error:#}").replace(&folder, "");
                set_aside.push(SetAside { name, reason });
            }
        }
    }
    Ok((bots, set_aside))
}

/// A loose source file or archive is somebody's entry too, who should not go missing in silence.
fn is_entry(path: &Path) -> bool {
    let is_unpacked = || path.with_file_name(path.file_prefix().unwrap_or_default()).is_dir();
    let is_loose = Recipe::knows(path) || (search::is_archive(path) && !is_unpacked());
    // A student may be called `target` or `venv`, so such a name alone rules nothing out.
    !search::is_made_by_tool(path) && (path.is_dir() || path.is_symlink() || is_loose)
}

fn own_name(entry: &Path) -> String {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
    Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("unnamed").to_owned()
}

/// Returns the folder that an entry's bot runs in, and its commands.
fn open(entry: &Path) -> Result<(PathBuf, Recipe)> {
    ensure!(!entry.is_symlink(), "it is a link, and links are not followed; copy the folder");
    ensure!(entry.is_dir(), "it is a file; unpack or move it into a folder of its own");
    let file = search::main_file(entry)?;
    Ok((file.parent().unwrap_or(entry).to_owned(), Recipe::of(&file)?))
}
