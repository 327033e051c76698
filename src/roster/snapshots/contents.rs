//! Decides which files go into a snapshot, and checks that the bot needs no others.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{STORE_FOLDER, SnapshotRequest, git};
use crate::{
    file_system::RealPath,
    input, process,
    record::{Limits, MANIFEST_FILE},
    roster::{Bot, Command, binaries, files},
};

/// Links to folders are followed this many levels deep, which also ends a circle of them.
const MAX_LINK_DEPTH: usize = 4;

/// Copies the bot's files to `target`. Returns its command and its build command as they must be
/// spelled there.
pub(super) fn copy(
    request: &SnapshotRequest,
    store: &Path,
    target: &Path,
) -> Result<(Command, Option<Command>)> {
    let (folder, checkout) = (input::find(request.folder)?, target.with_file_name("checkout"));
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let mut skipped = Vec::from_iter(request.skipped.iter().filter_map(|it| it.real_path().ok()));
    skipped.push(store.to_owned());
    let source = match request.revision {
        Some(revision) => git::check_out(&folder, revision, &checkout)?,
        None => git::ignored(&folder, &checkout)
            .map(|paths| skipped.extend(paths))
            .map(|()| folder.clone())?,
    };
    let mut chosen = list(&source, &skipped)?;
    for path in request.included.iter().map(|path| folder.join(path)) {
        let name = name_in(&folder, &path).filter(|name| !name.split('/').any(|part| part == ".."));
        let name =
            name.with_context(|| format!("{} is not in the bot's folder", path.display()))?;
        if input::find(&path)?.is_dir() {
            let inside = list(&path, &[store.to_owned()])?.into_iter();
            chosen.extend(inside.map(|(inner, file)| (format!("{name}/{inner}"), file)));
        } else {
            chosen.insert(name, path);
        }
    }
    let command = relocated(request.command, &folder)?;
    let build = request.build.map(|build| relocated(build, &folder)).transpose()?;
    if request.revision.is_some() {
        let products = build.as_ref().map(|_| command.named_files(&source)).unwrap_or_default();
        prepare_checkout(&chosen, &checkout, &git::working_tree(&folder)?, &products)?;
    }
    fs::create_dir_all(target)?;
    for (name, file) in &chosen {
        let copy = target.join(name);
        fs::create_dir_all(copy.parent().unwrap_or(target))
            .and_then(|()| copy_with_time(file, &copy))
            .with_context(|| format!("cannot copy {}", file.display()))?;
    }

    let original = Bot::new(String::new(), command.clone(), source.clone(), Limits::default());
    check_complete(&Bot { build: build.clone(), ..original }, target)?;
    Ok((command, build))
}

/// Sees to it that the `chosen` files of a `checkout` play as that revision's source does. It gives
/// all files one time, which would hide from `make` that a committed product is out of date.
fn prepare_checkout(
    chosen: &BTreeMap<String, PathBuf>,
    checkout: &Path,
    working_tree: &Path,
    products: &BTreeSet<PathBuf>,
) -> Result<()> {
    for (name, file) in chosen.iter().filter(|(_, file)| file.starts_with(checkout)) {
        let real = input::find(file)?;
        if !real.starts_with(checkout) {
            ensure!(
                !real.starts_with(working_tree),
                "{name} is a link to {} as it is now, and not as it was at the revision; make the \
                 link relative, or have {name} included",
                real.display()
            );
        } else if products.contains(file) || binaries::is_compiled(file) {
            binaries::mark_as_outdated(file)?;
        }
    }
    Ok(())
}

/// Keeps the time of the last change, from which `make` tells whether a product is out of date.
fn copy_with_time(file: &Path, copy: &Path) -> io::Result<()> {
    let (mut source, mut target) = (File::open(file)?, File::create_new(copy)?);
    let metadata = source.metadata()?;
    io::copy(&mut source, &mut target)?;
    target.set_modified(metadata.modified()?)?;
    target.set_permissions(metadata.permissions())
}

