//! Puts a bot in its sandbox. Landlock guards files, seccomp guards the rest, and the bot gives up
//! all capabilities.

use std::{
    io,
    os::fd::{AsRawFd, OwnedFd},
    path::Path,
};

use anyhow::Context;
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, Scope,
};
use libc::{SYS_close_range, SYS_landlock_create_ruleset, SYS_landlock_restrict_self, syscall};
use rustix::{
    process::{Resource, Rlimit, getpid, getrlimit, setrlimit},
    thread::{CapabilitySet, CapabilitySets, set_capabilities},
};

use super::{
    seccomp::{self, Filters},
    spawn::succeeded,
};
use crate::{process::Sandbox, record::Limits};

/// Before this version (Linux 6.2), Landlock lets a bot truncate any file of its user's.
const OLDEST_ABI: i64 = 3;

/// From this version on (Linux 6.12), Landlock keeps signals inside the sandbox.
const SIGNAL_SCOPE_ABI: i64 = 6;

/// Tests set this variable so that Palestra uses no more of Landlock than an older kernel has.
const ABI_CAP_VARIABLE: &str = "PALESTRA_LANDLOCK_ABI";

const MAX_OPEN_FILES: u64 = 1024;

/// Fails if this kernel cannot enforce the sandbox.
pub(crate) fn check_sandbox() -> io::Result<()> {
    if abi() < OLDEST_ABI {
        return Err(io::Error::other(format!(
            "the sandbox needs Linux 6.2 or later with Landlock enabled (Landlock version \
             {OLDEST_ABI}), but this kernel has Landlock version {}",
            abi().max(0)
        )));
    }
    seccomp::check()
}

/// One program's sandbox, ready to be entered.
pub(super) struct Confinement {
    ruleset: OwnedFd,
    /// This is true if Landlock itself keeps signals inside the sandbox.
    scopes_signals: bool,
    limits: Limits,
}

impl Confinement {
    pub fn new(sandbox: &Sandbox, scratch: &Path, limits: Limits) -> io::Result<Self> {
        let scopes_signals = abi() >= SIGNAL_SCOPE_ABI;
        let ruleset = ruleset(sandbox, scratch, scopes_signals).map_err(io::Error::other)?;
        Ok(Self { ruleset, scopes_signals, limits })
    }

    /// Confines the calling process, which has inherited `filters` and is about to run its program.
    /// This makes only system calls.
    #[expect(unsafe_code, reason = "the landlock crate would use up the ruleset")]
    pub fn enter(&self, filters: &Filters) -> io::Result<()> {
        filters.start_process_group()?;
        lower(Resource::Core, 0)?;
        lower(Resource::Fsize, self.limits.scratch.saturating_add(1))?;
        lower(Resource::Nofile, MAX_OPEN_FILES)?;
        let none = CapabilitySet::empty();
        let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
        set_capabilities(None, sets)?;
        // SAFETY: Neither call takes a pointer.
        unsafe {
            // Descriptors that the referee was started with would be a way around Landlock.
            succeeded(syscall(SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC))?;
            succeeded(syscall(SYS_landlock_restrict_self, self.ruleset.as_raw_fd(), 0))?;
        }
        if self.scopes_signals { Ok(()) } else { filters.keep_signals_to(getpid()) }
    }
}

fn ruleset(sandbox: &Sandbox, scratch: &Path, scopes_signals: bool) -> anyhow::Result<OwnedFd> {
    let all = AccessFs::from_all(ABI::V3);
    let mut ruleset =
        Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(all)?;
    if scopes_signals {
        ruleset = ruleset.scope(Scope::Signal)?;
    }
    // Best effort from here on only drops the rights of folders from the rules for files.
    let mut ruleset = ruleset.create()?.set_compatibility(CompatLevel::BestEffort);

    let write = all & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let grants = (sandbox.read.iter().map(|path| (path.as_path(), AccessFs::from_read(ABI::V3))))
        .chain(sandbox.list.iter().map(|path| (path.as_path(), BitFlags::from(AccessFs::ReadDir))))
        .chain(sandbox.build_folder.as_deref().map(|path| (path, write)))
        .chain([(scratch, write), (Path::new("/dev/null"), write)]);
    for (path, rights) in grants {
        // A path that has gone since the league began needs no rule.
        if let Ok(path) = PathFd::new(path) {
            ruleset = ruleset.add_rule(PathBeneath::new(path, rights))?;
        }
    }
    Option::from(ruleset).context("Landlock is not available")
}

#[expect(unsafe_code, reason = "the landlock crate does not tell the kernel's version")]
fn abi() -> i64 {
    /// This is `LANDLOCK_CREATE_RULESET_VERSION`.
    const ASK_VERSION: u32 = 1;
    // SAFETY: With this flag, the call reads no memory.
    let offered = unsafe { syscall(SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    let cap = std::env::var(ABI_CAP_VARIABLE).ok().and_then(|cap| cap.parse().ok());
    cap.unwrap_or(i64::MAX).min(offered as i64)
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).maximum.map_or(limit, |maximum| maximum.min(limit)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
