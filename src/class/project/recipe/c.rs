//! Builds a C or C++ project: with its Makefile, or from the files that its includes lead to.

use std::{
    collections::{BTreeSet, HashMap},
    ffi::OsStr,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{Recipe, line, placement::Placement, program_name, relative};
use crate::{
    class::project::{
        Project,
        source::{Language, Source, includes, read_beginning},
    },
    roster::{BUILT_PROGRAM, Command},
};

const MAKEFILES: [&str; 3] = ["Makefile", "makefile", "GNUmakefile"];

/// What the compiler needs for one program.
#[derive(Clone, Default)]
struct Parts<'a> {
    /// The program's files include these, directly or not.
    included: BTreeSet<&'a Path>,
    /// The compiler must look for them in these folders.
    include_folders: BTreeSet<&'a Path>,
    /// These are the main file, and the source files that are named like those headers.
    sources: BTreeSet<&'a Path>,
    /// This flag asks for a standard that is newer than the compiler's default.
    standard: Option<String>,
}

/// A project's files, by the stems of their names.
struct Files<'a> {
    all: HashMap<&'a OsStr, Vec<&'a Path>>,
    /// These are the source files that are no programs.
    units: BTreeSet<&'a Path>,
}

pub(super) fn recipe(project: &Project, main: &Source, place: &Placement) -> Result<Recipe> {
    let files = Files::of(project);
    let mut needed = Parts { standard: standard(project, main)?, ..Parts::default() };
    needed.add(&main.path, &files)?;
    // A header may declare what several files define. But an unused file may be a broken draft.
    let mut near = needed.clone();
    let is_near = |it: &&Source| {
        it.path.starts_with(main.folder())
            && files.units.contains(&*it.path)
            && !project.is_spare(it)
    };
    for unit in project.sources.iter().filter(is_near) {
        near.add(&unit.path, &files)?;
    }
    let holds_all = |folder: &&Path| {
        near.paths().all(|path| path.starts_with(folder)) && place.top.starts_with(folder)
    };
    let top = project.folders_above(&main.path).find(holds_all).unwrap_or(&project.top);

    // The Makefile that CMake writes works only on its author's computer.
    let by_hand = project
        .folders_with(&MAKEFILES, &main.path)
        .filter(|it| !project.has(&it.join("CMakeCache.txt")));
    if let Some((&dir, inner)) = Vec::from_iter(by_hand).split_last() {
        // A Makefile may ask for a compiler or a flag that only its author's computer has.
        let makes = inner.iter().map(|folder| line("make -C", [relative(folder, dir)]));
        let fallback_builds =
            makes.chain([&near, &needed].map(|parts| parts.command(dir))).collect::<Result<_>>()?;
        let recipe = Recipe::new(dir, Some(line("make", [])?), line(BUILT_PROGRAM, [])?);
        return Ok(Recipe { fallback_builds, ..recipe }.within(top));
    }
    let dir = place.working;
    let mut recipe = Recipe::of_source(project, main, dir)?;
    if !needed.is_flat(main, &files) {
        recipe.build = Some(near.command(dir)?);
    }
    Ok(Recipe { fallback_builds: vec![needed.command(dir)?], ..recipe }.within(top))
}

/// Returns the flag for the C++ standard that CMakeLists.txt asks for, if that is 20 or later.
fn standard(project: &Project, main: &Source) -> Result<Option<String>> {
    let folder = project.folders_with(&["CMakeLists.txt"], &main.path).last();
    let Some(folder) = folder.filter(|_| main.language == Language::CPlusPlus) else {
        return Ok(None);
    };
    let text = read_beginning(&folder.join("CMakeLists.txt"))?;
    let is_asked = |year: &&str| {
        ["CXX_STANDARD ", "cxx_std_"].iter().any(|key| text.contains(&format!("{key}{year}")))
    };
    Ok(["23", "20"].into_iter().find(is_asked).map(|year| format!("-std=gnu++{year}")))
}

