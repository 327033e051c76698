//! Lists and copies the files of a download, whether it is a zip or a folder.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufReader, Read},
    ops::Bound,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::{
    class::{
        archive::{ArchiveKind, Unpacker, parts},
        project,
    },
    file_system::RealPath,
    threads::lock,
};

/// A receipt or a list of submitters may be this large. Gradescope's holds every test's output.
const MAX_TEXT_BYTES: u64 = 256 << 20;

pub(in crate::class) enum Download {
    /// None of the `private` paths in the folder is part of the download.
    Folder { path: PathBuf, private: Vec<PathBuf> },
    /// Each member's index is listed under the parts of its path.
    Zip { zip: Mutex<ZipArchive<BufReader<File>>>, members: BTreeMap<Vec<String>, usize> },
}

/// A file or a folder in a download.
#[derive(Clone)]
pub(in crate::class) struct Item {
    pub name: String,
    pub is_folder: bool,
    /// In a zip, this is relative to its top.
    pub path: PathBuf,
    /// These are the parts of its path in a zip.
    parts: Vec<String>,
}

impl Item {
    pub fn on_disk(path: PathBuf) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            name,
            is_folder: path.is_dir() || path.is_symlink() && !path.is_file(),
            path,
            parts: Vec::new(),
        }
    }

    pub fn is_on_disk(&self) -> bool {
        self.parts.is_empty()
    }
}

impl Download {
    pub fn open(path: &Path, private: &[PathBuf]) -> Result<Self> {
        if !path.is_file() {
            let private = private.iter().filter_map(|path| path.real_path().ok()).collect();
            return Ok(Self::Folder { path: path.to_owned(), private });
        }
        let is_zip = ArchiveKind::of(path).is_none_or(|kind| kind == ArchiveKind::Zip);
        ensure!(is_zip, "{} is not a zip; unpack it, and name the folder", path.display());
        let open = || {
            let zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
            ensure!(!zip.has_duplicate_names(), "it holds two files of the same name");
            let mut members = BTreeMap::new();
            for (index, name) in zip.file_names().enumerate() {
                let name = name?;
                // An empty last part marks a folder.
                let mark = name.ends_with(['/', '\\']).then_some("");
                members.insert(parts(&name).chain(mark).map(String::from).collect(), index);
            }
            Ok(Self::Zip { zip: Mutex::new(zip), members })
        };
        open().with_context(|| format!("cannot read {} as a zip", path.display()))
    }

    pub(super) fn is_zip(&self) -> bool {
        matches!(self, Self::Zip { .. })
    }

    /// Lists what is in `folder`, or at the top, in order and without what tools leave behind.
    pub(super) fn items(&self, folder: Option<&Item>) -> Result<Vec<Item>> {
        match self {
            Self::Folder { path, private } => {
                items_on_disk(folder.map_or(path, |folder| &folder.path), private)
            }
            Self::Zip { members, .. } => {
                let above = folder.map_or(&[][..], |folder| &folder.parts);
                let item = |(member, _): (&Vec<String>, _)| {
                    let name = member.get(above.len()).filter(|name| !name.is_empty())?.clone();
                    let parts = member[..=above.len()].to_vec();
                    let is_folder = member.len() > parts.len();
                    Some(Item { name, is_folder, path: parts.iter().collect(), parts })
                };
                let mut items = Vec::from_iter(members_below(members, above).filter_map(item));
                items.dedup_by(|next, first| next.parts == first.parts);
                let strays = items.iter().filter(|item| item.name == "..").count();
                ensure!(strays == 0, "the download has paths that lead outside it");
                items.retain(|item| !project::has_clutter_name(&item.name));
                Ok(items)
            }
        }
    }

    /// Says whether `folder` holds a file or a folder of this name.
    pub(super) fn holds(&self, folder: &Item, name: &str) -> bool {
        match self {
            Self::Folder { .. } => folder.path.join(name).exists(),
            Self::Zip { members, .. } => {
                let path = [&folder.parts[..], &[name.to_owned()]].concat();
                members_below(members, &path).next().is_some()
            }
        }
    }

    /// Reads a file that the course system has written.
    pub(super) fn read_text(&self, file: &Item) -> Result<String> {
        let mut bytes = Vec::new();
        let mut read = |from: &mut dyn Read| from.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes);
        let mut open_and_read = || match self {
            Self::Folder { .. } => anyhow::Ok(read(&mut File::open(&file.path)?)?),
            Self::Zip { zip, members } => {
                let index = members.get(&file.parts).context("it is a folder")?;
                Ok(read(&mut lock(zip).by_index(*index)?)?)
            }
        };
        let length = open_and_read().with_context(|| format!("cannot read {}", file.name))?;
        ensure!(length as u64 <= MAX_TEXT_BYTES, "{} is over the limit of 256 MiB", file.name);
        Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
    }

    /// Copies `item`, with all that is in it, to `name` below `target`.
    pub fn copy(&self, item: &Item, name: &str, target: &Path, to: &mut Unpacker) -> Result<()> {
        let below = |inner: &str| match (name, inner) {
            ("", only) | (only, "") => only.to_owned(),
            _ => format!("{name}/{inner}"),
        };
        match self {
            Self::Folder { .. } if item.is_folder => {
                for file in project::files_to_copy(&item.path)? {
                    let inner = file.strip_prefix(&item.path)?.to_string_lossy();
                    to.copy(&file, &below(&inner), target)?;
                }
                Ok(())
            }
            Self::Folder { .. } => to.copy(&item.path, name, target),
            Self::Zip { zip, members } => {
                let files = members_below(members, &item.parts);
                let files =
                    files.filter(|(member, _)| member.last().is_some_and(|it| !it.is_empty()));
                let named = files
                    .map(|(member, &index)| (index, below(&member[item.parts.len()..].join("/"))));
                to.unpack_members(&mut lock(zip), &Vec::from_iter(named), target)
            }
        }
    }
}

fn members_below<'a>(
    members: &'a BTreeMap<Vec<String>, usize>,
    folder: &'a [String],
) -> impl Iterator<Item = (&'a Vec<String>, &'a usize)> {
    let from_folder_on = members.range::<[String], _>((Bound::Included(folder), Bound::Unbounded));
    from_folder_on.take_while(move |(member, _)| member.starts_with(folder))
}

fn items_on_disk(folder: &Path, private: &[PathBuf]) -> Result<Vec<Item>> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|item| Ok(item?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.with_context(|| format!("cannot read {}", folder.display()))?;
    let is_private = |path: &Path| {
        !path.is_symlink() && path.real_path().is_ok_and(|path| private.contains(&path))
    };
    for path in paths.iter().filter(|path| project::is_build_folder(path)) {
        let path = path.display();
        tracing::warn!("{path} holds what a tool has installed or built, so it is no entry");
    }
    // A student may be called `target` or `venv`, so such a name alone rules nothing out.
    paths.retain(|path| !project::is_made_by_tool(path) && !is_private(path));
    paths.sort();
    Ok(paths.into_iter().map(Item::on_disk).collect())
}
