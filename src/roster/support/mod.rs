//! Adds to a submission's copy what its language needs to find libraries or to work in the sandbox.

use std::{
    env, fs,
    io::{self, Read},
};

use anyhow::Result;

use super::{Bot, files};
use crate::{file_system, input};

const PYTHON_FOLDER: &str = ".palestra-python";
const PYTHON_START_UP: &str = include_str!("sitecustomize.py");

/// Only an entry that mentions one of these gets the start-up file, since it costs time.
const PROCESS_MODULES: [&str; 3] = ["multiprocessing", "concurrent", "joblib"];

/// Writes the files, before the build.
pub(super) fn add_files(copy: &Bot, is_sandboxed: bool) -> Result<()> {
    if copy
        .build
        .iter()
        .any(|build| build.arguments().starts_with(&["-encoding".into(), "UTF-8".into()]))
    {
        save_java_as_utf_8(copy)?;
    }
    if is_sandboxed && starts_python_processes(copy)? {
        let folder = copy.dir.join(PYTHON_FOLDER);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("sitecustomize.py"), PYTHON_START_UP)?;
    }
    Ok(())
}

/// Points the built `copy` at those files, and at the class's modules.
pub(super) fn connect(copy: &mut Bot) -> Result<()> {
    let folder = copy.dir.join(PYTHON_FOLDER);
    if folder.is_dir() {
        let own = copy.env.get("PYTHONPATH").into_iter().flat_map(env::split_paths);
        let path = env::join_paths([folder].into_iter().chain(own))?;
        copy.env.insert("PYTHONPATH".into(), path.to_string_lossy().into());
    }
    // Node's `import` ignores NODE_PATH, and looks only in the folders above the script.
    if let Some(modules) = copy.environment.as_ref().and_then(|it| it.node_modules()) {
        match file_system::link_folder(&modules, &copy.dir.join("node_modules")) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            linked => linked?,
        }
    }
    Ok(())
}

/// javac refuses a byte-order mark, and even in a comment a letter in another encoding.
fn save_java_as_utf_8(copy: &Bot) -> Result<()> {
    for file in files::list(&copy.dir, &[])? {
        if file.extension() == Some("java".as_ref()) {
            let mut bytes = Vec::new();
            input::open(&file)?.read_to_end(&mut bytes)?;
            fs::write(file, &*String::from_utf8_lossy(&bytes))?;
        }
    }
    Ok(())
}

fn starts_python_processes(copy: &Bot) -> Result<bool> {
    for file in files::list(&copy.dir, &[])? {
        if file.extension() == Some("py".as_ref()) {
            let bytes = fs::read(file)?;
            let source = String::from_utf8_lossy(&bytes);
            if PROCESS_MODULES.iter().any(|module| source.contains(module)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
