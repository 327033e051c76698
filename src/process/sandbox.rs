//! Which files and variables a sandboxed bot gets. The platform's code enforces it.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    locate::{interpreter, search_path},
    program::Variables,
};

/// What runtimes read of the system. Most of /etc and /proc is not theirs to see.
const SYSTEM: [&str; 22] = [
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
const CONFIGURED: [&str; 3] = ["java", "python", "perl"];

/// What lies beside the `bin` of a runtime, a virtual environment or a version manager. The rest,
/// such as `~/.cargo/credentials.toml` or `~/.local/share`, stays closed.
const INSTALLED: [&str; 14] = [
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

/// The variables that a bot inherits, besides the locale's `LC_*`.
const VARIABLES: [&str; 10] = [
    "PATH",
    "LANG",
    "TZ",
    "LD_LIBRARY_PATH",
    "JAVA_HOME",
    "GOROOT",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "VIRTUAL_ENV",
    "RUSTUP_TOOLCHAIN",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sandbox {
    /// May be read and run, with all that is below.
    pub(super) read: BTreeSet<PathBuf>,
    /// May be listed: Python finds a bot's modules that way.
    pub(super) list: BTreeSet<PathBuf>,
    /// May be written to, like the scratch folder.
    pub(super) build_folder: Option<PathBuf>,
}

impl Sandbox {
    /// Opens the system, the runtimes on `PATH` and `granted`, but for what `hidden` names inside
    /// them. The paths in `hidden` have no links in them.
    pub fn new(granted: impl IntoIterator<Item = PathBuf>, hidden: &[PathBuf]) -> Self {
        let configured = entries(Path::new("/etc")).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            CONFIGURED.iter().any(|runtime| name.starts_with(runtime))
        });
        let rustup = rustup_home()
            .into_iter()
            .flat_map(|home| beside(&home, &["toolchains", "settings.toml"]));
        let runtimes = search_path()
            .flat_map(|folder| around(&folder))
            .chain(rustup)
            .chain(python_user_base().map(|base| base.join("lib")));
        let all =
            SYSTEM.map(PathBuf::from).into_iter().chain(configured).chain(runtimes).chain(granted);

        // Should a bot's folder hold the scratch folders, it must not be granted whole.
        let scratch = env::temp_dir().canonicalize().map(|temporary| temporary.join("palestra-"));
        let hidden: Vec<_> = hidden.iter().cloned().chain(scratch).collect();

        let mut sandbox = Self::default();
        // In order, a folder comes before what is inside it.
        for path in all.filter_map(|path| path.canonicalize().ok()).collect::<BTreeSet<_>>() {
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

    pub(super) fn environment(scratch: &Path) -> Variables {
        let inherited = env::vars_os().filter(|(name, _)| {
            VARIABLES.iter().any(|known| name == known)
                || name.as_encoded_bytes().starts_with(b"LC_")
        });
        let folders = [
            ("HOME", Some(scratch.to_owned())),
            ("TMPDIR", Some(scratch.to_owned())),
            ("PYTHONUSERBASE", python_user_base()),
            ("RUSTUP_HOME", rustup_home()),
        ];
        let set = folders.into_iter().filter_map(|(name, path)| Some((name.into(), path?.into())));
        inherited.chain(set).collect()
    }
}

/// `program`, the interpreter of its #! line, and the runtimes that they are part of.
pub(crate) fn installation(program: &Path) -> Vec<PathBuf> {
    let programs = [program.to_owned()].into_iter().chain(interpreter(program));
    programs.flat_map(|program| with_runtime(&program)).collect()
}

fn with_runtime(program: &Path) -> Vec<PathBuf> {
    let settings = program.parent().map(|bin| bin.with_file_name("pyvenv.cfg"));
    let settings = settings.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    // A virtual environment borrows the standard library of the Python that made it.
    let base = settings.lines().find_map(|line| line.strip_prefix("home = ")).map(Path::new);
    let real = program.canonicalize().ok();
    let folders = [program.parent(), real.as_deref().and_then(Path::parent), base];
    let runtimes = folders.into_iter().flatten().filter(|folder| is_bin(folder)).flat_map(around);
    runtimes.chain([program.to_owned()]).collect()
}

pub(crate) fn is_bin(folder: &Path) -> bool {
    folder.ends_with("bin") || folder.ends_with("shims")
}

/// A folder of programs, and what they need beside it.
fn around(folder: &Path) -> Vec<PathBuf> {
    let Some(prefix) = folder.parent().filter(|_| is_bin(folder)) else { return Vec::new() };
    if Some(prefix) == env::home_dir().as_deref() {
        return vec![folder.to_owned()];
    }
    // Go compiles its standard library from the sources in its own folder.
    if prefix.join("pkg/tool").is_dir() {
        return vec![prefix.to_owned()];
    }
    beside(prefix, &INSTALLED)
}

fn beside(prefix: &Path, names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| prefix.join(name)).collect()
}

/// Where `pip install --user` puts packages.
fn python_user_base() -> Option<PathBuf> {
    Some(env::home_dir()?.join(".local"))
}

fn rustup_home() -> Option<PathBuf> {
    let home = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    home.or_else(|| Some(env::home_dir()?.join(".rustup"))).filter(|home| home.is_dir())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