impl<'a> Parts<'a> {
    /// Adds a source file, its headers, and the source files that are named like them.
    fn add(&mut self, source: &'a Path, files: &Files<'a>) -> Result<()> {
        let mut unread = Vec::from_iter(self.sources.insert(source).then_some(source));
        while let Some(file) = unread.pop() {
            for name in BTreeSet::from_iter(includes(&read_beginning(file)?)) {
                let Some((header, folder)) = files.header(file, name) else { continue };
                self.include_folders.extend(folder);
                if self.included.insert(header) {
                    let namesakes = files.named_like(header).filter(|it| files.units.contains(it));
                    let unit = nearest(namesakes, header).filter(|unit| self.sources.insert(unit));
                    unread.extend([header].into_iter().chain(unit));
                }
            }
        }
        Ok(())
    }

    fn paths(&self) -> impl Iterator<Item = &&'a Path> {
        self.sources.iter().chain(&self.included).chain(&self.include_folders)
    }

    /// Says whether it is enough to compile the files beside `main` that have its ending.
    fn is_flat(&self, main: &Source, files: &Files) -> bool {
        self.standard.is_none()
            && self.paths().all(|path| path.parent() == Some(main.folder()))
            && self.include_folders.is_empty()
            && self.sources.iter().all(|path| path.extension() == main.path.extension())
            && self.included.is_disjoint(&files.units)
    }

    /// Returns the command that compiles them in `dir`.
    fn command(&self, dir: &Path) -> Result<Command> {
        let named = |path: &&Path| relative(path, dir);
        let is_c = |path: &&Path| path.extension() == Some("c".as_ref());
        let (c, others): (Vec<&Path>, Vec<&Path>) =
            self.sources.difference(&self.included).copied().partition(is_c);
        let mut arguments = vec!["-o".into(), program_name(dir)];
        arguments.extend(self.standard.clone());
        arguments.extend(self.include_folders.iter().map(|it| format!("-I{}", named(it))));
        arguments.extend(others.iter().map(named));
        if !others.is_empty() && !c.is_empty() {
            arguments.extend(["-x".into(), "c".into()]);
        }
        arguments.extend(c.iter().map(named).chain(["-lm".into()]));
        line(if others.is_empty() { "cc -O2" } else { "c++ -O2" }, arguments)
    }
}

impl<'a> Files<'a> {
    fn of(project: &'a Project) -> Self {
        let mut all = HashMap::<_, Vec<_>>::new();
        for file in &project.files {
            all.entry(file.file_stem().unwrap_or_default()).or_default().push(file.as_path());
        }
        let is_unit = |it: &&Source| {
            matches!(it.language, Language::C | Language::CPlusPlus) && !it.is_program
        };
        Self { all, units: project.sources.iter().filter(is_unit).map(|it| &*it.path).collect() }
    }

    fn named_like(&self, path: &Path) -> impl Iterator<Item = &'a Path> {
        self.all.get(path.file_stem().unwrap_or_default()).into_iter().flatten().copied()
    }

    /// Finds what `file` includes as `name`. The folder comes with it, if the compiler must be told
    /// of that.
    fn header(&self, file: &Path, name: &str) -> Option<(&'a Path, Option<&'a Path>)> {
        let mut direct = PathBuf::from(file.parent()?);
        for part in name.split('/') {
            if part == ".." { _ = direct.pop() } else { direct.push(part) }
        }
        if let Some(header) = self.named_like(&direct).find(|path| *path == direct) {
            return Some((header, None));
        }
        // A name without an ending, such as `random`, is the standard library's.
        let header = nearest(
            self.named_like(&direct).filter(|it| it.ends_with(name) && name.contains('.')),
            file,
        )?;
        Some((header, header.ancestors().nth(Path::new(name).components().count())))
    }
}

fn nearest<'a>(paths: impl Iterator<Item = &'a Path>, to: &Path) -> Option<&'a Path> {
    let shared = |path: &Path| path.iter().zip(to).take_while(|(own, other)| own == other).count();
    paths.min_by_key(|path| (usize::MAX - shared(path), path.components().count()))
}
