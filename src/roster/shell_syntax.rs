//! No shell runs a bot's command. This explains that to people who wrote one as if a shell did.

use std::path::Path;

use anyhow::{Result, bail};

use super::Command;
use crate::process;

const OPERATORS: [&str; 10] = ["&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"];

const IN_SHELL: &str = if cfg!(windows) { "cmd /c '…'" } else { "sh -c '…'" };
const VENV_PYTHON: &str = if cfg!(windows) { r".venv\Scripts\python" } else { ".venv/bin/python" };

/// Refuses a command that begins with `cd`, `source` or `NAME=value`, which need a shell.
pub(super) fn check_shell_syntax(command: &Command) -> Result<()> {
    let first = command.program();
    if first == "cd" {
        bail!(
            "no shell runs this command, so `cd` does not work; set `dir` in [[bots]], or write \
             `{IN_SHELL}` around the command"
        );
    }
    if ["source", ".", "export"].contains(&first) {
        bail!(
            "no shell runs this command, so `{first}` does not work; name a virtual environment's \
             own interpreter, as in `{VENV_PYTHON} bot.py`, and set variables with `env`"
        );
    }
    if first.split_once('=').is_some_and(|(name, _)| is_variable_name(name)) {
        let or = if cfg!(windows) { String::new() } else { format!(", or write `env {command}`") };
        bail!(
            "no shell runs this command, so `{first}` sets no variable; set `env` in [[bots]]{or}"
        );
    }
    Ok(())
}

/// Explains a word that a shell would have acted on, and that the bot gets as it is.
pub(super) fn shell_syntax_hint(command: &Command) -> Option<String> {
    // The code after `sh -c` is meant for a shell, and gets one.
    command
        .words()
        .iter()
        .take_while(|word| !["-c", "-lc", "-e", "/c", "/C"].contains(&word.as_str()))
        .find_map(|word| {
            let value = word.split_once('=').map_or(word.as_str(), |(_, value)| value);
            let has_variable = word
                .split('$')
                .skip(1)
                .any(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '{'));
            let advice = if value.starts_with("~/") || has_variable {
                "is not expanded; write the path or the value in full"
            } else if OPERATORS.contains(&word.as_str())
                || word.starts_with(['>', '<'])
                || word.starts_with("2>")
            {
                &format!("is passed on as a plain argument; write `{IN_SHELL}` around the command")
            } else {
                return None;
            };
            Some(format!("no shell runs this command, so `{word}` {advice}"))
        })
}

/// Says whether the argument `name=command` is more likely `VARIABLE=value program …` than a bot
/// with a name.
pub(super) fn sets_variable(name: &str, command: &Command, dir: &Path) -> bool {
    let is_program = |word: &str| process::locate(word, dir).is_ok();
    let is_value = ["true", "false", "yes"].contains(&command.program())
        || (command.builtin().is_none() && !is_program(command.program()));
    is_variable_name(name)
        && is_value
        && command.arguments().first().is_some_and(|word| {
            is_program(word) || word.split_once('=').is_some_and(|(name, _)| is_variable_name(name))
        })
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
