//! Lists the files of a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::inputs;
use crate::source::paths;

const SKIPPED_DIRS: [&str; 3] = [".git", ".terraform", ".terragrunt-cache"];

/// The nearest folder upward with `.git` or `tfsift.toml`; else the working directory, if that
/// holds `path`; else the folder of `path` itself.
pub(super) fn project_root(path: &Path, working_dir: &Path) -> PathBuf {
    let dir = if path.is_dir() { path } else { paths::parent(path) };
    let marked =
        dir.ancestors().find(|it| it.join(".git").exists() || it.join("tfsift.toml").exists());
    marked.unwrap_or(if dir.starts_with(working_dir) { working_dir } else { dir }).to_owned()
}

/// Whether Terraform or OpenTofu reads a file of this name as configuration.
pub(super) fn is_configuration(name: &str) -> bool {
    let stem = name.strip_suffix(".json").unwrap_or(name);
    !name.starts_with('.') && stem.rsplit_once('.').is_some_and(|it| matches!(it.1, "tf" | "tofu"))
}

#[derive(Default)]
pub(super) struct Listing {
    /// The configuration files of each directory, ignored ones included: Terraform reads those too.
    pub modules: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Files that may pass values to Terraform, likewise.
    pub sources: Vec<PathBuf>,
    /// The listed files that `.gitignore` excludes.
    pub ignored: FxHashSet<PathBuf>,
    pub unreadable: Vec<(PathBuf, String)>,
    pub ignore_files: Vec<Gitignore>,
}

fn ignore_file(dir: &Path) -> Option<Gitignore> {
    let files: Vec<_> = [".git/info/exclude", ".gitignore"]
        .map(|it| dir.join(it))
        .into_iter()
        .filter(|it| it.is_file())
        .collect();
    let mut builder = (!files.is_empty()).then(|| GitignoreBuilder::new(dir))?;
    for file in files {
        // A line that is no valid pattern is skipped, as git does.
        builder.add(file);
    }
    builder.build().ok()
}

impl Listing {
    /// Walks `root`. What is named in `targets` is listed even if it is ignored.
    pub fn of(root: &Path, targets: &[PathBuf]) -> Self {
        let mut listing = Self::default();
        // The ignore files of the directories above the current entry, each with its depth.
        let mut active: Vec<(usize, usize)> = Vec::new();
        let mut entries = WalkDir::new(root).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let reason = error
                        .io_error()
                        .map_or_else(|| error.to_string(), |it| it.kind().to_string());
                    listing.unreadable.push((
                        error.path().unwrap_or(root).to_owned(),
                        format!("cannot read the directory: {reason}"),
                    ));
                    continue;
                }
            };
            let (path, name, is_dir) =
                (entry.path(), paths::file_name(entry.path()), entry.file_type().is_dir());
            if !is_dir && !is_configuration(name) && !inputs::is_source(path) {
                continue;
            }
            active.retain(|&(depth, _)| depth < entry.depth());
            let verdict = active
                .iter()
                .rev()
                .map(|it| listing.ignore_files[it.1].matched(path, is_dir))
                .find(|it| !it.is_none());
            let is_excluded = matches!(verdict, Some(Match::Ignore(_)))
                || (is_dir && SKIPPED_DIRS.contains(&name));
            let is_ignored = is_excluded && !targets.iter().any(|it| it.starts_with(path));
            if is_dir && is_ignored {
                entries.skip_current_dir();
            } else if is_dir {
                active.extend(
                    ignore_file(path).map(|file| listing.add_ignore_file(entry.depth(), file)),
                );
            } else {
                listing.add_file(path, is_ignored);
            }
        }
        listing
    }

    fn add_ignore_file(&mut self, depth: usize, file: Gitignore) -> (usize, usize) {
        self.ignore_files.push(file);
        (depth, self.ignore_files.len() - 1)
    }

    fn add_file(&mut self, path: &Path, is_ignored: bool) {
        if is_configuration(paths::file_name(path)) {
            self.modules.entry(paths::parent(path).to_owned()).or_default().push(path.to_owned());
        } else {
            self.sources.push(path.to_owned());
        }
        if is_ignored {
            self.ignored.insert(path.to_owned());
        }
    }
}
