//! Builds a C or C++ project that has a Makefile, or several folders.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{Recipe, line, placement::Placement, relative};
use crate::{
    class::project::{
        Project,
        source::{Language, Source, includes, read_beginning},
    },
    roster::BUILT_PROGRAM,
};

const MAKEFILES: [&str; 3] = ["Makefile", "makefile", "GNUmakefile"];

/// What the compiler needs for one program.
#[derive(Default)]
struct Parts<'a> {
    /// The program's files include these, directly or not.
    included: BTreeSet<&'a Path>,
    /// The compiler must look for them in these folders.
    include_folders: BTreeSet<&'a Path>,
    /// These are the source files that are named like those headers, and the main file.
    sources: BTreeSet<&'a Path>,
}

/// Returns `None` if the files beside `main` are all of the bot.
pub(super) fn recipe(
    project: &Project,
    main: &Source,
    place: &Placement,
) -> Result<Option<Recipe>> {
    // The Makefile that CMake writes works only on its author's computer.
    let is_by_hand = |folder: &&Path| !project.has(&folder.join("CMakeCache.txt"));
    if let Some(folder) = project.folder_with(&MAKEFILES, &main.path).filter(is_by_hand) {
        return Ok(Some(Recipe::new(folder, Some(line("make", [])?), line(BUILT_PROGRAM, [])?)));
    }
    let is_unit = |it: &&Source| {
        matches!(it.language, Language::C | Language::CPlusPlus)
            && !it.is_program()
            && !it.is_test()
    };
    let units = Vec::from_iter(project.sources.iter().filter(is_unit));
    let mut parts = Parts::of(project, main, &units)?;
    let is_beside = |path: &&Path| path.parent() == Some(main.folder());
    let is_alike = |path: &&Path| is_beside(path) && path.extension() == main.path.extension();
    let includes_a_unit = units.iter().any(|unit| parts.included.contains(&*unit.path));
    if parts.included.iter().all(is_beside)
        && parts.sources.iter().all(is_alike)
        && !includes_a_unit
    {
        return Ok(None);
    }

    // A header may declare what several files define.
    let is_near = |unit: &&&Source| unit.path.starts_with(main.folder()) && !project.is_spare(unit);
    for unit in units.iter().filter(is_near) {
        parts.add(project, &unit.path, &units)?;
    }
    parts.sources.retain(|source| !parts.included.contains(source));
    let all = || parts.sources.iter().chain(&parts.included).chain(&parts.include_folders);
    let holds_all = |folder: &&Path| all().all(|path| path.starts_with(folder));
    let top = project.folders_above(&main.path).find(holds_all).unwrap_or(&project.top);
    let named = |path: &&Path| relative(path, place.working);
    let mut arguments =
        Vec::from_iter(parts.include_folders.iter().map(|it| format!("-I{}", named(it))));
    let (c, others): (Vec<&Path>, Vec<&Path>) =
        parts.sources.iter().partition(|it| it.extension() == Some("c".as_ref()));
    arguments.extend(others.iter().map(named));
    if !others.is_empty() && !c.is_empty() {
        arguments.extend(["-x".into(), "c".into()]);
    }
    arguments.extend(c.iter().map(named).chain(["-lm".into()]));
    let compiler = if others.is_empty() { "cc -O2" } else { "c++ -O2" };
    let top = if top.starts_with(place.top) { place.top } else { top };
    Ok(Some(Recipe::compiled(place.working, compiler, arguments)?.within(top)))
}

impl<'a> Parts<'a> {
    fn of(project: &'a Project, main: &'a Source, units: &[&'a Source]) -> Result<Self> {
        let mut parts = Self::default();
        parts.add(project, &main.path, units).map(|()| parts)
    }

    /// Adds a source file, its headers, and those of the `units` that are named like them.
    fn add(&mut self, project: &'a Project, source: &'a Path, units: &[&'a Source]) -> Result<()> {
        let mut unread = Vec::from_iter(self.sources.insert(source).then_some(source));
        while let Some(file) = unread.pop() {
            for name in includes(&read_beginning(file)?) {
                let Some((header, folder)) = find_header(project, file, name) else { continue };
                self.include_folders.extend(folder);
                if !self.included.insert(header) {
                    continue;
                }
                let namesakes = units
                    .iter()
                    .map(|unit| &*unit.path)
                    .filter(|unit| unit.file_stem() == header.file_stem());
                let namesake = nearest(namesakes, header).filter(|unit| self.sources.insert(unit));
                unread.extend([header].into_iter().chain(namesake));
            }
        }
        Ok(())
    }
}

/// Finds the project's file that `file` includes as `name`. The folder comes with it, if the
/// compiler must be told of that.
fn find_header<'a>(
    project: &'a Project,
    file: &Path,
    name: &str,
) -> Option<(&'a Path, Option<&'a Path>)> {
    let mut direct = PathBuf::from(file.parent()?);
    for part in name.split('/') {
        if part == ".." { _ = direct.pop() } else { direct.push(part) }
    }
    let files = || project.files.iter().map(PathBuf::as_path);
    if let Some(header) = files().find(|path| *path == direct) {
        return Some((header, None));
    }
    // A name without an ending, such as `random`, is the standard library's.
    let header = nearest(files().filter(|path| path.ends_with(name) && name.contains('.')), file)?;
    Some((header, header.ancestors().nth(Path::new(name).components().count())))
}

fn nearest<'a>(paths: impl Iterator<Item = &'a Path>, to: &Path) -> Option<&'a Path> {
    let shared = |path: &Path| path.iter().zip(to).take_while(|(own, other)| own == other).count();
    paths.min_by_key(|path| (usize::MAX - shared(path), path.components().count()))
}
