//! Asks git which files have changed.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Error;
use crate::source::{Disk, FileSystem, paths};

fn git(dir: &Path, args: &[&str]) -> Result<Vec<u8>, Error> {
    // A repository's own settings can name a program for git to run.
    let mut command = Command::new("git");
    let output = command.args(["-c", "core.fsmonitor=false"]).args(args).current_dir(dir).output();
    let output = output.map_err(|error| Error::Git(format!("cannot run git: {error}")))?;
    if !output.status.success() {
        return Err(Error::Git(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(output.stdout)
}

fn commit(dir: &Path, args: &[&str]) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&git(dir, args)?).trim().to_owned())
}

fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(name).into_owned().into();
}

/// The files that differ from where the work tree's history left `revision`, untracked and deleted
/// ones included.
pub(super) fn changed_since(revision: &str, path: &Path) -> Result<Vec<PathBuf>, Error> {
    let top = Disk
        .repository(path)
        .ok_or_else(|| Error::Git(format!("`{}` is in no git repository", path.display())))?;
    let wanted = format!("{revision}^{{commit}}");
    // git's own words tell an unsafe directory from an unknown revision.
    let is_shallow = commit(top, &["rev-parse", "--is-shallow-repository"])? == "true";
    let hint =
        if is_shallow { "; this is a shallow clone, so fetch more of its history" } else { "" };
    let named = commit(top, &["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted])
        .map_err(|_| Error::Git(format!("git knows no revision `{revision}`{hint}")))?;
    // A shallow clone may lack the common ancestor, and the revision itself then shows more.
    let base = commit(top, &["merge-base", &named, "HEAD"]).unwrap_or(named);
    let changed =
        git(top, &["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", &base, "--"])?;
    let untracked = git(top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    Ok(paths_in(top, &[changed, untracked].concat()))
}

/// The files that the next commit deletes, or moves away. None outside a repository.
pub(super) fn staged_deletions(dir: &Path) -> Vec<PathBuf> {
    let Some(top) = Disk.repository(dir) else { return Vec::new() };
    let names =
        git(top, &["diff", "--cached", "--name-only", "--no-renames", "--diff-filter=D", "-z"]);
    paths_in(top, &names.unwrap_or_default())
}

fn paths_in(top: &Path, names: &[u8]) -> Vec<PathBuf> {
    let names = names.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    names.map(|name| paths::normalize(&top.join(path_of(name)))).collect()
}
