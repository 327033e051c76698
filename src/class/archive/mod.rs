//! Unpacks what students hand in. No archive can write outside its entry or fill the disk.

mod member_path;

use std::{
    fs::{self, File},
    io::{self, BufReader, Read, Seek},
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;
use tar::EntryType;
use zip::ZipArchive;

pub(super) use self::member_path::{MemberPath, parts};
use crate::{file_system, roster::CannotWrite};

/// All the archives of one entry may unpack to this much.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 20_000;

/// A tar file has this many bytes of headers and padding for each file, if its names are sensible.
const TAR_BYTES_PER_FILE: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArchiveKind {
    Zip,
    Tar,
    GzippedTar,
    /// Palestra knows this ending for an archive's, but cannot unpack it.
    Unreadable,
}

impl ArchiveKind {
    const ENDINGS: [(&str, Self); 10] = [
        (".zip", Self::Zip),
        (".tar", Self::Tar),
        (".tar.gz", Self::GzippedTar),
        (".tgz", Self::GzippedTar),
        (".tar.xz", Self::Unreadable),
        (".tar.bz2", Self::Unreadable),
        (".xz", Self::Unreadable),
        (".gz", Self::Unreadable),
        (".7z", Self::Unreadable),
        (".rar", Self::Unreadable),
    ];

    /// Splits a file's name into what comes before an archive's ending, and the kind of archive.
    pub fn split(name: &str) -> Option<(&str, Self)> {
        let lower = name.to_ascii_lowercase();
        let &(ending, kind) = Self::ENDINGS.iter().find(|(ending, _)| lower.ends_with(ending))?;
        let stem = &name[..name.len() - ending.len()];
        // A browser saves a second `bot.tar.gz` as `bot.tar (1).gz`, and Canvas as `bot.tar-1.gz`.
        let is_numbered_tar = ending == ".gz" && lower.contains(".tar");
        Some((stem, if is_numbered_tar { Self::GzippedTar } else { kind }))
    }

    pub fn of(file: &Path) -> Option<Self> {
        Self::split(&file.file_name()?.to_string_lossy()).map(|(_, kind)| kind)
    }

    pub fn can_unpack(file: &Path) -> bool {
        Self::of(file).is_some_and(|kind| kind != Self::Unreadable)
    }
}

/// Writes the files of one entry, and counts them against the limits.
#[derive(Default)]
pub(super) struct Unpacker {
    bytes: u64,
    files: usize,
}

impl Unpacker {
    /// Unpacks the file `archive` into the new folder `target`.
    pub fn unpack(&mut self, archive: &Path, target: &Path) -> Result<()> {
        let name = archive.file_name().unwrap_or_default().to_string_lossy();
        let mut unpack = || {
            let file = BufReader::new(File::open(archive)?);
            fs::create_dir_all(target).map_err(|error| write_error(target, error))?;
            match ArchiveKind::of(archive) {
                Some(ArchiveKind::Tar) => self.unpack_tar(file, target),
                Some(ArchiveKind::GzippedTar) => self.unpack_tar(MultiGzDecoder::new(file), target),
                _ => self.unpack_zip(file, target),
            }
        };
        unpack().with_context(|| format!("cannot unpack {name}"))
    }

    fn unpack_zip(&mut self, file: impl Read + Seek, target: &Path) -> Result<()> {
        let mut zip = ZipArchive::new(file)?;
        ensure!(!zip.has_duplicate_names(), "it holds two files of the same name");
        let name = |index| Ok((index, zip.by_index_data(index)?.name()?.into_owned()));
        let members = (0..zip.len()).map(name).collect::<Result<Vec<_>>>()?;
        self.unpack_members(&mut zip, &members, target)
    }

    /// Writes these members of `zip`, each given by its index and by its path below `target`. All
    /// are checked before the first is written.
    pub fn unpack_members(
        &mut self,
        zip: &mut ZipArchive<impl Read + Seek>,
        members: &[(usize, String)],
        target: &Path,
    ) -> Result<()> {
        let mut wanted = Vec::new();
        for (index, name) in members {
            let (member, path) = (zip.by_index_data(*index)?, MemberPath::parse(name)?);
            let is_skipped =
                path.is_clutter() || (member.is_symlink() && path.is_link_of_virtual_environment());
            if !is_skipped && !name.ends_with(['/', '\\']) && !member.is_dir() {
                ensure!(!member.is_symlink(), "{}", link_refusal(&path));
                ensure!(!member.encrypted(), "it needs a password");
                self.count(member.size())?;
                let (size, mode) = (member.size(), member.unix_mode().unwrap_or(0));
                let modified = member.last_modified().map_or(UNIX_EPOCH, time_in_zip);
                wanted.push((*index, path, MemberHeader { size, mode, modified }));
            }
        }
        for (index, path, header) in wanted {
            write(&mut zip.by_index(index)?, header, &path, target)?;
        }
        Ok(())
    }

    fn unpack_tar(&mut self, file: impl Read, target: &Path) -> Result<()> {
        // The library reads a long name whole, however long that claims to be.
        let file = file.take(MAX_BYTES + TAR_BYTES_PER_FILE * MAX_FILES as u64);
        for member in tar::Archive::new(file).entries()? {
            let mut member = member?;
            let (kind, size) = (member.header().entry_type(), member.size());
            // Clutter counts too, since it has to be read to get past it.
            self.count(size)?;
            let path = MemberPath::parse(&String::from_utf8_lossy(&member.path_bytes()))?;
            match kind {
                _ if path.is_clutter() => {}
                EntryType::Symlink if path.is_link_of_virtual_environment() => {}
                EntryType::Directory | EntryType::XGlobalHeader => {}
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    let mode = member.header().mode().unwrap_or(0);
                    let seconds = member.header().mtime().unwrap_or(0).min(u32::MAX.into());
                    let modified = UNIX_EPOCH + Duration::from_secs(seconds);
                    write(&mut member, MemberHeader { size, mode, modified }, &path, target)?;
                }
                EntryType::Symlink | EntryType::Link => bail!("{}", link_refusal(&path)),
                _ => bail!("{path} is neither a file nor a folder"),
            }
        }
        Ok(())
    }

    /// Copies a file that is not in an archive to `name` below `target`.
    pub fn copy(&mut self, source: &Path, name: &str, target: &Path) -> Result<()> {
        let path = MemberPath::parse(name)?;
        if path.is_clutter() {
            return Ok(());
        }
        ensure!(!source.is_symlink(), "{}", link_refusal(&path));
        let mut file = File::open(source).with_context(|| format!("cannot read {path}"))?;
        let metadata = file.metadata()?;
        let (size, modified) = (metadata.len(), metadata.modified()?);
        self.count(size)?;
        let mode = if crate::process::is_executable(source) { 0o100 } else { 0 };
        write(&mut file, MemberHeader { size, mode, modified }, &path, target)
    }

    fn count(&mut self, bytes: u64) -> Result<()> {
        (self.bytes, self.files) = (self.bytes.saturating_add(bytes), self.files + 1);
        ensure!(self.bytes <= MAX_BYTES, "it is over the limit of 256 MiB when unpacked");
        ensure!(self.files <= MAX_FILES, "it is over the limit of {MAX_FILES} files");
        Ok(())
    }
}

