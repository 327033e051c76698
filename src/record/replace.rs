//! Writes a file so that a reader, or a crash, sees all of the old one or all of the new.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};

pub(crate) fn replace_file(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref()).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    // A plain temporary file would be readable by its owner alone.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    File::open(folder)?.sync_all()
}

#[cfg(test)]
mod tests {
    use std::fs;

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
