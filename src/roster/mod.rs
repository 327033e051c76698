//! Turns bots into programs that can be started: found, built, fingerprinted and confined.

mod bot;
mod build;
mod claim;
mod entry;
mod files;
pub(crate) mod fingerprint;
mod grants;

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Error, Result, ensure};

pub(crate) use self::{
    bot::{BUILTIN, Bot, Origin, check_name, default_name, free_name, split_words},
    entry::{BotEntry, SetAside},
};
use crate::{
    process::{self, Program, StartError},
    referee::{Player, PlayerKind},
    threads::{allowed_cores, in_parallel},
};
use grants::Grants;

#[derive(Default)]
pub(crate) struct Roster {
    pub players: Vec<Player>,
    /// The same bots, as the manifest keeps them.
    pub entries: Vec<BotEntry>,
    pub set_aside: Vec<SetAside>,
}

impl Roster {
    /// What can be checked before anything is built.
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
            if bot.origin != Origin::Submitted && !bot.is_person() {
                let first =
                    bot.build.as_ref().map_or_else(|| command(bot), |build| program(build, bot));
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

    /// For the bots of a command line, which have nothing to build.
    pub fn of_arguments(bots: &[Bot], sandbox: bool, private: &[PathBuf]) -> Result<Vec<Player>> {
        Self::check(bots, sandbox)?;
        Self::fitting_jobs(bots)?;
        Ok(Self::prepare(bots, sandbox, private, Path::new(""))?.players)
    }

    /// A submission that fails is set aside; any other bot that fails is an error. No sandboxed bot
    /// can read `private`, and `builds` is for the bots that run from a copy.
    pub fn prepare(
        bots: &[Bot],
        sandbox: bool,
        private: &[PathBuf],
        builds: &Path,
    ) -> Result<Self> {
        process::prepare().map_err(StartError::Host)?;
        let grants = Grants::new(bots, private, sandbox);
        let mut roster = Self::default();
        let players = in_parallel(bots, |bot| enter(bot, &grants, builds));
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

fn enter(bot: &Bot, grants: &Grants, builds: &Path) -> Result<Player> {
    let name = bot.name.clone();
    if bot.is_person() {
        return Ok(Player {
            name,
            fingerprint: String::new(),
            source_hash: String::new(),
            kind: PlayerKind::Person,
        });
    }
    let ready = build::make_ready(bot, grants, builds)?;
    let mut program = command(&ready)?;
    // A JVM sizes its heap by the machine, and lets garbage fill it. The bot's own -Xmx still wins.
    if let Some(memory) = bot.limits.memory.filter(|_| program.path.ends_with("java")) {
        program.arguments.insert(0, format!("-Xmx{}k", memory / 2 / 1024));
    }
    program.sandbox = grants.sandbox(bot, &ready, &program.path);
    let fingerprint = fingerprint::of(bot, grants.private())?;
    Ok(Player { name, fingerprint, source_hash: String::new(), kind: PlayerKind::Program(program) })
}

fn command(bot: &Bot) -> Result<Program> {
    let Some(arguments) = bot.builtin() else { return program(&bot.command, bot) };
    let path = env::current_exe().context("cannot find Palestra's own program")?;
    let arguments = ["bot".to_owned()].into_iter().chain(arguments).collect();
    Ok(Program {
        path,
        arguments,
        dir: "/".into(),
        env: bot.env.clone(),
        limits: bot.limits,
        sandbox: None,
    })
}

fn program(words: &[String], bot: &Bot) -> Result<Program> {
    let (dir, arguments) = (bot.dir.clone(), words[1..].to_vec());
    let path = process::locate(&words[0], &dir)?;
    if process::is_installed(&path) {
        process::check_script(&arguments, &dir)?;
    }
    ensure!(
        dir.to_str().and(path.to_str()).is_some(),
        "the path {} is not UTF-8; rename it",
        dir.display()
    );
    Ok(Program { path, arguments, dir, env: bot.env.clone(), limits: bot.limits, sandbox: None })
}
