//! Turns bots into programs that can be started: found, built, fingerprinted and confined.

mod access;
mod bot;
mod build;
mod build_lock;
mod command;
mod entry;
mod files;
pub(crate) mod fingerprint;

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};

pub(crate) use self::{
    bot::{Bot, Origin, check_name, default_name, free_name},
    command::Command,
    entry::{BotEntry, SetAside},
};
use crate::{
    process::{self, StartError},
    referee::{Player, PlayerKind},
    threads::{allowed_cores, in_parallel},
};
use access::AccessRules;

/// The bots of a tournament, ready to be started.
#[derive(Default)]
pub(crate) struct Roster {
    pub players: Vec<Player>,
    /// These are the same bots, as league.json stores them.
    pub entries: Vec<BotEntry>,
    pub set_aside: Vec<SetAside>,
}

impl Roster {
    /// Checks what can be checked before anything is built.
    pub fn check(bots: &[Bot], sandbox: bool) -> Result<()> {
        if sandbox {
            process::check_sandbox()
                .context("cannot confine the bots, and will not run them in the open")?;
        }
        for bot in bots {
            ensure!(
                bot.limits.memory.is_none() || process::MEASURES_MEMORY,
                "a `memory` limit needs Linux"
            );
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
            "bot `{name}` is to have {wanted} cores, and Palestra may use only {cores}"
        );
        Ok(cores / wanted)
    }

    /// Checks and prepares the bots of a command line, which have nothing to build.
    pub fn of_arguments(bots: &[Bot], sandbox: bool, private: &[PathBuf]) -> Result<Vec<Player>> {
        Self::check(bots, sandbox)?;
        Self::fitting_jobs(bots)?;
        Ok(Self::prepare(bots, sandbox, private, Path::new(""))?.players)
    }

    /// Builds the bots. A submission that fails is set aside, and any other bot that fails is an
    /// error. No sandboxed bot can read `private`. Bots that run from a copy have it in `builds`.
    pub fn prepare(
        bots: &[Bot],
        sandbox: bool,
        private: &[PathBuf],
        builds: &Path,
    ) -> Result<Self> {
        process::prepare().map_err(StartError::Host)?;
        let access = AccessRules::new(bots, private, sandbox);
        let mut roster = Self::default();
        let players = in_parallel(bots, |bot| prepare_player(bot, &access, builds));
        for (bot, player) in bots.iter().zip(players) {
            match player {
                Ok(player) => {
                    let (name, fingerprint) = (player.name.clone(), player.fingerprint.clone());
                    roster.entries.push(BotEntry {
                        name,
                        command: bot.command.clone(),
                        env: bot.env.clone(),
                        fingerprint,
                        limits: bot.limits,
                        submitted: bot.origin == Origin::Submitted,
                    });
                    roster.players.push(player);
                }
                Err(error) if bot.origin == Origin::Submitted && !is_hosts_fault(&error) => {
                    roster
                        .set_aside
                        .push(SetAside { name: bot.name.clone(), reason: format!("{error:#}") });
                }
                Err(error) => return Err(error.context(format!("bot `{}`", bot.name))),
            }
        }
        Ok(roster)
    }
}

fn is_hosts_fault(error: &Error) -> bool {
    error.is::<files::CannotWrite>() || matches!(error.downcast_ref(), Some(StartError::Host(_)))
}

fn prepare_player(bot: &Bot, access: &AccessRules, builds: &Path) -> Result<Player> {
    let name = bot.name.clone();
    if bot.command.is_person() {
        return Ok(Player {
            name,
            fingerprint: String::new(),
            source_hash: String::new(),
            kind: PlayerKind::Person,
        });
    }
    let ready = build::make_ready(bot, access, builds)?;
    let mut program = ready.program(&ready.command)?;
    program.sandbox = access.sandbox(bot, &ready, &program.path);
    let fingerprint = fingerprint::of(bot, access.private())?;
    Ok(Player { name, fingerprint, source_hash: String::new(), kind: PlayerKind::Program(program) })
}
