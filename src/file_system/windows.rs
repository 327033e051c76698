//! Files on Windows. `unix.rs` has the same items, and says what each is for.

use std::{
    fs::{self, File},
    io,
    os::windows::{fs::OpenOptionsExt, io::AsRawHandle},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use windows_sys::Win32::{
    Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION},
    Storage::FileSystem::{
        BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
        FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES, FileBasicInfo,
        GetFileInformationByHandle, GetFileInformationByHandleEx,
    },
};

use super::{FOLDER_LOCK_FILE, FileStamp};

/// A virus scanner, a browser or a sync program lets go of a file within this time.
const BUSY_TIME: Duration = Duration::from_secs(3);

pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

pub(super) fn stamp_at(path: &Path) -> io::Result<FileStamp> {
    // With so little access, even a file that another program has locked can be opened. The flag
    // lets a folder be opened too.
    let mut options = File::options();
    options.access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    stamp_of(&options.open(path)?)
}

#[expect(unsafe_code, reason = "the standard library has neither a file's id nor its change time")]
pub(super) fn stamp_of(file: &File) -> io::Result<FileStamp> {
    let (mut about, mut times) =
        (BY_HANDLE_FILE_INFORMATION::default(), FILE_BASIC_INFO::default());
    let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
    // SAFETY: The handle is open, and the calls write to `about` and `times` alone.
    let has_failed = unsafe {
        GetFileInformationByHandle(handle, &mut about) == 0
            || GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size)
                == 0
    };
    if has_failed {
        return Err(io::Error::last_os_error());
    }
    let join = |high, low| u64::from(high) << 32 | u64::from(low);
    let index = join(about.nFileIndexHigh, about.nFileIndexLow);
    Ok(FileStamp {
        device_and_inode: (about.dwVolumeSerialNumber.into(), index),
        length: join(about.nFileSizeHigh, about.nFileSizeLow),
        modified: (times.LastWriteTime, 0),
        status_changed: (times.ChangeTime, 0),
    })
}

pub(crate) fn create_like(_model: &File, path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub(crate) fn open_not_a_link(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options.open(path)
}

/// A folder cannot be locked, so a file in it stands for it.
pub(super) fn open_folder_lock(folder: &Path) -> io::Result<File> {
    open_not_a_link(&folder.join(FOLDER_LOCK_FILE))
}

/// A shared lock would be added to an exclusive one, and would not take its place.
pub(crate) fn share_lock(file: &File) -> io::Result<()> {
    // This fails if the handle has no lock.
    let _ = file.unlock();
    file.lock_shared()
}

/// A handle that appends lacks the right to shorten its file.
pub(crate) fn truncate(_file: &File, path: &Path, length: u64) -> io::Result<()> {
    File::options().write(true).open(path)?.set_len(length)
}

/// A file cannot be replaced while another program has it open, so this waits a little.
pub(crate) fn replace(draft: &Path, target: &Path) -> io::Result<()> {
    let deadline = Instant::now() + BUSY_TIME;
    loop {
        let Err(error) = fs::rename(draft, target) else { return Ok(()) };
        let code = error.raw_os_error().unwrap_or_default() as u32;
        if ![ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION].contains(&code) || !target.is_file() {
            return Err(error);
        }
        if Instant::now() > deadline {
            return Err(io::Error::other(
                "it is read-only, or open in another program, such as Excel; close it, and run \
                 the same command again",
            ));
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// Makes `link` lead to `folder`, if this user may make links. Most users of Windows may not.
pub(crate) fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    const ERROR_PRIVILEGE_NOT_HELD: i32 = 1314;
    match std::os::windows::fs::symlink_dir(folder, link) {
        Err(error) if error.raw_os_error() == Some(ERROR_PRIVILEGE_NOT_HELD) => Ok(()),
        linked => linked,
    }
}

/// Creates a new file. Windows has no execute bit.
pub(crate) fn create_new(path: &Path, _is_program: bool) -> io::Result<File> {
    File::create_new(path)
}

/// Makes a temporary folder that no other user can enter. On Windows, none can enter its parent.
pub(crate) fn private_temporary_folder(prefix: &str) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(prefix).tempdir()
}
