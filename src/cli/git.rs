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
    let named =
        commit(top, &["rev-parse", "--verify", "--end-of-options", &wanted]).map_err(|_| {
            Error::Git(format!(
                "git knows no revision `{revision}`; a shallow clone may have to fetch it"
            ))
        })?;
    // A shallow clone may lack the common ancestor.
    let base = commit(top, &["merge-base", &named, "HEAD"]).unwrap_or(named);
    let changed =
        git(top, &["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", &base, "--"])?;
    let untracked = git(top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    let names = [changed, untracked].concat();
    let names = names.split(|it| *it == 0).filter(|it| !it.is_empty());
    Ok(names.map(|name| paths::normalize(&top.join(path_of(name)))).collect())
}
