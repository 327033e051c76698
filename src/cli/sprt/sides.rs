//! The settings that NEW and OLD each have for themselves: a version, odds and parameters.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    cli::game_args::read_settings,
    file_system::RealPath,
    protocol::Params,
    record::Odds,
    roster::{Bot, Command, SnapshotRequest, SnapshotStore},
    tournament::Time,
};

/// One side's flags.
pub(super) struct Side<'a> {
    pub name: &'static str,
    dir: Option<&'a Path>,
    build: Option<&'a Command>,
    revision: Option<&'a str>,
    included: &'a [PathBuf],
    params: &'a [String],
    odds: Odds,
}

/// Defines the flags of one side, each of which begins with that side's name.
macro_rules! side_flags {
    ($flags:ident, $side:literal, $heading:literal) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = $heading)]
        pub(super) struct $flags {
            /// The folder that its command runs in [default: the current one]
            #[arg(id = concat!($side, "-dir"), long, value_name = "DIR")]
            dir: Option<PathBuf>,
            /// Take that folder from this git revision
            #[arg(id = concat!($side, "-rev"), long, value_name = "REV")]
            revision: Option<String>,
            /// The command that builds it, in place of --build
            #[arg(id = concat!($side, "-build"), long, value_name = "CMD")]
            build: Option<Command>,
            /// Also take this path from that folder as it is now, even if git ignores it
            #[arg(id = concat!($side, "-include"), long, value_name = "PATH")]
            included: Vec<PathBuf>,
            /// Give it a parameter, in `start` and for {NAME} in its command
            #[arg(id = concat!($side, "-param"), long, value_name = "NAME=VALUE")]
            params: Vec<String>,
            /// Its own time for each move
            #[arg(id = concat!($side, "-move-time"), long, value_name = "TIME")]
            move_time: Option<Time>,
            /// Its own bank
            #[arg(id = concat!($side, "-bank"), long, value_name = "TIME")]
            bank: Option<Time>,
            /// Its own increment
            #[arg(id = concat!($side, "-increment"), long, value_name = "TIME")]
            increment: Option<Time>,
        }

        impl $flags {
            /// `build` is the build command for a side that has none of its own.
            pub fn side<'a>(&'a self, build: Option<&'a Command>) -> Side<'a> {
                Side {
                    name: $side,
                    dir: self.dir.as_deref(),
                    build: self.build.as_ref().or(build),
                    revision: self.revision.as_deref(),
                    included: &self.included,
                    params: &self.params,
                    odds: Time::odds([self.move_time, self.bank, self.increment]),
                }
            }
        }
    };
}

side_flags!(NewFlags, "new", "For NEW alone");
side_flags!(OldFlags, "old", "For OLD alone");

impl Side<'_> {
    pub fn asks_for_a_version(&self) -> bool {
        self.dir.is_some()
            || self.build.is_some()
            || self.revision.is_some()
            || !self.included.is_empty()
    }

    /// Gives `bot` this side's settings. If `uses_versions`, it then runs from a snapshot, which has
    /// none of the `skipped` paths.
    pub fn apply(&self, bot: &mut Bot, uses_versions: bool, skipped: &[PathBuf]) -> Result<()> {
        let params = read_settings(self.params, &format!("--{}-param", self.name))?;
        bot.odds = self.odds;
        bot.set_params(Params(params.into_iter().collect()))?;
        let here = env::current_dir().context("cannot find the current folder")?;
        let lives_here =
            bot.script().is_none_or(|it| it.real_path().is_ok_and(|it| it.starts_with(&here)));
        if bot.command.builtin().is_some()
            || !(self.asks_for_a_version() || uses_versions && lives_here)
        {
            return Ok(());
        }
        let Self { dir, build, revision, included, .. } = *self;
        let (name, folder, command) = (&bot.name, dir.unwrap_or(&here), &bot.command);
        let request = SnapshotRequest { name, folder, command, build, revision, included, skipped };
        let store = SnapshotStore::in_folder(&here);
        let (id, command) = store.save(&request).with_context(|| format!("bot `{name}`"))?;
        bot.command = command;
        store.open(&id, bot)
    }
}
