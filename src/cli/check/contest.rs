//! Prepares a student's hand-in for a check, by the steps that a contest takes with it.

use std::{io::Write, path::Path};

use anyhow::Result;

use super::{Subject, checker::CheckedGame};
use crate::{
    class::OwnEntry,
    cli::{class_list, output},
    process,
    record::Limits,
    roster::Roster,
    text::printable,
    threads::allowed_cores,
    tournament::{ContestTerms, Source, TournamentFile},
};

/// Returns the bot that is ready to play, or the reason why the contest would set it aside.
pub(super) fn prepare(hand_in: &Path, file: &Path) -> Result<Result<Subject, String>> {
    let terms = TournamentFile::new(Source::read(file)?)?.contest_terms()?;
    let ContestTerms { games, limits, mut environment, sandbox, restart } = terms;
    if let Some(folder) = environment.take_if(|folder| !folder.exists()) {
        tracing::warn!(
            "the class's environment {} is not here, so the check uses the libraries of this \
             computer, which the contest may lack",
            folder.display()
        );
    }
    let refusal = sandbox.then(process::check_sandbox).and_then(Result::err);
    if let Some(cause) = &refusal {
        tracing::warn!(
            "{cause}; so the check runs without it, and does not notice if the bot uses the \
             network or files outside its folder"
        );
    }
    let is_sandboxed = sandbox && refusal.is_none();
    let memory = limits.memory.filter(|_| process::MEASURES_MEMORY);
    if memory != limits.memory {
        tracing::warn!("the contest's limit on memory cannot be checked on this system");
    }
    // A student's laptop may have fewer cores than the contest gives.
    let cores = limits.cores.min(allowed_cores());
    let limits = Limits { memory, cores, ..limits };

    let OwnEntry { opened, folder } = OwnEntry::open(hand_in, limits, environment.as_deref())?;
    let (bots, file) = match opened {
        Ok(opened) => ([opened.bot], opened.file),
        Err(reason) => return Ok(Err(format!("{reason:#}"))),
    };
    for line in class_list::describe(&bots[0], Some(&file)) {
        writeln!(output::stdout(), "{}", printable(&line))?;
    }
    let (entries, loaded): (Vec<_>, Vec<_>) = games.into_iter().unzip();
    let builds = folder.path().join("builds");
    let mut roster = Roster::prepare(&bots, &loaded, is_sandboxed, &[], &builds)?;
    if let Some(entry) = roster.set_aside.pop() {
        return Ok(Err(entry.reason));
    }
    let games = entries.into_iter().zip(loaded).map(|(entry, loaded)| CheckedGame {
        loaded,
        opening_plies: entry.opening_plies,
        clock: entry.clock,
    });
    Ok(Ok(Subject {
        bot: roster.players.remove(0),
        games: games.collect(),
        cores,
        is_sandboxed,
        restart: restart || sandbox,
        _files: Some(folder),
    }))
}
