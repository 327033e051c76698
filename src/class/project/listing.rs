//! Lists the files of a project, without what tools have left in it.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::source::{Source, is_source};
use crate::record::{LOG_FILE, MANIFEST_FILE};

const MAX_DEPTH: usize = 32;
const MAX_FILES: usize = 20_000;

/// The source files of one project are read up to this size, all together.
const MAX_SOURCE_BYTES: usize = 128 << 20;

/// Archivers and tools leave these folders behind, as they do the names that begin with a dot.
const CLUTTER: [&str; 3] = ["__MACOSX", "__pycache__", "node_modules"];

/// Python's virtual environments and the `target` folders of Cargo and Maven hold one of these.
const BUILD_FOLDER_MARKS: [&str; 3] = ["pyvenv.cfg", "CACHEDIR.TAG", "maven-status"];

/// A folder of any name that holds one of these was made by Python, CMake or Palestra.
const OUTPUT_MARKS: [&str; 4] = ["pyvenv.cfg", "CMakeCache.txt", LOG_FILE, MANIFEST_FILE];

/// The files that one student has handed in, unpacked.
pub(in crate::class) struct Project {
    pub top: PathBuf,
    /// These are its plain files and its links, in order.
    pub files: Vec<PathBuf>,
    /// These are the source files among them.
    pub sources: Vec<Source>,
}

impl Project {
    pub fn read(top: &Path) -> Result<Self> {
        let files = list(top, &|path| {
            // The folder `ana/ana` comes from an archive, even when `ana` is called `target`.
            let is_namesake = path.file_name() == top.file_name();
            is_made_by_tool(path)
                || is_output(path)
                || (has_build_folder_name(path) && !is_namesake)
        })?;
        let (mut sources, mut bytes) = (Vec::new(), 0);
        for file in files.iter().filter(|file| is_source(file)) {
            let source = Source::read(file)?;
            bytes += source.text.len();
            ensure!(bytes <= MAX_SOURCE_BYTES, "its source files are over the limit of 128 MiB");
            sources.push(source);
        }
        spread_speaking(&mut sources);
        Ok(Self { top: top.to_owned(), files, sources })
    }

    pub(super) fn has(&self, file: &Path) -> bool {
        self.files.binary_search_by(|own| own.as_path().cmp(file)).is_ok()
    }

    /// Returns the files other than sources, such as headers and data, whose names stand between
    /// quotes in one of `sources`.
    pub fn files_named_by(&self, sources: &[&Source]) -> impl Iterator<Item = &PathBuf> + use<'_> {
        let quoted = sources.iter().flat_map(|source| source.quoted());
        let names = quoted.filter_map(|text| Some(Path::new(text).file_name()?.to_owned()));
        let names = HashSet::<_>::from_iter(names);
        let is_named = move |file: &&PathBuf| file.file_name().is_some_and(|it| names.contains(it));
        self.files.iter().filter(|file| !is_source(file)).filter(is_named)
    }

    /// Returns the folders that hold `file`, from its own up to the project's top.
    pub(super) fn folders_above<'a>(&self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        file.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.top))
    }

    /// Returns the folders above `file` that hold one of these `names`, the nearest first. A link
    /// does not count, since it could lead out of the project.
    pub(super) fn folders_with<'a>(
        &self,
        names: &[&str],
        file: &'a Path,
    ) -> impl Iterator<Item = &'a Path> {
        let is_file = |path: PathBuf| self.has(&path) && !path.is_symlink();
        self.folders_above(file)
            .filter(move |folder| names.iter().any(|name| is_file(folder.join(name))))
    }
}

/// Marks the files that speak the protocol through a module, or through a module's module.
fn spread_speaking(sources: &mut [Source]) {
    const MOST_STEPS: usize = 4;
    for _ in 0..MOST_STEPS {
        let modules = sources.iter().filter(|source| source.speaks && !source.is_program);
        let modules = HashSet::from_iter(modules.map(Source::module_name));
        for source in sources.iter_mut().filter(|source| !source.speaks && !modules.is_empty()) {
            source.speaks = !source.words().is_disjoint(&modules);
        }
    }
}

/// Lists all of a project's files that its bot could need.
pub(in crate::class) fn files_to_copy(top: &Path) -> Result<Vec<PathBuf>> {
    list(top, &|path| path.ends_with(".git") || is_build_folder(path) || is_output(path))
}

pub(in crate::class) fn has_clutter_name(name: &str) -> bool {
    name.starts_with('.') || CLUTTER.contains(&name)
}

pub(in crate::class) fn is_made_by_tool(path: &Path) -> bool {
    has_clutter_name(&path.file_name().unwrap_or_default().to_string_lossy())
        || is_build_folder(path)
}

pub(in crate::class) fn is_build_folder(path: &Path) -> bool {
    has_build_folder_name(path) && BUILD_FOLDER_MARKS.iter().any(|mark| path.join(mark).exists())
}

fn has_build_folder_name(path: &Path) -> bool {
    path.ends_with("target") || path.ends_with("venv")
}

/// A student may have let a tool write into the very folder that holds the bot, which is then no
/// mere output.
fn is_output(folder: &Path) -> bool {
    let has_source =
        || fs::read_dir(folder).into_iter().flatten().flatten().any(|it| is_source(&it.path()));
    folder.ends_with("CMakeFiles")
        || (OUTPUT_MARKS.iter().any(|mark| folder.join(mark).exists())
            && !folder.join("CMakeLists.txt").exists()
            && !has_source())
}

/// Lists the plain files and the links below `top`, in order.
fn list(top: &Path, is_skipped: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![(top.to_owned(), 0)], 0);
    while let Some((folder, depth)) = folders.pop() {
        let unreadable = || format!("cannot read {}", folder.display());
        for item in fs::read_dir(&folder).with_context(unreadable)? {
            let (kind, path) = item
                .and_then(|item| Ok((item.file_type()?, item.path())))
                .with_context(unreadable)?;
            seen += 1;
            ensure!(seen <= MAX_FILES, "its folder is over the limit of {MAX_FILES} files");
            if is_skipped(&path) {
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
