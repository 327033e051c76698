//! Builds a Java project that has several folders or jars. Maven and Gradle would download their
//! plug-ins, so their projects are compiled with `javac` too.

use std::{env, path::Path};

use anyhow::Result;

use super::{Recipe, line, placement::Placement, relative, sources_beside};
use crate::class::project::{
    Project,
    main_file::is_library,
    source::{Language, Source, ending},
};

const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];
const CLASSES_FOLDER: &str = "built-classes";

/// Returns `None` if the folder of `main` holds all of the bot.
pub(super) fn recipe(
    project: &Project,
    main: &Source,
    place: &Placement,
) -> Result<Option<Recipe>> {
    let root = source_root(project, main);
    let is_jar =
        |file: &&_| ending(file) == "jar" && (is_library(file) || file.parent() == Some(root));
    let jars = Vec::from_iter(project.files.iter().map(|file| file.as_path()).filter(is_jar));
    let is_elsewhere = |other: &Source| {
        other.language == Language::Java
            && other.path.starts_with(root)
            && other.folder() != main.folder()
    };
    let resources = Some(root.with_file_name("resources"))
        .filter(|it| it.is_dir() && it.starts_with(&project.top));
    if jars.is_empty() && resources.is_none() && !project.sources.iter().any(is_elsewhere) {
        return Ok(None);
    }

    // An IDE runs a program in the project's top folder.
    let built_in = project.folders_with(&BUILD_FILES, &main.path).next();
    let needed = Vec::from_iter(
        jars.iter().copied().chain(resources.as_deref()).chain([root, place.top]).chain(built_in),
    );
    let holds_all = |folder: &&Path| needed.iter().all(|path| path.starts_with(folder));
    let top = project.folders_above(&main.path).find(holds_all).unwrap_or(&project.top);
    let dir = if place.working == main.folder() { built_in.unwrap_or(top) } else { place.working };
    let class_path = |first: &[&Path]| {
        let list = env::join_paths(first.iter().chain(&jars).map(|path| relative(path, dir)))?;
        anyhow::Ok(list.to_string_lossy().into_owned())
    };
    let classes = dir.join(CLASSES_FOLDER);
    let paths = ["-cp".into(), class_path(&[root])?, "-sourcepath".into(), relative(root, dir)];
    let compiler = format!("javac -encoding UTF-8 -Xprefer:source -d {CLASSES_FOLDER}");
    let compile = |files: Vec<String>| line(&compiler, paths.iter().cloned().chain(files));
    let folders = Vec::from_iter([&*classes, root].into_iter().chain(resources.as_deref()));
    let command = line("java -cp", [class_path(&folders)?, class(main)])?;
    let recipe = Recipe::new(dir, Some(compile(sources_beside(project, main, dir))?), command);
    let fallback_builds = vec![compile(vec![relative(&main.path, dir)])?];
    Ok(Some(Recipe { fallback_builds, ..recipe }.within(top)))
}

/// Returns the name of a file's class, with its package.
pub(super) fn class(source: &Source) -> String {
    source
        .java_package()
        .map_or_else(|| source.stem(), |package| format!("{package}.{}", source.stem()))
}

/// Returns the folder that the packages begin in. If a course system has taken `main` out of its
/// package's folders, that is the folder of `main`.
fn source_root<'a>(project: &Project, main: &'a Source) -> &'a Path {
    let package = Vec::from_iter(main.java_package().into_iter().flat_map(|it| it.split('.')));
    let root = project.folders_above(&main.path).nth(package.len());
    root.filter(|root| root.join(package.join("/")) == main.folder()).unwrap_or(main.folder())
}
