//! A hash of what a bot is, so that two builds are never rated as one in silence.
//!
//! Results folders store it, so how it is computed may not change.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::files;
use crate::{
    process,
    roster::bot::{Bot, Origin},
    seed::Seed,
};

/// Of its commands and its files' contents, wherever they lie. Nothing in `private` counts.
pub(crate) fn of(bot: &Bot, private: &[PathBuf]) -> Result<String> {
    let commands = serde_json::to_vec(&(&bot.command, &bot.build))?;
    let mut hash = Seed::from(0).derive("commands", &[&commands]);
    for (name, value) in &bot.env {
        hash = hash.derive("variable", &[name.as_bytes(), value.as_bytes()]);
    }
    let roots = match (&bot.files, bot.origin) {
        (Some(files), _) => files.clone(),
        (None, Origin::Submitted) => vec![bot.dir.clone()],
        (None, _) => sources(bot, private),
    };
    for root in roots {
        let files = if root.is_dir() { files::list(&root, private)? } else { vec![root.clone()] };
        for file in files {
            let name = file.strip_prefix(&root)?.as_os_str().as_encoded_bytes();
            let content =
                digest(&file).with_context(|| format!("cannot read {}", file.display()))?;
            hash = hash.derive("file", &[name, &content]);
        }
    }
    Ok(hash.label())
}

/// The files that the words of a command name, but for an installed interpreter.
pub(super) fn named(words: &[String], dir: &Path) -> BTreeSet<PathBuf> {
    let program =
        words.first().filter(|word| word.contains('/') && !process::is_installed(&dir.join(word)));
    // `--weights=net.bin` names a file too, and so does `java Bot`.
    let values = words
        .iter()
        .skip(1)
        .flat_map(|word| [Some(word.as_str()), word.split_once('=').map(|(_, value)| value)]);
    let paths =
        program.map(String::as_str).into_iter().chain(values.flatten()).map(|word| dir.join(word));
    let class = words
        .last()
        .filter(|_| words[0].ends_with("java"))
        .map(|name| dir.join(format!("{name}.class")));
    paths.chain(class).filter(|path| path.is_file()).collect()
}

fn sources(bot: &Bot, private: &[PathBuf]) -> Vec<PathBuf> {
    let run = named(&bot.command, &bot.dir);
    let built = named(bot.build.as_deref().unwrap_or_default(), &bot.dir);
    // What both commands name is the build's product, which need not come out the same twice.
    let mut sources: Vec<_> = run.symmetric_difference(&built).cloned().collect();
    if sources.is_empty() {
        sources.extend(run);
    }
    if bot.build.is_none() {
        sources.extend(whole(bot));
    }
    let is_result = |path: &PathBuf| {
        path.canonicalize().is_ok_and(|path| private.iter().any(|secret| path.starts_with(secret)))
    };
    sources.retain(|path| !is_result(path) || bot.script().as_ref() == Some(path));
    sources
}

/// The folder that an interpreter runs, or a program on `PATH` that is itself the bot.
fn whole(bot: &Bot) -> Option<PathBuf> {
    if let Some(script) = bot.script() {
        // Not the folder that it runs in, nor one above, where other bots and the results may lie.
        let folder = script.canonicalize().ok().filter(|path| path.is_dir())?;
        return (!bot.dir.starts_with(&folder)).then_some(folder);
    }
    let runs_code =
        bot.command.iter().any(|word| ["-c", "-e", "-m", "-cp"].contains(&word.as_str()));
    process::locate(&bot.command[0], &bot.dir).ok().filter(|_| !runs_code)
}

fn digest(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hash = Sha256::new();
    loop {
        let chunk = file.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return Ok(hash.finalize().to_vec());
        }
        hash.update(chunk);
        file.consume(length);
    }
}
