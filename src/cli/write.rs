//! Writes files so that each is either whole and new, or as it was.

use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::engine::Change;
use crate::source::{Disk, FileSystem, paths};

/// Writes a new file, or replaces the one that `path` leads to and keeps its permissions.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(paths::parent(path))?;
    write_if(path, bytes, || Ok(()))
}

/// Writes the fixed text, unless the file is no longer the one that was fixed.
pub fn write_change(change: &Change) -> io::Result<()> {
    write_if(&change.path, change.after.as_bytes(), || {
        let is_unchanged = std::fs::read(&change.path)? == change.before.as_bytes();
        if is_unchanged { Ok(()) } else { Err(io::Error::other("it changed while tfsift ran")) }
    })
}

fn write_if(
    path: &Path,
    bytes: &[u8],
    last_check: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    match path.metadata() {
        // A device or a pipe cannot be replaced.
        Ok(metadata) if !metadata.is_file() => return std::fs::write(path, bytes),
        // Renaming over it would work, but the flag says to leave it alone.
        Ok(metadata) if metadata.permissions().readonly() => {
            return Err(io::Error::other("it is read-only"));
        }
        _ => {}
    }
    let mut file = AtomicWriteFile::open(Disk.resolve(&std::path::absolute(path)?))?;
    file.write_all(bytes)?;
    last_check()?;
    file.commit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("main.tf");
        std::fs::write(&path, "theirs").unwrap();
        let change = Change { path, before: "old".into(), after: "ours".into(), fixes: 1 };
        assert_eq!(write_change(&change).unwrap_err().to_string(), "it changed while tfsift ran");
        assert_eq!(std::fs::read_to_string(&change.path).unwrap(), "theirs");
        assert_eq!(dir.path().read_dir().unwrap().count(), 1);
    }
}
