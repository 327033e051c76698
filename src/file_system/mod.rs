//! The work with files and paths that differs between Unix and Windows.

mod lock;
mod stamp;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::{
    io,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

pub(crate) use lock::{FOLDER_LOCK_FILE, FolderLock, lock_within};
pub(crate) use platform::{
    create_like, create_new, link_folder, open_not_a_link, private_temporary_folder, replace,
    share_lock, truncate,
};
pub(crate) use stamp::{FileStamp, is_same_file};

/// Windows treats a file with one of these names as a device, whatever its ending. It does the same
/// for names like `com1` and `lpt1`.
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];

pub(crate) trait RealPath {
    /// Returns the absolute path without links. On Windows it has no `\\?\` in front, unless it
    /// needs one, so it can be shown, compared with other paths and passed to programs.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        platform::real_path(self)
    }
}

/// Returns a path's bytes with `/` between its parts, as they are hashed and stored on every system.
pub(crate) fn portable_bytes(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|&byte| if byte == MAIN_SEPARATOR as u8 { b'/' } else { byte }).collect()
}

/// Returns the name by which `path` is stored and shown: from `dir` if it lies there, and with `/`.
pub(crate) fn portable_name(path: &Path, dir: &Path) -> String {
    String::from_utf8_lossy(&portable_bytes(path.strip_prefix(dir).unwrap_or(path))).into_owned()
}

/// Says whether Windows reserves this file name for a device.
pub(crate) fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_digit = |port: &str| port.parse().is_ok_and(|c: char| "0123456789¹²³".contains(c));
    DEVICES.contains(&&*stem) || port.is_some_and(is_digit)
}

/// On Windows, refuses a path to write to that has the name of a device in it.
pub(crate) fn check_names(path: &Path) -> io::Result<()> {
    let mut names = path.iter().map(|name| name.to_string_lossy()).filter(|_| cfg!(windows));
    names.find(|name| is_device_name(name)).map_or(Ok(()), |name| {
        Err(io::Error::other(format!("Windows reserves the name `{name}`; choose another")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_names_are_known_in_any_case_and_with_any_ending() {
        assert!(["con", "NUL.tar.gz", "aux .txt", "Com1", "lpt²"].into_iter().all(is_device_name));
        assert!(!["", "icon", "con_", "com", "com10", ".con"].into_iter().any(is_device_name));
    }
}
