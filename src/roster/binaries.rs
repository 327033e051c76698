//! Sees to it that a submission plays what its source builds, and not a binary that came with it.
//!
//! All of this happens in the submission's copy.

use std::{
    collections::BTreeSet,
    env::consts::EXE_SUFFIX,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Result, bail, ensure};

use super::{Bot, files};
use crate::{process, text::listed};

/// A command names this program if only the build knows what its product is called.
pub(crate) const BUILT_PROGRAM: &str = "./built-program";

const COMPILED_SOURCES: [&str; 7] = ["c", "cpp", "cc", "cxx", "go", "rs", "java"];

/// A build makes files with these endings on its way to a program.
const PARTS: [&str; 9] = ["o", "obj", "a", "lib", "so", "dylib", "dll", "class", "jar"];

/// A program for Linux, Windows or macOS begins with one of these.
const PROGRAM_MARKS: [&[u8]; 4] = [b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

/// Deletes the program that came with the source, and makes the other binaries older than any
/// source, so that `make` builds them again. A library that has no source stays usable.
pub(super) fn discard_stale(copy: &Bot) -> Result<()> {
    let files = files::list(&copy.dir, &[])?;
    if !files.iter().any(|file| has_ending(file, &COMPILED_SOURCES)) {
        return Ok(());
    }
    let (run, finds_product) = (binaries_run_by(copy), copy.command.program() == BUILT_PROGRAM);
    for file in &files {
        // The compiler's lists of headers name the folders of the author's computer.
        let lists_headers = has_ending(file, &["d"]) && files.contains(&file.with_extension("o"));
        if run.contains(file) || lists_headers || (finds_product && is_program(file)) {
            ensure!(
                copy.build.is_some() || lists_headers,
                "its bot.toml runs {}, which may be older than its source; add the `build` that \
                 makes it, or leave bot.toml out",
                file.strip_prefix(&copy.dir)?.display()
            );
            fs::remove_file(file)?;
        } else if has_ending(file, &PARTS) || is_program(file) {
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 29);
            File::options().write(true).open(file)?.set_modified(long_ago)?;
        }
    }
    Ok(())
}

/// Gives the program that the build has made the name [`BUILT_PROGRAM`], if the command names that.
pub(super) fn name_product(copy: &Bot) -> Result<()> {
    if copy.command.program() != BUILT_PROGRAM {
        return Ok(());
    }
    let mut programs = files::list(&copy.dir, &[])?;
    programs.retain(|file| is_program(file));
    let name = |file: &PathBuf| file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let signs: [&dyn Fn(&PathBuf) -> bool; 3] = [
        &|file| ["bot", "main"].contains(&&*name(file).to_lowercase()),
        &|file| !name(file).to_lowercase().contains("test"),
        &|file| fs::read(file).is_ok_and(|bytes| bytes.windows(6).any(|it| it == b"ready\"")),
    ];
    for sign in signs {
        if programs.len() > 1 && programs.iter().any(sign) {
            programs.retain(sign);
        }
    }
    match &programs[..] {
        [program] => {
            let named = copy.working_dir().join(format!("{BUILT_PROGRAM}{EXE_SUFFIX}"));
            fs::rename(program, &named)?;
            Ok(process::make_executable(&named)?)
        }
        [] => bail!("`make` built no program; let the Makefile's first target build the bot"),
        _ => bail!(
            "`make` built more than one program that could be its bot: {}; name the bot's `bot`",
            listed(programs.iter().map(name))
        ),
    }
}

/// Returns the program, the jar or the class that the bot's command starts.
fn binaries_run_by(bot: &Bot) -> BTreeSet<PathBuf> {
    let words = bot.command.words();
    let is_started = |file: &PathBuf| {
        let follows_flag = |pair: &[String]| {
            pair[0] == "-jar" && file.ends_with(Path::new(&pair[1]).file_name().unwrap_or_default())
        };
        has_ending(file, &["class"]) || words.windows(2).any(follows_flag) || is_program(file)
    };
    let named = bot.command.named_files(&bot.working_dir()).into_iter().filter(is_started);
    named.map(|file| file.components().collect()).collect()
}

fn is_program(file: &Path) -> bool {
    let read = || {
        let mut start = Vec::new();
        File::open(file)?.take(64).read_to_end(&mut start)?;
        io::Result::Ok(start)
    };
    let is_marked = |start: Vec<u8>| {
        start.contains(&0) && PROGRAM_MARKS.iter().any(|mark| start.starts_with(mark))
    };
    let is_library = file.file_name().is_some_and(|name| name.to_string_lossy().contains(".so."));
    !has_ending(file, &PARTS) && !is_library && read().is_ok_and(is_marked)
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|own| endings.iter().any(|it| own.eq_ignore_ascii_case(it)))
}
