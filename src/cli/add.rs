//! `palestra add` saves the bot in the current folder as a version, and adds it to a tournament.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Exit, match_args::check_builtins};
use crate::{
    record::{Limits, create_parent},
    roster::{Bot, Command, GameName, SnapshotRequest, SnapshotStore},
    tournament::{Source, TournamentFile, edit::new_ladder},
};

const EXAMPLES: &str = "\
Run it in the bot's folder. The snapshot goes to palestra-versions/ beside the tournament file, and
leaves out caches, results, virtual environments and what git ignores.

Examples:
  palestra add ../ladder.toml v1 \"python3 bot.py\" --game bloc
  palestra add ../ladder.toml v2 ./bot --build make
  palestra add ../ladder.toml last-week ./bot --build make --rev \"main@{1 week ago}\"";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A tournament file
    file: PathBuf,
    /// The version's name in the tables
    name: String,
    /// The command that starts the bot, in quotes
    bot: Command,
    /// Build the snapshot with this command, once
    #[arg(long, value_name = "CMD")]
    build: Option<Command>,
    /// Take the folder from this git revision
    #[arg(long = "rev", value_name = "REV")]
    revision: Option<String>,
    /// Also take this file or folder as it is now, even if git ignores it
    #[arg(long = "include", value_name = "PATH")]
    included: Vec<PathBuf>,
    /// If the file does not exist yet, begin it as a ladder in this game
    #[arg(long)]
    game: Option<GameName>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let Self { file, name, bot, included, .. } = &self;
        let (listed, is_new) = (self.read()?, !file.exists());
        // Adding a name again is allowed if that restores its snapshot.
        let snapshots = listed.snapshots();
        if snapshots.iter().all(|(other, _)| other != name) {
            listed.check_free(name)?;
        }
        if self.game.is_some() && !is_new {
            tracing::warn!("{} exists, so --game changes nothing", file.display());
        }
        let here = Path::new(".");
        check_builtins(
            &[Bot::new(name.clone(), bot.clone(), here.into(), Limits::default())],
            &[],
        )?;
        create_parent(file)?;
        let (mut snapshot, mut command) = (None, bot.clone());
        let (build, revision) = (self.build.as_ref(), self.revision.as_deref());
        if bot.builtin().is_none() {
            let skipped = std::slice::from_ref(file);
            let request = SnapshotRequest {
                name,
                folder: here,
                command: bot,
                build,
                revision,
                included,
                skipped,
            };
            let (id, relocated) =
                SnapshotStore::in_folder(file.parent().unwrap_or(here)).save(&request)?;
            (snapshot, command) = (Some(id), relocated);
        } else {
            ensure!(
                build.is_none() && revision.is_none() && included.is_empty(),
                "a built-in bot has no files to build or to include"
            );
        }
        let equal =
            Vec::from_iter(snapshots.iter().filter(|(_, id)| Some(id) == snapshot.as_ref()));
        if equal.iter().any(|(other, _)| other == name) {
            ensure!(
                listed.has_command(name, &command),
                "{name} is in {} with the same files and another command; pick another name",
                file.display()
            );
            tracing::info!("{name} is in {} already, and its snapshot is whole", file.display());
            return Ok(Exit::Done);
        }
        // The file is read again, since a build may have taken minutes.
        self.read()?.add_bot(name, &command, snapshot.as_deref())?;
        if let Some((other, _)) = equal.first() {
            tracing::warn!(
                "{name} has the same files and build command as {other}, and shares its snapshot"
            );
        }
        tracing::info!("added {name} to {0}; `palestra run {0}` plays it", file.display());
        Ok(Exit::Done)
    }

    fn read(&self) -> Result<TournamentFile<'_>> {
        let path = self.file.as_path();
        if path.exists() {
            return TournamentFile::new(Source::read(path)?);
        }
        let advice = || format!("{} does not exist; add --game GAME to begin it", path.display());
        let text = new_ladder(&self.game.as_ref().with_context(advice)?.to_string());
        TournamentFile::new(Source { path, text })
    }
}
