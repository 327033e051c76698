//! A class's folder of entries, one bot in each subfolder.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::{
    bot::{Bot, Origin},
    file::Words,
};
use crate::{
    input,
    record::{Limits, SetAside},
};

/// An entry's `bot.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    command: Words,
    build: Option<Words>,
}

/// The entries that can be run, and the others.
pub(super) fn read(folder: &Path, limits: Limits) -> Result<(Vec<Bot>, Vec<SetAside>)> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut dirs: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    dirs.sort();
    let (mut bots, mut set_aside) = (Vec::new(), Vec::new());
    for dir in dirs {
        let name = dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match recipe(&dir) {
            Ok(Recipe { command, build }) => bots.push(Bot {
                build: build.map(|build| build.0),
                ..Bot::new(name, command.0, dir, Origin::Submitted, limits)
            }),
            Err(error) => set_aside.push(SetAside { name, reason: format!("{error:#}") }),
        }
    }
    Ok((bots, set_aside))
}

fn recipe(dir: &Path) -> Result<Recipe> {
    if dir.join("bot.toml").is_file() {
        return Ok(toml::from_str(&input::read(&dir.join("bot.toml"))?)?);
    }
    if dir.join("bot.py").is_file() {
        return Ok(Recipe { command: Words(vec!["python3".into(), "bot.py".into()]), build: None });
    }
    bail!("it has no bot.toml and no bot.py")
}
