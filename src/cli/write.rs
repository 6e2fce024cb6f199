//! Writes files so that each is either whole and new, or as it was.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::interrupts;
use crate::engine::Change;
use crate::source::paths;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that was left as it was, and why.
pub type Refusal = (PathBuf, io::Error);

/// Writes a new file, or replaces the one that `path` leads to and keeps its owner and rights.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe cannot be replaced.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let follow = |link: &PathBuf| Some(paths::parent(link).join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(std::path::absolute(path)?), follow);
    let target = chain.take(MAX_LINKS).last().unwrap_or_default();
    fs::create_dir_all(paths::parent(&target))?;
    if target.symlink_metadata().is_ok() {
        check_replaceable(&target)?;
    }
    interrupts::put_off(|| replace(&target, bytes, || Ok(())))
}

/// Writes all of `changes` or none, as one may rely on another.
pub fn write_changes(changes: &[Change]) -> Result<(), Vec<Refusal>> {
    let refusal = |change: &Change| {
        let error = check_replaceable(&change.path)
            .and_then(|()| check_holds(&change.path, &change.before))
            .err()?;
        Some((change.path.clone(), error))
    };
    let refusals: Vec<_> = changes.iter().filter_map(refusal).collect();
    if !refusals.is_empty() {
        return Err(refusals);
    }
    let swap = |path: &PathBuf, old: &str, new: &str| {
        replace(path, new.as_bytes(), || check_holds(path, old))
            .map_err(|error| (path.clone(), error))
    };
    interrupts::put_off(|| {
        for (at, change) in changes.iter().enumerate() {
            if let Err(refusal) = swap(&change.path, &change.before, &change.after) {
                let undo = |done: &Change| swap(&done.path, &done.after, &done.before).err();
                return Err(changes[..at].iter().filter_map(undo).chain([refusal]).collect());
            }
        }
        Ok(())
    })
}

/// Keeps other runs of tfsift from writing in `dirs` until the result is dropped, where the system
/// can lock a directory.
pub fn lock_all(dirs: BTreeSet<&Path>) -> Vec<File> {
    let lock = |dir| {
        fs::create_dir_all(dir).and_then(|()| open_lock(dir)).ok().filter(|dir| dir.lock().is_ok())
    };
    dirs.into_iter().filter_map(lock).collect()
}

#[cfg(not(windows))]
fn open_lock(dir: &Path) -> io::Result<File> {
    File::open(dir)
}

/// Windows locks no directory, so a file stands in for it.
#[cfg(windows)]
fn open_lock(dir: &Path) -> io::Result<File> {
    let name = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, dir);
    let path = std::env::temp_dir().join(format!("tfsift-{name:x}.lock"));
    File::options().write(true).create(true).truncate(false).open(path)
}

fn check_holds(path: &Path, text: &str) -> io::Result<()> {
    if fs::read(path)? == text.as_bytes() {
        Ok(())
    } else {
        Err(io::Error::other("it changed while tfsift ran"))
    }
}

/// Renaming over a file needs only the right to write its directory, and cuts its hard links.
fn check_replaceable(path: &Path) -> io::Result<()> {
    let metadata = path.metadata()?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }

    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
        return Err(io::Error::other("it has hard links, which replacing it would cut"));
    }
    File::options().write(true).open(path).map(drop)
}

fn replace(
    path: &Path,
    bytes: &[u8],
    last_check: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let mut file = open_like(path)?;
    file.write_all(bytes)?;
    last_check()?;
    file.commit()
}

/// An empty file to take the place of `path`, with its owner, its mode and its ACL.
#[cfg(unix)]
fn open_like(path: &Path) -> io::Result<AtomicWriteFile> {
    use atomic_write_file::unix::OpenOptionsExt;
    use xattr::FileExt;

    let file = AtomicWriteFile::options().preserve_owner(true).open(path)?;
    for name in xattr::list(path).into_iter().flatten() {
        if let Some(value) = xattr::get(path, &name)?
            && file.get_xattr(&name)?.as_ref() != Some(&value)
        {
            file.set_xattr(&name, &value)?;
        }
    }
    Ok(file)
}

#[cfg(not(unix))]
fn open_like(path: &Path) -> io::Result<AtomicWriteFile> {
    AtomicWriteFile::open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_keeps_all_from_being_written() {
        let dir = tempfile::tempdir().unwrap();
        let change = |(name, text)| {
            let path = dir.path().join(name);
            fs::write(&path, text).unwrap();
            let secret_lines = rustc_hash::FxHashSet::default();
            Change { path, before: "old".into(), after: "ours".into(), fixes: 1, secret_lines }
        };
        let changes = [("a.tf", "old"), ("b.tf", "theirs")].map(change);
        assert_eq!(
            write_changes(&changes).unwrap_err()[0].1.to_string(),
            "it changed while tfsift ran"
        );
        assert_eq!(
            changes.map(|change| fs::read_to_string(change.path).unwrap()),
            ["old", "theirs"]
        );
        assert_eq!(dir.path().read_dir().unwrap().count(), 2);
    }
}
