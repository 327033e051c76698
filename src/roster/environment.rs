//! A class's environment is a folder of libraries that its entries may use, since they cannot
//! download any.

use std::{
    collections::BTreeMap,
    env::{self, consts::EXE_SUFFIX},
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{Command, files::CACHES};
use crate::{
    file_system::{RealPath, portable_bytes},
    input, process,
    seed::Seed,
};

/// A virtual environment or a conda environment has its programs in one of these folders.
const PROGRAM_FOLDERS: &[&str] = if cfg!(windows) { &["Scripts", ""] } else { &["bin"] };

const JAR_FOLDERS: [&str; 3] = ["", "lib", "jars"];
const CLASS_PATH_FLAGS: [&str; 3] = ["-cp", "-classpath", "--class-path"];

#[derive(Debug)]
pub(crate) struct Environment {
    /// The path is absolute, and has no links.
    folder: PathBuf,
    /// This changes when a library is added, removed or upgraded.
    pub(super) fingerprint: Seed,
    jars: Vec<PathBuf>,
}

impl Environment {
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = input::find(folder)?;
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let items = JAR_FOLDERS.iter().flat_map(|name| fs::read_dir(folder.join(name)));
        let mut jars = Vec::from_iter(items.flatten().flatten().map(|item| item.path()));
        jars.retain(|path| path.extension() == Some("jar".as_ref()));
        jars.sort();
        Ok(Self { fingerprint: fingerprint(&folder)?, folder, jars })
    }

    /// Returns `command` with the environment's own program, if it has one, and with its jars.
    pub(super) fn adapt(&self, command: &Command) -> Result<Command> {
        let mut words = command.words().to_vec();
        if let Some(program) = self.program(command.program()) {
            words[0] = program.to_string_lossy().into();
        }
        // Java ignores CLASSPATH when it is given a class path.
        let flag = words.iter().position(|word| CLASS_PATH_FLAGS.contains(&word.as_str()));
        let is_java = ["java", "javac"].contains(&command.program());
        if let Some(class_path) = flag.filter(|_| is_java).and_then(|at| words.get_mut(at + 1)) {
            *class_path = joined(env::split_paths(class_path).chain(self.jars.clone()))?;
        }
        words.try_into()
    }

    /// Adds the environment's folders to the search paths in `variables`.
    pub(super) fn add_to(&self, variables: &mut BTreeMap<String, String>) -> Result<()> {
        let folders = |names: &[&str]| {
            Vec::from_iter(names.iter().map(|name| self.folder.join(name)).filter(|it| it.is_dir()))
        };
        let has_python = self.program("python3").is_some();
        let working_folder = (!self.jars.is_empty()).then(|| PathBuf::from("."));
        // Where the environment has no Python, its own `lib` is only for C and C++.
        let native = |name| if has_python { Vec::new() } else { folders(&[name]) };
        let search_paths = [
            ("PATH", folders(PROGRAM_FOLDERS)),
            ("PYTHONPATH", native("")),
            ("NODE_PATH", folders(&["node_modules"])),
            ("CLASSPATH", working_folder.into_iter().chain(self.jars.clone()).collect()),
            ("CPATH", folders(&["include"])),
            ("LIBRARY_PATH", folders(&["lib"])),
            ("LD_LIBRARY_PATH", native("lib")),
        ];
        for (name, added) in search_paths.into_iter().filter(|(_, added)| !added.is_empty()) {
            let split = |list: OsString| Vec::from_iter(env::split_paths(&list));
            let own = variables.get(name).map(OsString::from).map(split);
            let inherited = env::var_os(name).filter(|_| is_inherited(name));
            let all = own.into_iter().chain([added]).chain(inherited.map(split));
            variables.insert(name.into(), joined(all.flatten())?);
        }
        Ok(())
    }

    /// Returns what a sandboxed entry must be able to read, which includes the Python that a
    /// virtual environment was made from.
    pub(super) fn readable_paths(&self) -> Vec<PathBuf> {
        let python = self.program("python3").map(|python| process::installation(&python));
        python.into_iter().flatten().chain([self.folder.clone()]).collect()
    }

    /// Returns the `palestra` command, if `pip` has put one into the environment.
    pub(super) fn palestra(&self) -> Option<PathBuf> {
        self.program("palestra")?.real_path().ok()
    }

    pub(super) fn node_modules(&self) -> Option<PathBuf> {
        Some(self.folder.join("node_modules")).filter(|folder| folder.is_dir())
    }

    fn program(&self, name: &str) -> Option<PathBuf> {
        let names = [name].into_iter().chain((name == "python3").then_some("python"));
        let mut paths = names.filter(|name| !process::is_path(name)).flat_map(|name| {
            let file = format!("{name}{EXE_SUFFIX}");
            PROGRAM_FOLDERS.iter().map(move |folder| self.folder.join(folder).join(&file))
        });
        paths.find(|path| path.is_file())
    }
}

/// Says whether a bot gets Palestra's own value of this search path, also in the sandbox.
fn is_inherited(name: &str) -> bool {
    ["PATH", "LD_LIBRARY_PATH"].contains(&name)
}

fn joined(paths: impl Iterator<Item = PathBuf>) -> Result<String> {
    let list = env::join_paths(paths).context("cannot use the class's environment")?;
    Ok(list.to_string_lossy().into())
}

/// Hashes the names and the sizes of the files. Reading them all would take too long.
fn fingerprint(top: &Path) -> Result<Seed> {
    let (mut files, mut folders) = (Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = folders.pop() {
        let unreadable = || format!("cannot read {}", folder.display());
        for item in fs::read_dir(&folder).with_context(unreadable)? {
            let item = item.with_context(unreadable)?;
            let (path, metadata) = (item.path(), item.metadata().with_context(unreadable)?);
            if CACHES.iter().any(|cache| item.file_name() == *cache) {
                continue;
            }
            if metadata.is_dir() {
                folders.push(path);
            } else {
                files.push((portable_bytes(path.strip_prefix(top)?), metadata.len()));
            }
        }
    }
    files.sort();
    let add = |hash: Seed, (name, size): &(Vec<u8>, u64)| {
        hash.derive("library", &[name, &size.to_le_bytes()])
    };
    Ok(files.iter().fold(Seed::from(0), add))
}
