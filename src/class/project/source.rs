//! Reads a source file just well enough to tell whether it is a program, and what it refers to.

use std::{
    collections::HashSet,
    io::Read,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Context, Result};

use crate::input;

/// This much of a source file is read.
const SEARCHED_BYTES: u64 = 1 << 20;

pub(super) const HEADER_ENDINGS: [&str; 4] = ["h", "hpp", "hh", "hxx"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Python,
    JavaScript,
    Java,
    C,
    CPlusPlus,
    Go,
    Rust,
    Shell,
}

impl Language {
    fn of(file: &Path) -> Option<Self> {
        Some(match &*ending(file) {
            "py" => Self::Python,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "java" => Self::Java,
            "c" => Self::C,
            "cpp" | "cc" | "cxx" => Self::CPlusPlus,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "sh" => Self::Shell,
            _ => return None,
        })
    }

    pub fn is_compiled(self) -> bool {
        !matches!(self, Self::Python | Self::JavaScript | Self::Shell)
    }
}

pub(in crate::class) struct Source {
    pub path: PathBuf,
    pub(super) language: Language,
    /// This is the file's beginning. It is empty for a link, which is not followed.
    pub text: String,
    /// It does something when it is started, and is not only a part of a program.
    pub(super) is_program: bool,
    /// It seems to answer `start`, which every bot must: by itself, or through a module that it names.
    pub(super) speaks: bool,
    /// These are the words that may name other files. In Python and JavaScript only imports count.
    words: OnceLock<HashSet<String>>,
}

