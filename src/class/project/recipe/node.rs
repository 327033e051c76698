//! Reads from `package.json` how a Node project is started.

use std::path::Path;

use super::line;
use crate::{class::project::Project, input, roster::Command};

pub(in crate::class::project) const PACKAGE_FILE: &str = "package.json";

/// If `file` is a `package.json`, returns its `start` script, or else what runs its `main`. The
/// script must be one plain call of `node`, since npm and a shell would cost every match time.
pub(in crate::class::project) fn start_command(project: &Project, file: &Path) -> Option<Command> {
    let folder = file.parent().filter(|_| file.ends_with(PACKAGE_FILE) && !file.is_symlink())?;
    let package = input::read_json(file).ok()?;
    let source = |path: &str| {
        let paths = [path.to_owned(), format!("{path}.js")].map(|path| folder.join(path));
        project.sources.iter().find(|source| paths.contains(&source.path))
    };
    let is_plain_call = |command: &Command| {
        command.program() == "node"
            && command.arguments().iter().all(|word| !word.contains(['&', '|', ';', '<', '>']))
            && command.arguments().iter().any(|word| word == "." || source(word).is_some())
    };
    let start = package["scripts"]["start"].as_str().and_then(|script| script.parse().ok());
    // `npm init` fills `main` in by itself, so it may name a module or a file that is not there.
    let main = package["main"].as_str().and_then(source).filter(|main| main.is_program);
    let main = || line("node", [super::relative(&main?.path, folder)]).ok();
    start.filter(is_plain_call).or_else(main)
}
