//! Writes a file so that a reader, or a crash, sees all of the old one or all of the new.

use std::{
    fs::{self, File},
    io::{self, BufWriter, IntoInnerError, Write},
    path::Path,
};

use anyhow::{Context, Result};

use crate::file_system;

/// Creates the folders that a file at `path` needs.
pub(crate) fn create_parent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    file_system::check_names(path).with_context(|| format!("cannot write {}", path.display()))?;
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))
}

pub(crate) fn replace_file(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace_file_with(path, |out| Ok(out.write_all(bytes.as_ref())?))
}

/// Replaces a file with what `fill` writes, which may be too large for memory. If `fill` fails, the
/// old file stays.
pub(crate) fn replace_file_with<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let replace = || {
        file_system::check_names(path)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        // A plain temporary file would be readable by its owner alone.
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let mut out = BufWriter::with_capacity(1 << 16, draft.as_file());
        let filled = fill(&mut out)?;
        out.into_inner().map_err(IntoInnerError::into_error)?.sync_all()?;
        let mut draft = draft.into_temp_path();
        file_system::replace(&draft, path)?;
        draft.disable_cleanup(true);
        anyhow::Ok(filled)
    };
    // An error that `fill` has put in words is about what it was reading.
    replace().map_err(|error| match error.chain().next() {
        Some(cause) if cause.is::<io::Error>() => {
            error.context(format!("cannot write {}", path.display()))
        }
        _ => error,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_one_ordinary_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ratings.md");
        fs::write(&path, "a longer, older text").unwrap();
        let ordinary = fs::metadata(&path).unwrap().permissions();
        replace_file(&path, "new").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(fs::metadata(&path).unwrap().permissions(), ordinary);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
