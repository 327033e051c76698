//! Decides how much of a project its bot needs, and in which folder the bot runs. Both follow from
//! the paths and the modules that its source names.

use std::{collections::HashSet, path::Path};

use crate::class::project::{
    Project,
    source::{Language, Source},
};

pub(super) struct Placement<'a> {
    /// The bot needs nothing outside this folder.
    pub top: &'a Path,
    /// This is `top`, or the folder of the main file, or one in between.
    pub working: &'a Path,
}

impl<'a> Placement<'a> {
    pub fn of(project: &Project, main: &'a Source) -> Self {
        let is_its_code = |source: &&Source| {
            source.path == main.path
                || (source.path.starts_with(main.folder())
                    && !source.is_program()
                    && !project.is_spare(source))
        };
        let code = Vec::from_iter(project.sources.iter().filter(is_its_code));
        // The first holds the names that paths begin with, and the second those that follow `../`.
        let (mut named, mut named_above) = (HashSet::new(), HashSet::new());
        for path in code.iter().flat_map(|source| source.quoted()) {
            let mut parts =
                path.split(['/', '\\']).filter(|part| !["", "."].contains(part)).peekable();
            let set = if parts.peek() == Some(&"..") { &mut named_above } else { &mut named };
            set.extend(parts.find(|part| *part != "..").map(String::from));
        }
        for module in code.iter().flat_map(|source| source.python_imports()) {
            named.extend([module.to_owned(), format!("{module}.py")]);
        }
        let goes_up = code.iter().any(|source| source.quoted().any(|path| path == ".."));
        let own = names_in(project, main.folder());

        let mut place = Self { top: main.folder(), working: main.folder() };
        for (steps, folder) in project.folders_above(&main.path).enumerate().skip(1) {
            let names = names_in(project, folder);
            let is_package = steps == 1 && main.python_imports().any(str::is_empty);
            // `src/data.txt` says where the bot runs, but the mere word `src` does not.
            let way_down = main.path.strip_prefix(folder).ok().and_then(|path| path.iter().next());
            let way_down = way_down.unwrap_or_default().to_string_lossy();
            let is_way_down_named = code.iter().any(|source| {
                source.python_imports().any(|module| module == way_down)
                    || source
                        .quoted()
                        .any(|path| project.has(&folder.join(path)) && path.starts_with(&*way_down))
            });
            let is_named = |name: &String| {
                !own.contains(name)
                    && if *name == way_down { is_way_down_named } else { named.contains(name) }
            };
            if is_package || names.iter().any(is_named) {
                place.top = folder;
                if place.working == main.folder() && (!goes_up || is_package) {
                    place.working = folder;
                }
            } else if names.iter().any(|name| named_above.contains(name)) {
                place.top = folder;
            }
        }
        // Node reads from package.json whether the files are modules.
        let package = project.folder_with(&[super::node::PACKAGE_FILE], &main.path);
        let package =
            package.filter(|it| main.language == Language::JavaScript && place.top.starts_with(it));
        Self { top: package.unwrap_or(place.top), ..place }
    }
}

/// Returns the names of the files and folders that lie directly in `folder`.
fn names_in(project: &Project, folder: &Path) -> HashSet<String> {
    let below =
        project.files.iter().filter_map(|file| file.strip_prefix(folder).ok()?.iter().next());
    below.map(|name| name.to_string_lossy().into_owned()).collect()
}
