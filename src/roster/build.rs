//! A bot's `build` command, and the copy of its folder that some bots run from.

use std::{
    fs::{self, File},
    io,
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, bail};

use super::{
    claim::build_once,
    files::{self, CannotWrite},
    fingerprint,
    grants::{Grants, own_folder},
    program,
};
use crate::{
    process,
    record::Limits,
    roster::bot::{Bot, Origin},
    seed::Seed,
};

const BUILD_TIME: Duration = Duration::from_secs(300);

/// Compilers need more than the bots that they make.
const BUILD_MEMORY: u64 = 2 << 30;
const BUILD_SCRATCH: u64 = 2 << 30;

/// The bot as it is to be run: built, and in a copy under `builds` if it needs one.
pub(super) fn make_ready(bot: &Bot, grants: &Grants, builds: &Path) -> Result<Bot> {
    if bot.origin == Origin::Submitted {
        return copy_submission(bot, grants, builds);
    }
    let Some(words) = &bot.build else { return Ok(bot.clone()) };
    let folder = own_folder(bot).unwrap_or_else(|| bot.dir.clone());
    let hidden = grants.hidden_from(bot);
    // The right to write in a folder cannot leave out the results or the other bots inside it.
    if !hidden.iter().any(|secret| secret.starts_with(&folder)) {
        build_once(bot, words, &folder, || build(bot, bot, &folder, grants))?;
        return Ok(bot.clone());
    }
    let copy = Bot { dir: workplace(builds, &[bot.name.as_bytes()])?, ..bot.clone() };
    let place = folder
        .strip_prefix(&bot.dir)
        .context("to build it in the sandbox, give it a `dir` of its own")?;
    clear(&copy.dir)?;
    files::copy(&folder, &hidden, &copy.dir.join(place))?;
    build(bot, &copy, &copy.dir, grants)?;
    Ok(Bot { origin: Origin::OwnFolder, ..copy })
}

/// What was handed in stays as it is, and a resume does not compile it again.
fn copy_submission(bot: &Bot, grants: &Grants, builds: &Path) -> Result<Bot> {
    let fingerprint = fingerprint::of(bot, grants.private())?;
    let copy = Bot {
        dir: workplace(builds, &[bot.name.as_bytes(), fingerprint.as_bytes()])?,
        ..bot.clone()
    };
    let done = copy.dir.with_extension("built");
    if !done.exists() {
        clear(&copy.dir)?;
        files::copy(&bot.dir, &[], &copy.dir)?;
        build(bot, &copy, &copy.dir, grants)?;
        File::create(&done).map_err(|error| CannotWrite(done, error))?;
    }
    Ok(copy)
}

fn workplace(builds: &Path, key: &[&[u8]]) -> Result<std::path::PathBuf> {
    let made = fs::create_dir_all(builds).and_then(|()| builds.canonicalize());
    let builds = made.map_err(|error| CannotWrite(builds.to_owned(), error))?;
    Ok(builds.join(Seed::from(0).derive("build", key).label()))
}

fn clear(folder: &Path) -> Result<(), CannotWrite> {
    match process::remove_folder(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(CannotWrite(folder.to_owned(), error))
        }
        _ => Ok(()),
    }
}

/// Runs the build, if any, of `ready`, which is `bot` or its copy, with `folder` to write in.
fn build(bot: &Bot, ready: &Bot, folder: &Path, grants: &Grants) -> Result<()> {
    if let Some(words) = &ready.build {
        tracing::info!("building {}", bot.name);
        // Two bots in one folder, or two runs, must not write the same files at once.
        let _turn = File::open(folder).inspect(|folder| drop(folder.lock()));
        allow_to_run(words, ready, folder);
        let mut program = program(words, ready)?;
        program.limits = Limits {
            memory: bot.limits.memory.map(|memory| memory.max(BUILD_MEMORY)),
            scratch: BUILD_SCRATCH,
            ..Limits::default()
        };
        let sandbox = grants.sandbox(bot, ready, &program.path);
        program.sandbox = sandbox.map(|sandbox| sandbox.building_in(folder.to_owned()));

        let ended = process::run_to_end(&program, BUILD_TIME)?;
        if !ended.status.is_some_and(|status| status.success()) {
            process::check_room(program.sandbox.is_some().then_some(bot.limits.scratch))?;
            let too_long = || format!("took over {}", humantime::format_duration(BUILD_TIME));
            let manner = ended
                .exceeded_limit
                .map(|exceeded_limit| exceeded_limit.to_string())
                .or(ended.exit_description())
                .unwrap_or_else(too_long);
            bail!(
                "the build failed: `{}` {manner}\n{}",
                shell_words::join(words),
                ended.debug.trim_end()
            );
        }
    }
    allow_to_run(&ready.command, ready, folder);
    Ok(())
}

/// Sets the execute bit on a command's program, if that is in `folder`.
fn allow_to_run(words: &[String], bot: &Bot, folder: &Path) {
    let program = bot.dir.join(&words[0]).canonicalize();
    if let Some(program) =
        program.ok().filter(|path| words[0].contains('/') && path.starts_with(folder))
    {
        // If this fails, the program is refused with its cause when it is located.
        let _ = process::make_executable(&program);
    }
}
