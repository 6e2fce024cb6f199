//! Asks git which files have changed, and what they held.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Error;
use crate::config::{Earlier, Revision};
use crate::source::{Disk, FileSystem, MAX_FILE_BYTES, paths};

const DEEPEN: &str = "this is a shallow clone; `git fetch --deepen=100` or `git fetch --unshallow` \
    brings more of its history, and so does `fetch-depth: 0` in a GitHub checkout";

fn command(dir: &Path, args: &[&str]) -> Command {
    // A repository's own settings can name a program for git to run, and a partial clone would
    // download what it lacks.
    let mut command = Command::new("git");
    command.args(["-c", "core.fsmonitor=false"]).args(args);
    command.current_dir(dir).env("GIT_NO_LAZY_FETCH", "1");
    command
}

fn cannot_run(error: &io::Error) -> Error {
    Error::Git(format!("cannot run git: {error}"))
}

fn git(dir: &Path, args: &[&str]) -> Result<Vec<u8>, Error> {
    let output = command(dir, args).output().map_err(|error| cannot_run(&error))?;
    if !output.status.success() {
        return Err(Error::Git(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(output.stdout)
}

fn answer(dir: &Path, args: &[&str]) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&git(dir, args)?).trim().to_owned())
}

fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(name).into_owned().into();
}

/// The commit at which the work tree's history left `name`, as far as it differs from the work tree.
/// Untracked files count as added.
pub(super) fn revision(name: &str, path: &Path) -> Result<Revision, Error> {
    let top = Disk
        .repository(path)
        .ok_or_else(|| Error::Git(format!("`{}` is in no git repository", path.display())))?;
    let (tracked, untracked) = std::thread::scope(|scope| {
        let untracked =
            scope.spawn(|| git(top, &["ls-files", "--others", "--exclude-standard", "-z"]));
        let tracked = base(top, name).and_then(|(base, flaw)| Ok((changes(top, &base)?, flaw)));
        (tracked, untracked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (mut files, flaw) = tracked?;
    for path in paths_in(top, &untracked?) {
        files.entry(path).or_insert(Earlier::Absent);
    }
    Ok(Revision { files, flaw })
}

/// What to compare with, and why that may not be an earlier state of the work tree.
fn base(top: &Path, name: &str) -> Result<(String, Option<String>), Error> {
    if let Ok(base) = answer(top, &["merge-base", "--end-of-options", name, "HEAD"]) {
        return Ok((base, None));
    }
    // git's own words tell an unsafe directory from an unknown revision.
    let is_shallow = answer(top, &["rev-parse", "--is-shallow-repository"])? == "true";
    let hint = if is_shallow { format!("; {DEEPEN}") } else { String::new() };
    let wanted = format!("{name}^{{commit}}");
    match answer(top, &["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted]) {
        // A shallow clone hides the parents of its commits from all but this.
        Ok(named) => {
            let commit = answer(top, &["cat-file", "commit", "HEAD"]).unwrap_or_default();
            let is_parent = commit.lines().any(|line| line.strip_prefix("parent ") == Some(&named));
            let flaw = format!("git knows no commit that `{name}` and `HEAD` have in common{hint}");
            Ok((named, (!is_parent).then_some(flaw)))
        }
        // Before the first commit, all is new.
        Err(_) if name == "HEAD" => {
            Ok((answer(top, &["hash-object", "-t", "tree", "--stdin"])?, None))
        }
        Err(_) => Err(Error::Git(format!("git knows no revision `{name}`{hint}"))),
    }
}

fn changes(top: &Path, base: &str) -> Result<BTreeMap<PathBuf, Earlier>, Error> {
    let flags = ["diff", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "-z", base, "--"];
    let listing = git(top, &flags)?;
    let fields: Vec<_> = listing.split(|byte| *byte == 0).collect();
    let (mut files, mut blobs) = (BTreeMap::new(), Vec::new());
    for entry in fields.chunks_exact(2) {
        let (about, path) = (String::from_utf8_lossy(entry[0]), absolute(top, entry[1]));
        let was = match about.split(' ').collect::<Vec<_>>()[..] {
            [":000000", ..] => Earlier::Absent,
            [":100644" | ":100755", _, blob, ..] => {
                blobs.push((path.clone(), blob.to_owned()));
                Earlier::Lost
            }
            _ => Earlier::NoFile,
        };
        files.insert(path, was);
    }
    read_blobs(top, blobs, &mut files).map_err(|error| cannot_run(&error))?;
    Ok(files)
}

fn read_blobs(
    top: &Path,
    blobs: Vec<(PathBuf, String)>,
    files: &mut BTreeMap<PathBuf, Earlier>,
) -> io::Result<()> {
    let mut git = command(top, &["cat-file", "--batch"]);
    let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    if let Some((mut input, output)) = git.stdin.take().zip(git.stdout.take()) {
        let mut output = BufReader::new(output);
        for (path, blob) in blobs {
            let mut header = String::new();
            if writeln!(input, "{blob}").is_err() || output.read_line(&mut header)? == 0 {
                break;
            }
            // `ID blob SIZE` is followed by the text and a line break, and `ID missing` by nothing.
            let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<usize>) else {
                continue;
            };
            let (mut blob, mut text) = (output.by_ref().take(size as u64 + 1), Vec::new());
            if size > MAX_FILE_BYTES {
                io::copy(&mut blob, &mut io::sink())?;
            } else if blob.read_to_end(&mut text)? > size {
                text.pop();
                files.insert(path, Earlier::Text(text));
            }
        }
    }
    git.wait().map(drop)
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
    names.map(|name| absolute(top, name)).collect()
}

fn absolute(top: &Path, name: &[u8]) -> PathBuf {
    paths::normalize(&top.join(path_of(name)))
}
