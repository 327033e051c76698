//! Decides how much of a project its bot needs, and in which folder the bot runs. Both follow from
//! the paths and the modules that its source names.

use std::{collections::HashSet, path::Path};

use crate::class::project::{
    Project,
    source::{Language, Source, is_source},
};

pub(super) struct Placement<'a> {
    /// The bot needs nothing outside this folder.
    pub top: &'a Path,
    /// This is `top`, or the folder of the main file, or one in between.
    pub working: &'a Path,
    /// A Python bot imports a module that lies in this folder, above its own.
    pub modules: Option<&'a Path>,
}

/// What the source of a bot names.
#[derive(Default)]
struct References<'a> {
    /// These are all its quoted texts.
    quoted: HashSet<&'a str>,
    /// Paths begin with these names.
    starts: HashSet<&'a str>,
    /// These names follow a `../`.
    above: HashSet<&'a str>,
    modules: HashSet<&'a str>,
}

impl<'a> Placement<'a> {
    pub fn of(project: &Project, main: &'a Source) -> Self {
        let named = References::of(project, main);
        let own = names_in(project, main.folder());
        // A bot that opens a file beside itself, or goes up with `..`, expects to run where it is.
        let is_data = |name: &&String| !is_source(name.as_ref());
        let mut is_settled = named.quoted.contains("..")
            || own.iter().filter(is_data).any(|name| named.starts.contains(&**name));

        let mut place = Self { top: main.folder(), working: main.folder(), modules: None };
        for (steps, folder) in project.folders_above(&main.path).enumerate().skip(1) {
            let mut names = names_in(project, folder);
            names.retain(|name| !own.contains(name));
            let is_module =
                |name: &String| named.modules.contains(name.strip_suffix(".py").unwrap_or(name));
            // `src/data.txt` says where the bot runs, but the mere word `src` does not.
            let is_opened = |name: &String| match main.path.starts_with(folder.join(name)) {
                true => named
                    .quoted
                    .iter()
                    .any(|it| it.starts_with(&**name) && project.has(&folder.join(it))),
                false => named.starts.contains(&**name),
            };
            let is_package = steps == 1 && main.needs_python_package();
            let (imports, opens) = (names.iter().any(is_module), names.iter().any(is_opened));
            if is_package || (!is_settled && (imports || opens)) {
                (place.working, is_settled) = (folder, true);
            }
            if imports {
                place.modules.get_or_insert(folder);
            }
            if is_package
                || imports
                || opens
                || names.iter().any(|name| named.above.contains(&**name))
            {
                place.top = folder;
            }
        }
        // Node reads from package.json whether the files are modules.
        let package = project.folders_with(&[super::node::PACKAGE_FILE], &main.path).next();
        let package =
            package.filter(|it| main.language == Language::JavaScript && place.top.starts_with(it));
        Self { top: package.unwrap_or(place.top), ..place }
    }
}

impl<'a> References<'a> {
    fn of(project: &'a Project, main: &Source) -> Self {
        let is_its_code = |source: &&Source| {
            let is_part = !source.is_program && !project.is_spare(source);
            source.path == main.path
                || (source.path.starts_with(main.folder()) && (is_part || main.uses(source)))
        };
        let mut named = Self::default();
        for source in project.sources.iter().filter(is_its_code) {
            named.quoted.extend(source.quoted());
            named.modules.extend(source.python_imports());
        }
        for path in &named.quoted {
            let mut parts =
                path.split(['/', '\\']).filter(|part| !["", "."].contains(part)).peekable();
            let set =
                if parts.peek() == Some(&"..") { &mut named.above } else { &mut named.starts };
            set.extend(parts.find(|part| *part != ".."));
        }
        named
    }
}

/// Returns the names of the files and folders that lie directly in `folder`.
fn names_in(project: &Project, folder: &Path) -> HashSet<String> {
    let below =
        project.files.iter().filter_map(|file| file.strip_prefix(folder).ok()?.iter().next());
    below.map(|name| name.to_string_lossy().into_owned()).collect()
}
