//! Sees to it that a bot plays what its source builds, and not a binary that came with it.
//!
//! Files are changed only in a copy: that of a submission, or the checkout of a git revision.

use std::{
    collections::HashSet,
    env::consts::EXE_SUFFIX,
    ffi::OsStr,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use zip::ZipArchive;

use super::{Bot, files};
use crate::{file_system::RealPath, process, text::listed};

/// A command names this program if only the build knows what its product is called.
pub(crate) const BUILT_PROGRAM: &str = "./built-program";

const COMPILED_SOURCES: [&str; 7] = ["c", "cpp", "cc", "cxx", "go", "rs", "java"];

/// A build makes files with these endings on its way to a program.
const PARTS: [&str; 9] = ["o", "obj", "a", "lib", "so", "dylib", "dll", "class", "jar"];

/// A script can load a library with one of these endings.
const LIBRARIES: [&str; 3] = ["so", "dylib", "dll"];

/// A program for Linux, Windows or macOS begins with one of these.
const PROGRAM_MARKS: [&[u8]; 4] = [b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

/// Deletes the programs, classes and jars that were built from the submission's source. The other
/// binaries are made older than any source, so that `make` builds them again if it can.
pub(super) fn discard_stale(copy: &Bot) -> Result<()> {
    let files = files::list(&copy.dir, &[])?;
    let sources = Vec::from_iter(files.iter().filter(|file| has_ending(file, &COMPILED_SOURCES)));
    if sources.is_empty() {
        return Ok(());
    }
    let java = HashSet::from_iter(
        sources.iter().filter(|it| has_ending(it, &["java"])).filter_map(|it| it.file_stem()),
    );
    let holds_own_class = |jar: &PathBuf| {
        let is_own = |name: &str| {
            sources.iter().any(|it| it.ends_with(Path::new(name).with_extension("java")))
        };
        let zip = File::open(jar).ok().and_then(|file| ZipArchive::new(file).ok());
        zip.is_some_and(|zip| {
            zip.file_names()
                .flatten()
                .any(|name| is_class_of(name.as_ref().as_ref(), &java) && is_own(&name))
        })
    };
    let script = copy.script().and_then(|script| fs::read(script).ok()).unwrap_or_default();
    let started = format!("{} {}", copy.command, String::from_utf8_lossy(&script));
    for file in &files {
        // The compiler's lists of headers name the folders of the author's computer.
        let lists_headers =
            has_ending(file, &["d"]) && files.binary_search(&file.with_extension("o")).is_ok();
        let is_loaded_unbuilt =
            copy.build.is_none() && has_ending(file, &LIBRARIES) && is_named_in(&started, file);
        if is_program(file)
            || is_loaded_unbuilt
            || is_class_of(file, &java)
            || (has_ending(file, &["jar"]) && holds_own_class(file))
        {
            ensure!(
                copy.build.is_some() || !is_named_in(&started, file),
                "it runs {}, which may be older than its source; add a bot.toml with the `build` \
                 that makes it",
                file.strip_prefix(&copy.dir)?.display()
            );
            fs::remove_file(file)?;
        } else if lists_headers || has_ending(file, &["gch", "pch"]) {
            fs::remove_file(file)?;
        } else if has_ending(file, &PARTS) {
            mark_as_outdated(file)?;
        }
    }
    Ok(())
}

/// Makes `file` older than any source, so that `make` builds it again if it can.
pub(super) fn mark_as_outdated(file: &Path) -> io::Result<()> {
    File::options().write(true).open(file)?.set_modified(files::long_ago())
}

/// Says whether `file` is a program, or a part of one that a compiler has made.
pub(super) fn is_compiled(file: &Path) -> bool {
    has_ending(file, &PARTS) || is_program(file)
}

/// Lets the programs that the build has made be run, which a sandboxed linker cannot do. If the
/// command names [`BUILT_PROGRAM`], the bot among them gets that name.
pub(super) fn prepare_products(copy: &Bot) -> Result<()> {
    let mut programs = files::list(&copy.dir, &[])?;
    programs.retain(|file| is_program(file));
    programs.iter().try_for_each(|program| process::make_executable(program))?;
    if copy.command.program() != BUILT_PROGRAM {
        return Ok(());
    }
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
            let folder = copy.working_dir().real_path()?;
            ensure!(folder.starts_with(&copy.dir), "the build has replaced its folder with a link");
            Ok(fs::rename(program, folder.join(format!("{BUILT_PROGRAM}{EXE_SUFFIX}")))?)
        }
        [] => bail!("`make` built no program; let the Makefile's first target build the bot"),
        _ => bail!(
            "`make` built more than one program that could be its bot: {}; name the bot's `bot`",
            listed(programs.iter().map(name))
        ),
    }
}

/// Says whether `file` is a class from one of the Java files with these `stems`.
fn is_class_of(file: &Path, stems: &HashSet<&OsStr>) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let outermost = stem.split('$').next().unwrap_or_default();
    has_ending(file, &["class"]) && stems.contains(OsStr::new(outermost))
}

/// Says whether a command or a script names this binary, to start it.
fn is_named_in(text: &str, binary: &Path) -> bool {
    let is_class = has_ending(binary, &["class"]);
    let name = if is_class { binary.file_stem() } else { binary.file_name() };
    let name = name.unwrap_or_default().to_string_lossy();
    let mut words = text.split(|c: char| c.is_whitespace() || "\"'`,;()[]".contains(c));
    match is_class {
        true => text.contains("java") && words.any(|word| word.rsplit('.').next() == Some(&name)),
        false => words.any(|word| {
            word.ends_with(&format!("/{name}")) || (name.contains('.') && word == name)
        }),
    }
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