impl Source {
    /// `speaks` is only about the file itself, until the project has looked at all its files.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let language = Language::of(path).context("its language is not known")?;
        let text = read_beginning(path)?;
        let (is_program, speaks) = (is_program(language, &text), answers_start(&text));
        Ok(Self {
            path: path.to_owned(),
            language,
            text,
            is_program,
            speaks,
            words: OnceLock::new(),
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(super) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub(super) fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Returns the name by which other files refer to it.
    pub(super) fn module_name(&self) -> String {
        let is_whole_folder = ["__init__", "index", "mod"].contains(&&*self.stem());
        let folder = self.folder().file_name().filter(|_| is_whole_folder);
        folder.map_or_else(|| self.stem(), |name| name.to_string_lossy().into())
    }

    /// Says whether it imports, includes or starts `other`.
    pub(super) fn uses(&self, other: &Self) -> bool {
        self.path != other.path && self.words().contains(&other.module_name())
    }

    pub(super) fn words(&self) -> &HashSet<String> {
        self.words.get_or_init(|| {
            let is_reference = |line: &&str| match self.language {
                Language::Python => line.contains("import ") || line.contains(".py"),
                Language::JavaScript => {
                    ["require(", "import", "from "].iter().any(|it| line.contains(it))
                }
                _ => true,
            };
            let lines = self.text.lines().filter(is_reference);
            let words = lines
                .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
            words.map(String::from).collect()
        })
    }

    /// Returns the texts that stand between quotes. Some of them are the paths of files.
    pub(super) fn quoted(&self) -> impl Iterator<Item = &str> {
        let between =
            |quote| self.text.lines().flat_map(move |it| it.split(quote).skip(1).step_by(2));
        ['"', '\'', '`'].into_iter().flat_map(between)
    }

    /// Returns the first parts of the modules that a Python file imports.
    pub(super) fn python_imports(&self) -> impl Iterator<Item = &str> {
        let lines = self.text.lines().filter(|_| self.language == Language::Python).map(str::trim);
        let modules =
            lines.filter_map(|line| line.strip_prefix("from ").or(line.strip_prefix("import ")));
        modules.filter_map(|module| module.trim_start().split(['.', ' ', ',']).next())
    }

    /// Says whether this Python file cannot start unless it is part of a package. An indented
    /// import may have a fallback.
    pub(super) fn needs_python_package(&self) -> bool {
        self.language == Language::Python
            && self.text.lines().any(|line| line.starts_with("from ."))
    }

    /// Returns the package of a Java file, which an IDE adds without asking.
    pub(super) fn java_package(&self) -> Option<&str> {
        let mut lines = self.text.lines();
        lines.find_map(|line| Some(line.trim().strip_prefix("package ")?.split_once(';')?.0.trim()))
    }

    pub(super) fn is_test(&self) -> bool {
        let name = self.name();
        name.starts_with("test") || name.contains("_test") || name.contains("Test")
    }
}

/// Says whether `file` is source in a language that needs no `bot.toml`.
pub(in crate::class) fn is_source(file: &Path) -> bool {
    Language::of(file).is_some()
}

/// Says whether `file` is source or a header.
pub(in crate::class) fn is_program_text(file: &Path) -> bool {
    is_source(file) || HEADER_ENDINGS.contains(&&*ending(file))
}

/// Returns a file's extension in lower case.
pub(super) fn ending(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Bytes that are not text are left for the compiler to refuse.
pub(super) fn read_beginning(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    if !file.is_symlink() {
        input::open(file)
            .and_then(|source| source.take(SEARCHED_BYTES).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {}", file.display()))?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Returns the names that a C or C++ file includes.
pub(super) fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let rest = line.trim().strip_prefix('#')?.trim().strip_prefix("include")?.trim();
        rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()
    })
}

fn is_program(language: Language, text: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    match language {
        Language::Python => outside_definitions(text).any(is_python_statement),
        Language::JavaScript => has(&["stdin", "require.main"]) || !has(&["exports", "export "]),
        Language::Shell => true,
        _ => text.lines().any(defines_main),
    }
}

fn answers_start(text: &str) -> bool {
    let signs = ["ready\"", "ready'", "ready\\\"", "ready:", "ready=True"];
    let has_sign = |sign: &&str| {
        text.match_indices(*sign).any(|(at, _)| !text[..at].ends_with(char::is_alphabetic))
    };
    signs.iter().any(has_sign) || (text.contains("palestra") && text.contains("serve("))
}

/// Returns the lines at the top level of a Python file, and those in its `try`, `with` and `if`.
fn outside_definitions(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_block = false;
    text.lines().filter_map(move |line| {
        if line.starts_with(char::is_whitespace) || line.is_empty() {
            return is_in_block.then(|| line.trim_start());
        }
        is_in_block = ["try:", "with ", "if ", "else:"].iter().any(|start| line.starts_with(start));
        Some(line.strip_prefix("try:").unwrap_or(line).trim_start())
    })
}

/// A comment that mentions `main` does not count.
fn defines_main(line: &str) -> bool {
    let code = line.split(['/', '*']).next().unwrap_or_default();
    ["main(", "main ("]
        .iter()
        .any(|main| code.starts_with(main) || code.contains(&format!(" {main}")))
}

/// Says whether a line at the top level of a Python file runs something: a loop, a call such as
/// `main()`, or the test of `__name__`.
fn is_python_statement(line: &str) -> bool {
    let callee = line.split_once('(').map_or("", |(callee, _)| callee);
    let is_name =
        !callee.is_empty() && callee.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    let is_set_up =
        ["sys.path", "sys.set", "random.", "logging."].iter().any(|it| callee.starts_with(it));
    let starts_block =
        ["if __name__", "for ", "while "].iter().any(|start| line.starts_with(start));
    starts_block || (is_name && !is_set_up)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn an_include_reads_back(name in "[a-z./ _]{1,9}", space in " {0,2}", is_own: bool) {
            let quoted = if is_own { format!("\"{name}\"") } else { format!("<{name}>") };
            let text = format!("int x;\r\n{space}#{space}include{space}{quoted} // \"a\"\r\n// #include <b>");
            prop_assert_eq!(Vec::from_iter(includes(&text)), [&name]);
        }

        #[test]
        fn only_code_defines_main(start in "(int |public static void |fn |func )?", space in " ?", rest in "[ -~]{0,9}") {
            let line = format!("{start}main{space}({rest}");
            let [comment, other] = [format!("// {line}"), format!("{start}do_main();")];
            prop_assert!(defines_main(&line) && !defines_main(&comment) && !defines_main(&other));
        }

        #[test]
        fn a_python_definition_is_no_statement(name in "[a-z_]{1,6}", rest in "[ -~]{0,9}") {
            let idle = [format!("def {name}({rest}"), format!("x = {name}({rest}"), format!("    {name}()")];
            prop_assert!(!idle.iter().any(|line| is_python_statement(line)));
            let call = format!("{name}({rest}");
            prop_assert!(is_python_statement(&call));
        }
    }
}
