//! Runs a bot's `build` command, and makes the copy of its folder that some bots run from.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    Bot, Command, Origin,
    access::AccessRules,
    binaries,
    build_lock::BuildLock,
    code::BuildInputs,
    files::{self, CannotWrite},
    fingerprint, is_hosts_fault, support,
};
use crate::{file_system::RealPath, process, record::Limits, seed::Seed};

const BUILD_TIME: Duration = Duration::from_secs(300);

const BUILD_ATTEMPTS: usize = 3;

/// Compilers need more than the bots that they make.
pub(crate) const BUILD_MEMORY: u64 = 2 << 30;
const BUILD_SCRATCH: u64 = 2 << 30;

/// Builds a bot that the tournament lists, and returns it as it is to be run, which may be from a
/// copy under `builds`. A submission is returned as it is.
pub(super) fn build_listed(
    bot: &Bot,
    access: &AccessRules,
    builds: &Path,
) -> Result<(Bot, BuildLock)> {
    if bot.build.is_none() || bot.origin == Origin::Submitted {
        return Ok((bot.clone(), BuildLock::default()));
    }
    let folder = bot.own_folder().unwrap_or_else(|| bot.dir.clone());
    let hidden = access.hidden_from(bot);
    // The right to write in a folder cannot leave out the results or the other bots inside it.
    if !hidden.iter().any(|secret| secret.starts_with(&folder)) {
        let in_place = || until_settled(bot, access.private(), || build(bot, bot, &folder, access));
        return Ok((bot.clone(), BuildLock::build_once(bot, &folder, access.private(), in_place)?));
    }
    let copy = as_copy(bot, builds, &[bot.name.as_bytes()])?;
    let place = folder
        .strip_prefix(&bot.dir)
        .context("to build it in the sandbox, give it a `dir` of its own")?;
    until_settled(bot, access.private(), || {
        clear(&copy.dir)?;
        files::copy(&folder, &hidden, &copy.dir.join(place))?;
        // The programs that came along were made by some other build.
        for file in files::list(&copy.dir, &[])?.iter().filter(|it| binaries::is_compiled(it)) {
            binaries::mark_as_outdated(file)?;
        }
        build(bot, &copy, &copy.dir, access)
    })?;
    Ok((Bot { origin: Origin::OwnFolder, ..copy }, BuildLock::default()))
}

/// Looks for two of the `built` bots that have different builds and yet run the same program. Only
/// one of the builds has made it, even if the other found nothing to do, as `make` would. If they
/// differ in the other files that they name, their builds may be for those, so that is only a warning.
pub(super) fn check_own_programs<'a>(built: impl Iterator<Item = &'a Bot>) -> Result<()> {
    let mut by_program = BTreeMap::new();
    for bot in built.filter(|bot| bot.build.is_some() && bot.origin != Origin::Submitted) {
        let named = |bot: &Bot| bot.command.named_files(&bot.dir);
        let mut files = bot.script().into_iter().chain(named(bot));
        let program = files.find(|file| binaries::is_compiled(file));
        let Some(program) = program.and_then(|it| it.real_path().ok()) else { continue };
        let first = *by_program.entry(program.clone()).or_insert(bot);
        if (&first.build, &first.env) == (&bot.build, &bot.env) {
            continue;
        }
        let problem = format!(
            "the bots `{}` and `{}` both run {}, but their `build` or their `env` differs; let \
             each build write another file, or keep only one `build` if they are to share it",
            first.name,
            bot.name,
            program.display()
        );
        let is_class_path = bot.command.is_java() && first.command != bot.command;
        ensure!(named(first) != named(bot) || is_class_path, problem);
        tracing::warn!("{problem}");
    }
    Ok(())
}

/// Calls `build` again if one of the bot's source files changes meanwhile, since the log would name
/// other code than was built.
fn until_settled(bot: &Bot, private: &[PathBuf], build: impl Fn() -> Result<()>) -> Result<()> {
    for _ in 0..BUILD_ATTEMPTS {
        let inputs = BuildInputs::read_all(bot, private);
        build()?;
        if inputs.check_unchanged().is_ok() {
            return Ok(());
        }
    }
    tracing::warn!("the source files of {} change in every build, perhaps by the build", bot.name);
    Ok(())
}

