//! Keeps versions of bots as snapshots of their folders, which later edits cannot touch.
//!
//! A snapshot is a folder that is named after its content, with a list of its files beside it.
//! Equal files are hard links to one read-only file in `files/`.

mod contents;
mod git;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Bot, Command, Origin, access::AccessRules, build, fingerprint::HashedFile};
use crate::{
    file_system::RealPath,
    input,
    process::{self, StartError},
    record::{Limits, replace_file},
    seed::Seed,
};

const STORE_FOLDER: &str = "palestra-versions";

/// What a version is to be made of.
pub(crate) struct SnapshotRequest<'a> {
    pub name: &'a str,
    pub folder: &'a Path,
    pub command: &'a Command,
    pub build: Option<&'a Command>,
    /// The files come from this git revision of the folder.
    pub revision: Option<&'a str>,
    /// These paths in the folder are taken as they are now, even if git ignores them.
    pub included: &'a [PathBuf],
    /// These paths are no part of the bot.
    pub skipped: &'a [PathBuf],
}

/// The list of a snapshot's files. It is written last, so it also shows that the snapshot is whole.
#[derive(Serialize, Deserialize)]
struct Listing {
    build: Option<Command>,
    /// Each file's path in the snapshot leads to the hash of its content.
    files: BTreeMap<String, String>,
}

pub(crate) struct SnapshotStore(pub PathBuf);

impl SnapshotStore {
    /// Returns the store in the folder of a tournament file, or in the one that a command runs in.
    pub fn in_folder(folder: &Path) -> Self {
        Self(folder.join(STORE_FOLDER))
    }

    /// Takes and builds a snapshot, unless an equal one is there. Returns its id, and the command
    /// that starts the bot in it.
    pub fn save(&self, request: &SnapshotRequest) -> Result<(String, Command)> {
        let (store, _lock) =
            self.lock().with_context(|| format!("cannot write {}", self.0.display()))?;
        let draft = tempfile::tempdir_in(&store)?;
        let copy = draft.path().join("copy");
        let (command, build) = contents::copy(request, &store, &copy)?;
        let sources = contents::list(&copy, &[])?;
        let described = sources.iter().map(|(name, path)| Ok((name, store_name(path)?)));
        let key = serde_json::to_vec(&(&build, described.collect::<Result<Vec<_>>>()?))?;
        let id = Seed::from(0).derive("snapshot", &[&key]).label();

        let dir = store.join(&id);
        let mut bot =
            Bot::new(request.name.into(), command.clone(), dir.clone(), Limits::default());
        if self.open(&id, &mut bot).is_err() {
            let _ = process::remove_folder(&dir);
            fs::rename(&copy, &dir).with_context(|| format!("cannot write {}", dir.display()))?;
            let unbuilt = Bot { build, origin: Origin::OwnFolder, ..bot.clone() };
            if let Err(error) =
                build_and_list(&unbuilt, sources.into_keys().collect(), draft.path())
            {
                let _ = process::remove_folder(&dir);
                return Err(error);
            }
        }
        bot.program(&command)?;
        Ok((id, command))
    }

    /// Makes `bot` run from the snapshot `id`, once its files have proved to be as they were.
    pub fn open(&self, id: &str, bot: &mut Bot) -> Result<()> {
        let is_id = id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(is_id, "`{id}` is not the id of a snapshot; `palestra add` makes one");
        let restore =
            "to restore it, run the same `palestra add` on the same files, such as with --rev";
        let dir = input::find(&self.0.join(id))
            .with_context(|| format!("a snapshot is gone; {restore}"))?;
        let path = dir.with_extension("json");
        let text = input::open(&path).and_then(std::io::read_to_string);
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        let listing: Listing = serde_json::from_str(&text)
            .with_context(|| format!("{} is damaged", path.display()))?;
        let mut files = vec![path];
        for (name, hash) in &listing.files {
            let file = dir.join(name);
            let is_intact = content_hash(&file)? == *hash;
            ensure!(is_intact, "{} is not as it was saved; {restore}", file.display());
            files.push(file);
        }
        (bot.dir, bot.origin) = (dir, Origin::OwnFolder);
        (bot.files, bot.snapshot) = (Some(files), Some(id.into()));
        Ok(())
    }

    /// Makes the store, and waits until no other command is adding to it.
    fn lock(&self) -> std::io::Result<(PathBuf, File)> {
        fs::create_dir_all(self.0.join("files"))?;
        let lock =
            File::options().create(true).read(true).append(true).open(self.0.join(".lock"))?;
        lock.lock()?;
        fs::write(self.0.join(".gitignore"), "*\n")?;
        Ok((self.0.real_path()?, lock))
    }
}

/// Builds a new snapshot, and then shares and lists its files. Nothing is shared before the build,
/// which might write to a file.
fn build_and_list(bot: &Bot, mut names: Vec<String>, scratch: &Path) -> Result<()> {
    process::prepare().map_err(StartError::Machine)?;
    build::build_listed(bot, &AccessRules::new(&[], &[], &[], false), scratch)?;
    bot.program(&bot.command)?;
    let products = bot.command.named_files(&bot.dir).into_iter();
    names.extend(products.filter_map(|path| contents::name_in(&bot.dir, &path.real_path().ok()?)));
    let mut files = BTreeMap::new();
    for name in names.into_iter().filter(|name| bot.dir.join(name).is_file()) {
        let file = bot.dir.join(&name);
        share(&file, &bot.dir.with_file_name("files").join(store_name(&file)?), scratch)?;
        files.insert(name, content_hash(&file)?);
    }
    let listing = Listing { build: bot.build.clone(), files };
    replace_file(&bot.dir.with_extension("json"), serde_json::to_string_pretty(&listing)?)
}

/// Makes `file` read-only, and one with the equal file at `stored`. On a file system without hard
/// links, it stays a copy.
fn share(file: &Path, stored: &Path, scratch: &Path) -> Result<()> {
    let mut permissions = fs::metadata(file)?.permissions();
    permissions.set_readonly(true);
    if content_hash(stored).ok() == Some(content_hash(file)?) {
        let link = scratch.join("link");
        let _ = fs::hard_link(stored, &link).and_then(|()| fs::rename(&link, file));
        // Renaming one link over another link to the same file leaves both.
        let _ = fs::remove_file(&link);
    } else {
        let _ = fs::remove_file(stored);
        let _ = fs::hard_link(file, stored);
    }
    Ok(fs::set_permissions(file, permissions)?)
}

fn content_hash(file: &Path) -> Result<String> {
    Ok(HashedFile::read(file)?.digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Links share their permissions, so a program is stored apart from a plain file like it.
fn store_name(file: &Path) -> Result<String> {
    Ok(content_hash(file)? + if process::is_executable(file) { "-x" } else { "" })
}
