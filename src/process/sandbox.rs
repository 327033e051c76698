//! Decides which files a sandboxed bot may use. The platform's code enforces the decision.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::locate::{interpreter, search_path};
use crate::file_system::RealPath;

/// Runtimes read these parts of the system. Most of /etc and /proc stays closed.
const SYSTEM_PATHS: [&str; 22] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/snap",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/ssl/openssl.cnf",
    "/etc/crypto-policies",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];

/// Distributions keep parts of these runtimes in /etc, under names with a version.
const RUNTIMES_IN_ETC: [&str; 4] = ["java", "maven", "python", "perl"];

/// These lie beside the `bin` of a runtime, a virtual environment or a version manager. The rest,
/// such as `~/.cargo/credentials.toml` or `~/.local/share`, stays closed.
const BESIDE_BIN: [&str; 14] = [
    "bin",
    "shims",
    "lib",
    "lib64",
    "libexec",
    "include",
    "conf",
    "release",
    "pyvenv.cfg",
    "pyenv.d",
    "plugins",
    "version",
    "versions",
    "installs",
];

/// The paths that one sandboxed program may use, besides its scratch folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sandbox {
    /// The program may read and run these, and all that is below them.
    pub(super) read: BTreeSet<PathBuf>,
    /// The program may list these folders, which is how Python finds a bot's modules.
    pub(super) list: BTreeSet<PathBuf>,
    /// A build may write here, as in its scratch folder.
    pub(super) build_folder: Option<PathBuf>,
}

impl Sandbox {
    /// Opens the system, the runtimes on `PATH` and `granted`, except for what `hidden` names
    /// inside them. The paths in `hidden` must have no links in them.
    pub fn new(granted: impl IntoIterator<Item = PathBuf>, hidden: &[PathBuf]) -> Self {
        let configured = entries(Path::new("/etc")).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            RUNTIMES_IN_ETC.iter().any(|runtime| name.starts_with(runtime))
        });
        let rustup = rustup_home()
            .into_iter()
            .flat_map(|home| join_each(&home, &["toolchains", "settings.toml"]));
        let runtimes = search_path()
            .flat_map(|folder| base_python(&folder).into_iter().chain([folder]))
            .flat_map(|folder| runtime_paths(&folder))
            .chain(rustup)
            .chain(python_user_base().map(|base| base.join("lib")));
        let all = SYSTEM_PATHS
            .map(PathBuf::from)
            .into_iter()
            .chain(configured)
            .chain(runtimes)
            .chain(granted);

        // If a bot's folder holds the scratch folders, it must not be granted whole.
        let scratch = env::temp_dir().real_path().map(|temporary| temporary.join("palestra-"));
        let hidden: Vec<_> = hidden.iter().cloned().chain(scratch).collect();

        let mut sandbox = Self::default();
        // The set is sorted, so a folder comes before what is inside it.
        for path in all.filter_map(|path| path.real_path().ok()).collect::<BTreeSet<_>>() {
            sandbox.grant(path, &hidden);
        }
        sandbox
    }

    pub fn building_in(self, folder: PathBuf) -> Self {
        Self { build_folder: Some(folder), ..self }
    }

    /// Landlock cannot subtract, so a folder with something hidden in it is granted entry by entry.
    fn grant(&mut self, path: PathBuf, hidden: &[PathBuf]) {
        let is_covered = path.ancestors().any(|above| self.read.contains(above));
        if is_covered || hidden.contains(&path) || path.to_str().is_none() {
            return;
        }
        if hidden.iter().any(|secret| secret.starts_with(&path)) {
            // A link could lead anywhere; its target is readable only if that is granted itself.
            for entry in entries(&path).filter(|entry| !entry.is_symlink()) {
                self.grant(entry, hidden);
            }
            self.list.insert(path);
        } else {
            self.read.insert(path);
        }
    }
}

/// Lists `program`, the interpreter on its #! line, and the runtimes that they are part of.
pub(crate) fn installation(program: &Path) -> Vec<PathBuf> {
    let programs = [program.to_owned()].into_iter().chain(interpreter(program));
    programs.flat_map(|program| with_runtime(&program)).collect()
}

fn with_runtime(program: &Path) -> Vec<PathBuf> {
    let base = program.parent().and_then(base_python);
    let real = program.real_path().ok();
    let folders = [program.parent(), real.as_deref().and_then(Path::parent), base.as_deref()];
    let runtimes =
        folders.into_iter().flatten().filter(|folder| is_bin(folder)).flat_map(runtime_paths);
    runtimes.chain([program.to_owned()]).collect()
}

/// Returns the `bin` of the Python that made a virtual environment, which borrows its standard
/// library. `bin` is the environment's own.
fn base_python(bin: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(bin.with_file_name("pyvenv.cfg")).ok()?;
    settings.lines().find_map(|line| line.strip_prefix("home = ")).map(PathBuf::from)
}

pub(crate) fn is_bin(folder: &Path) -> bool {
    folder.ends_with("bin") || folder.ends_with("shims")
}

/// Lists a folder of programs, and what they need beside it.
fn runtime_paths(folder: &Path) -> Vec<PathBuf> {
    let Some(prefix) = folder.parent().filter(|_| is_bin(folder)) else { return Vec::new() };
    if Some(prefix) == env::home_dir().as_deref() {
        return vec![folder.to_owned()];
    }
    // Go compiles its standard library from the sources in its own folder.
    if prefix.join("pkg/tool").is_dir() {
        return vec![prefix.to_owned()];
    }
    join_each(prefix, &BESIDE_BIN)
}

fn join_each(prefix: &Path, names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| prefix.join(name)).collect()
}

/// Returns where `pip install --user` puts packages.
pub(super) fn python_user_base() -> Option<PathBuf> {
    Some(env::home_dir()?.join(".local"))
}

pub(super) fn rustup_home() -> Option<PathBuf> {
    let home = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    home.or_else(|| Some(env::home_dir()?.join(".rustup"))).filter(|home| home.is_dir())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Makes a temporary folder with these empty files in it.
    fn folder_with(files: &[&str]) -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        for path in files.iter().map(|file| top.path().join(file)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        top
    }

    #[test]
    fn a_folder_with_a_hidden_file_is_opened_entry_by_entry_without_its_links() {
        let folder = folder_with(&["bot.py", "lib/a.py", "bots/mine.py", "bots/rival.py"]);
        let top = folder.path();
        std::os::unix::fs::symlink("bots/rival.py", top.join("link")).unwrap();
        let mut sandbox = Sandbox::default();
        for granted in [top.to_owned(), top.join("lib/a.py")] {
            sandbox.grant(granted, &[top.join("bots/rival.py")]);
        }
        assert_eq!(
            Vec::from_iter(sandbox.read),
            join_each(top, &["bot.py", "bots/mine.py", "lib"])
        );
        assert_eq!(Vec::from_iter(sandbox.list), [top.to_owned(), top.join("bots")]);
    }

    #[test]
    fn a_virtual_environment_opens_its_base_python_but_not_the_files_around_it() {
        let folder = folder_with(&["env/bin/python", "env/secret", "base/bin/python"]);
        let path = |name| folder.path().join(name);
        fs::write(path("env/pyvenv.cfg"), format!("home = {}", path("base/bin").display()))
            .unwrap();
        let opened = installation(&path("env/bin/python"));
        assert!(opened.contains(&path("env/lib")) && opened.contains(&path("base/lib")));
        assert!(!opened.iter().any(|above| path("env/secret").starts_with(above)));
    }
}
