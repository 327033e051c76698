//! `palestra completions` prints a script that completes the commands in a shell.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit, output};

const EXAMPLES: &str = "\
Examples:
  palestra completions bash > ~/.local/share/bash-completion/completions/palestra
  palestra completions zsh > ~/.zfunc/_palestra    # a folder in $fpath
  palestra completions fish > ~/.config/fish/completions/palestra.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shell to complete in
    shell: Shell,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        // The generator would offer hidden commands too.
        let all = Cli::command();
        let mut shown = clap::Command::new("palestra")
            .version(env!("CARGO_PKG_VERSION"))
            .args(all.get_arguments().cloned())
            .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()).cloned());
        // It panics when a write fails, so it does not get stdout.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut shown, "palestra", &mut script);
        output::stdout().write_all(&script)?;
        Ok(Exit::Done)
    }
}
