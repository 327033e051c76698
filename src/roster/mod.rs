//! Turns bots into programs that can be started: found, built, fingerprinted and confined.

mod access;
mod binaries;
mod bot;
mod build;
mod build_lock;
mod code;
mod command;
mod entry;
mod environment;
mod files;
mod fingerprint;
mod game;
mod neighbours;
mod shell_syntax;
mod snapshots;
mod support;
mod watch;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Error, Result, anyhow, ensure};

pub(crate) use self::{
    binaries::BUILT_PROGRAM,
    bot::{Bot, Origin, check_name, default_name, free_name, split_name},
    build::BUILD_MEMORY,
    build_lock::BuildLock,
    code::Sources,
    command::Command,
    entry::{BotEntry, SetAside},
    environment::Environment,
    files::CannotWrite,
    game::{GameName, LoadedGame, RulesFiles, hash_data},
    snapshots::{SnapshotRequest, SnapshotStore},
    watch::{CodeWatch, FolderWatch},
};
use crate::{
    games::GameKind,
    process::{self, StartError},
    referee::{Player, PlayerKind},
    strategy::musketeers_table,
    threads::{Steps, allowed_cores, in_parallel},
};
use access::AccessRules;
use code::{BuildInputs, Code};
use shell_syntax::shell_syntax_hint;

/// The bots of a tournament, ready to be started.
#[derive(Default)]
pub(crate) struct Roster {
    pub players: Vec<Player>,
    /// These are the same bots, as league.json stores them.
    pub entries: Vec<BotEntry>,
    /// There is one for each of the same bots.
    pub watches: Vec<CodeWatch>,
    /// These watch what the listed bots were built or copied from.
    pub source_watches: Vec<CodeWatch>,
    pub set_aside: Vec<SetAside>,
    /// These must be kept for as long as the bots play.
    pub build_locks: Vec<BuildLock>,
}

impl Roster {
    /// Checks what can be checked before anything is built.
    pub fn check(bots: &[Bot], sandbox: bool) -> Result<()> {
        if sandbox {
            process::check_sandbox().map_err(|cause| {
                anyhow!(
                    "{cause}; to let the bots do all that you can on this computer, leave out \
                     --sandbox, and set `sandbox = false` if there is a tournament file"
                )
            })?;
        }
        for bot in bots {
            let can_limit = bot.limits.memory.is_none() || process::MEASURES_MEMORY;
            ensure!(can_limit, "a `memory` limit needs Linux or Windows");
            if bot.origin != Origin::Submitted && !bot.command.is_person() {
                let first = bot.program(bot.build.as_ref().unwrap_or(&bot.command));
                first.with_context(|| format!("bot `{}`", bot.name))?;
            }
        }
        Ok(())
    }

    /// Returns how many matches of these bots this machine can play at a time.
    pub fn fitting_jobs(bots: &[Bot]) -> Result<usize> {
        let cores = allowed_cores();
        let Some(bot) = bots.iter().max_by_key(|bot| bot.limits.cores) else { return Ok(cores) };
        let (name, wanted) = (&bot.name, bot.limits.cores);
        ensure!(
            wanted <= cores,
            "bot `{name}` is to have {wanted} cores, but may use only {cores}"
        );
        Ok(cores / wanted)
    }

    /// Checks and prepares the bots of a command line, which have nothing to build.
    pub fn of_arguments(
        bots: &[Bot],
        games: &[LoadedGame],
        sandbox: bool,
        private: &[PathBuf],
    ) -> Result<Vec<Player>> {
        Self::check(bots, sandbox)?;
        Self::fitting_jobs(bots)?;
        Ok(Self::prepare(bots, games, sandbox, private, Path::new(""))?.players)
    }

    /// Builds the bots. A submission that fails is set aside, and any other bot that fails is an
    /// error. No sandboxed bot can read `private` or the rules programs of `games`. Bots that run
    /// from a copy have it in `builds`.
    pub fn prepare(
        bots: &[Bot],
        games: &[LoadedGame],
        sandbox: bool,
        private: &[PathBuf],
        builds: &Path,
    ) -> Result<Self> {
        process::prepare().map_err(StartError::Machine)?;
        for bot in bots {
            for hint in [&bot.command].into_iter().chain(&bot.build).filter_map(shell_syntax_hint) {
                tracing::warn!("bot `{}`: {hint}", bot.name);
            }
        }
        let bots = &with_solutions(bots, games)?;
        let access = AccessRules::new(bots, games, private, sandbox);
        // All the listed bots are built before any bot's code is read, since they may share a folder.
        let built = in_parallel(bots, |bot| {
            let inputs = BuildInputs::read(bot);
            let built = build::build_listed(bot, &access, builds);
            let built = built.and_then(|built| inputs.check_unchanged().map(|()| built));
            let (built, lock) = built.with_context(|| format!("bot `{}`", bot.name))?;
            Ok(((bot.clone(), built), lock))
        });
        let (built, build_locks): (Vec<_>, Vec<_>) = built.into_iter().collect::<Result<_>>()?;
        build::check_own_programs(built.iter().map(|(_, built)| built))?;
        for (bot, lock) in bots.iter().zip(&build_locks) {
            lock.check_products().with_context(|| format!("bot `{}`", bot.name))?;
        }
        let in_use = files_in_use(bots, access.private());
        let submissions = bots.iter().filter(|bot| bot.origin == Origin::Submitted).count();
        let progress = Steps::new("built", submissions, "entries");
        let prepared = in_parallel(&built, |(bot, built)| {
            let read_code = |bot: &Bot| Code::read(bot, &in_use, access.private());
            let code = read_code(bot)?;
            let ready = match bot.origin {
                Origin::Submitted => {
                    let built = build::build_submission(bot, &code.fingerprint, &access, builds);
                    progress.advance();
                    built?
                }
                _ => built.clone(),
            };
            let watch = watch(bot, &ready, &code, read_code)?;
            Ok((ready, code, watch))
        });

        let mut roster = Self { build_locks, ..Self::default() };
        for (bot, prepared) in bots.iter().zip(prepared) {
            let added = prepared
                .and_then(|(ready, code, watch)| roster.add(bot, &ready, code, watch, &access));
            match added {
                Err(error) if bot.origin == Origin::Submitted && !is_hosts_fault(&error) => {
                    let (name, reason) = (bot.name.clone(), format!("{error:#}"));
                    roster.set_aside.push(SetAside { name, reason });
                }
                added => added.with_context(|| format!("bot `{}`", bot.name))?,
            }
        }
        Ok(roster)
    }