/// Returns the files of a bot's folder by their paths in it. Caches, results, virtual environments
/// and `skipped` stay out. A link counts as what it leads to.
pub(super) fn list(folder: &Path, skipped: &[PathBuf]) -> Result<BTreeMap<String, PathBuf>> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![(folder.to_owned(), 0)]);
    while let Some((inner, depth)) = folders.pop() {
        let entries =
            fs::read_dir(&inner).into_iter().flatten().flatten().map(|entry| entry.path());
        let skipped =
            [skipped.to_vec(), entries.filter(|path| is_results_or_environment(path)).collect()]
                .concat();
        let (links, plain) = (files::list_links(&inner, &skipped)?, files::list(&inner, &skipped)?);
        for path in plain.into_iter().chain(links) {
            let is_left_out =
                path.ancestors().take_while(|above| *above != inner).any(is_results_or_environment);
            if path.is_dir() && !is_left_out {
                ensure!(depth < MAX_LINK_DEPTH, "the links in {} lead in a circle", path.display());
                folders.push((path, depth + 1));
            } else if path.is_file() && !is_left_out {
                let unreadable = || format!("the path {} is not UTF-8; rename it", path.display());
                found.insert(name_in(folder, &path).with_context(unreadable)?, path);
            } else if !path.exists() && !is_left_out {
                let name = name_in(folder, &path).unwrap_or_default();
                tracing::warn!("the link {name} leads nowhere, and is left out");
            }
        }
    }
    Ok(found)
}

/// Returns the path of `file` in `folder`, with `/` between its parts on every platform.
pub(super) fn name_in(folder: &Path, file: &Path) -> Option<String> {
    let parts = file.strip_prefix(folder).ok()?.iter().map(|part| part.to_str());
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

fn is_results_or_environment(path: &Path) -> bool {
    let is_results = path.join(MANIFEST_FILE).exists() && path.join(".lock").exists();
    is_results || path.ends_with(STORE_FOLDER) || path.join("pyvenv.cfg").exists()
}

/// Makes paths into the folder relative, so that they lead into the snapshot. The Python of a
/// virtual environment stays where it is.
fn relocated(command: &Command, folder: &Path) -> Result<Command> {
    let relative = |word: &str| Some(format!("./{}", name_in(folder, Path::new(word))?));
    let relocate = |word: &String| {
        let after_flag = || {
            word.split_once('=')
                .and_then(|(flag, path)| Some(format!("{flag}={}", relative(path)?)))
        };
        relative(word).or_else(after_flag).unwrap_or_else(|| word.clone())
    };
    let mut words = Vec::from_iter(command.words().iter().map(relocate));
    let (program, inside) = (folder.join(command.program()), folder.join(""));
    if let Some(word) = words.iter().find(|word| word.contains(&*inside.to_string_lossy())) {
        anyhow::bail!(
            "`{word}` would lead out of the snapshot to your own files; use a relative path"
        );
    }
    let program = process::with_program_ending(&program).unwrap_or(program);
    if program.is_file() && process::is_installed(&program) {
        words[0] = program.to_string_lossy().into();
    }
    words.try_into()
}

/// Refuses a bot whose code is not all in the `copy` of its folder.
fn check_complete(bot: &Bot, copy: &Path) -> Result<()> {
    let products = bot.build.iter().flat_map(|_| bot.command.named_files(&bot.dir));
    let products = Vec::from_iter(products.filter_map(|path| path.real_path().ok()));
    for file in bot.named_files().chain(bot.files_in_use(&[])) {
        let real = input::find(&file)?;
        // A link in the folder may lead anywhere, and was copied as a file.
        let name = name_in(&bot.dir, &file).filter(|name| !name.starts_with(".."));
        match name.or_else(|| name_in(&bot.dir, &real)) {
            Some(name) => ensure!(
                copy.join(&name).exists() || products.contains(&real),
                "the bot needs {name}, which git ignores or which lies in a cache; give the command \
                 that builds it, or have it included"
            ),
            None if is_copied_by_link(&real, copy) => {}
            None => anyhow::bail!(
                "the bot needs {}, which is outside its folder, so a later edit would change this \
                 version; use a folder that holds all of the bot",
                real.display()
            ),
        }
    }
    Ok(())
}

/// Says whether the copy has a file with the same content as `file`.
fn is_copied_by_link(file: &Path, copy: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|it| it.len());
    let hash = |path: &Path| super::content_hash(path).ok();
    let copies = files::list(copy, &[]).unwrap_or_default();
    copies.iter().any(|other| size(other) == size(file) && hash(other) == hash(file))
}