fn link_refusal(path: &MemberPath) -> String {
    format!("{path} is a link, and links are not followed; hand in the file itself")
}

/// What an archive states of one file.
struct MemberHeader {
    size: u64,
    mode: u32,
    /// From this, `make` tells whether a file that it has generated is out of date.
    modified: SystemTime,
}

/// Only the order of these times matters. They come out some years early, so that no time zone puts
/// one in the future.
fn time_in_zip(time: zip::DateTime) -> SystemTime {
    let months = u64::from(time.year() - 1980) * 12 + u64::from(time.month());
    let hours = (months * 31 + u64::from(time.day())) * 24 + u64::from(time.hour());
    let seconds = (hours * 60 + u64::from(time.minute())) * 60 + u64::from(time.second());
    UNIX_EPOCH + Duration::from_secs(seconds)
}

/// Writes one file, which must have the size that its archive has stated.
fn write(from: &mut dyn Read, header: MemberHeader, path: &MemberPath, top: &Path) -> Result<()> {
    let MemberHeader { size, mode, modified } = header;
    let target = path.below(top);
    let mut write = || {
        file_system::check_names(&path.below(Path::new("")))?;
        fs::create_dir_all(target.parent().unwrap_or(top))?;
        let mut file = file_system::create_new(&target, mode & 0o100 != 0)?;
        let written = io::copy(&mut from.take(size + 1), &mut file)?;
        file.set_modified(modified).map(|()| written)
    };
    match write() {
        Ok(written) if written == size => Ok(()),
        Ok(_) => bail!("{path} is damaged: it is not of the size that the archive states"),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            bail!("it holds two files named {path}")
        }
        Err(error) => Err(write_error(&target, error).context(path.to_string())),
    }
}

/// A full disk stops the run. Any other error comes from the entry, such as a name that is too long.
fn write_error(path: &Path, error: io::Error) -> Error {
    use io::ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    match error.kind() {
        StorageFull | QuotaExceeded | ReadOnlyFilesystem => {
            CannotWrite(path.to_owned(), error).into()
        }
        _ => anyhow!(error),
    }
}