    /// Returns the fingerprint and the sources of each bot, without building any.
    pub fn read_code(bots: &[Bot], private: &[PathBuf]) -> Result<Vec<(String, Sources)>> {
        let access = AccessRules::new(bots, &[], private, false);
        let in_use = files_in_use(bots, access.private());
        let read = |bot: &Bot| {
            let code = Code::read(bot, &in_use, access.private())?;
            Ok((code.fingerprint.clone(), code.sources(&bot.dir)))
        };
        bots.iter().map(read).collect()
    }

    /// Adds `bot`, which is to be run as `ready`: the same bot, or its copy.
    fn add(
        &mut self,
        bot: &Bot,
        ready: &Bot,
        code: Code,
        watch: CodeWatch,
        access: &AccessRules,
    ) -> Result<()> {
        let (name, sources) = (bot.name.clone(), code.sources(&bot.dir));
        if bot.origin != Origin::Submitted {
            let files = code.files().cloned().collect();
            self.source_watches.push(CodeWatch::new(files, Vec::new(), &code.links));
        }
        let (kind, fingerprint) = if bot.command.is_person() {
            (PlayerKind::Person, String::new())
        } else {
            let mut program = ready.program(&ready.command)?;
            program.sandbox = access.sandbox(bot, ready, &program.path);
            (PlayerKind::Program(program), code.fingerprint)
        };
        let source_hash = sources.hash.clone();
        self.entries.push(BotEntry {
            name: name.clone(),
            command: bot.command.clone(),
            env: bot.env.clone(),
            fingerprint: fingerprint.clone(),
            sources: bot.command.builtin().is_none().then_some(sources),
            limits: bot.limits,
            submitted: bot.origin == Origin::Submitted,
            odds: bot.odds,
            params: bot.params.clone(),
            original_name: bot.original_name.clone(),
            snapshot: bot.snapshot.clone(),
            joined: None,
            version: None,
            extra_deals: 0,
        });
        let (odds, params) = (bot.odds, bot.params.clone());
        self.watches.push(watch);
        self.players.push(Player { name, fingerprint, source_hash, odds, params, kind });
        Ok(())
    }
}

/// Solves Three Musketeers if a bot will need that, so that it is on no clock, and lets such a bot
/// read the solution in the sandbox.
fn with_solutions(bots: &[Bot], games: &[LoadedGame]) -> Result<Vec<Bot>> {
    let mut bots = bots.to_vec();
    let is_musketeers = |game: &LoadedGame| game.setup.rules.engine() == Some(GameKind::Musketeers);
    if games.iter().any(is_musketeers) && bots.iter().any(|bot| bot.command.is_perfect_player()) {
        let table = musketeers_table::prepare()?;
        let players = bots.iter_mut().filter(|bot| bot.command.is_perfect_player());
        players.for_each(|bot| bot.read.push(table.clone()));
    }
    Ok(bots)
}

/// Watches the files that `ready` runs from. The original of a copy and the sources of a program
/// that is built are not among them, because changing those does not change what plays.
fn watch(
    bot: &Bot,
    ready: &Bot,
    code: &Code,
    read_code: impl Fn(&Bot) -> Result<Code>,
) -> Result<CodeWatch> {
    let script = ready.script().filter(|script| script.is_file());
    let unhashed = script.into_iter().chain([ready.program(&ready.command)?.path]).collect();
    if ready.dir != bot.dir {
        return Ok(CodeWatch::new(Vec::new(), unhashed, &[]));
    }
    let built =
        bot.build.as_ref().map(|_| read_code(&Bot { build: None, ..bot.clone() })).transpose()?;
    let code = built.as_ref().unwrap_or(code);
    Ok(CodeWatch::new(code.files().cloned().collect(), unhashed, &code.links))
}

/// Returns the files that any of the listed bots names or imports, without links.
fn files_in_use(bots: &[Bot], private: &[PathBuf]) -> BTreeSet<PathBuf> {
    let listed = bots.iter().filter(|bot| bot.origin != Origin::Submitted);
    listed.flat_map(|bot| bot.files_in_use(private)).collect()
}

fn is_hosts_fault(error: &Error) -> bool {
    error.is::<CannotWrite>() || matches!(error.downcast_ref(), Some(StartError::Machine(_)))
}