/// Builds a submission in a copy, so that what was handed in stays as it is. A resume finds the
/// copy, and does not build it again.
pub(super) fn build_submission(
    bot: &Bot,
    fingerprint: &str,
    access: &AccessRules,
    builds: &Path,
) -> Result<Bot> {
    let mut copy = as_copy(bot, builds, &[bot.name.as_bytes(), fingerprint.as_bytes()])?;
    let built_mark = copy.dir.with_extension("built");
    if !built_mark.exists() {
        clear(&copy.dir)?;
        files::copy(&bot.dir, access.private(), &copy.dir)?;
        ensure!(
            fingerprint::of(&copy, &[])? == fingerprint,
            "its files changed while they were copied; run the same command again"
        );
        binaries::discard_stale(&copy)?;
        support::add_files(&copy, access.is_sandboxed())?;
        build_with_fallbacks(bot, &copy, access)?;
        File::create(&built_mark).map_err(|error| CannotWrite(built_mark, error))?;
    }
    support::connect(&mut copy)?;
    Ok(copy)
}

/// If all the builds fail, the author is told of the first, which is the usual one.
fn build_with_fallbacks(bot: &Bot, copy: &Bot, access: &AccessRules) -> Result<()> {
    let attempt = |command: Option<&Command>| {
        let copy = Bot { build: command.cloned(), ..copy.clone() };
        build(bot, &copy, &copy.dir, access).and_then(|()| binaries::prepare_products(&copy))
    };
    let Err(first_error) = attempt(copy.build.as_ref()) else { return Ok(()) };
    let untried = copy.fallback_builds.iter().filter(|&it| Some(it) != copy.build.as_ref());
    for command in untried.take_while(|_| !is_hosts_fault(&first_error)) {
        match attempt(Some(command)) {
            Err(error) if !is_hosts_fault(&error) => {}
            built => return built,
        }
    }
    Err(first_error)
}

/// Returns `bot` as it is run from a copy, in the folder that `key` names under `builds`.
fn as_copy(bot: &Bot, builds: &Path, key: &[&[u8]]) -> Result<Bot> {
    let made = fs::create_dir_all(builds).and_then(|()| builds.real_path());
    let builds = made.map_err(|error| CannotWrite(builds.to_owned(), error))?;
    Ok(Bot { dir: builds.join(Seed::from(0).derive("build", key).label()), ..bot.clone() })
}

fn clear(folder: &Path) -> Result<(), CannotWrite> {
    match process::remove_folder(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(CannotWrite(folder.to_owned(), error))
        }
        _ => Ok(()),
    }
}

/// Runs the build command of `ready`, if it has one. `ready` is `bot` or its copy, and the build
/// may write in `folder`.
fn build(bot: &Bot, ready: &Bot, folder: &Path, access: &AccessRules) -> Result<()> {
    if let Some(command) = &ready.build {
        if bot.origin != Origin::Submitted {
            tracing::info!("building {}", bot.name);
        }
        allow_to_run(command, ready, folder);
        let mut program = ready.program(command)?;
        let memory = bot.limits.memory.map(|memory| memory.max(BUILD_MEMORY));
        program.limits = Limits { memory, scratch: BUILD_SCRATCH, ..Limits::default() };
        let sandbox = access.sandbox(bot, ready, &program.path);
        program.sandbox = sandbox.map(|sandbox| sandbox.building_in(folder.to_owned()));

        let ended = process::run_to_end(&program, BUILD_TIME)?;
        if !ended.status.is_some_and(|status| status.success()) {
            process::check_room(program.sandbox.is_some().then_some(bot.limits.scratch))?;
            let too_long = || format!("took over {}", humantime::format_duration(BUILD_TIME));
            let exceeded = ended.exceeded_limit.map(|limit| limit.to_string());
            let failure = exceeded.or(ended.exit_description()).unwrap_or_else(too_long);
            bail!("the build failed: `{command}` {failure}\n{}", ended.debug.trim_end());
        }
    }
    allow_to_run(&ready.command, ready, folder);
    Ok(())
}

/// Sets the execute bit on a command's program, if that is in `folder`.
fn allow_to_run(command: &Command, bot: &Bot, folder: &Path) {
    let program = bot.working_dir().join(command.program()).real_path().unwrap_or_default();
    if process::is_path(command.program()) && program.starts_with(folder) {
        // If this fails, the program is refused with its cause when it is located.
        let _ = process::make_executable(&program);
    }
}
