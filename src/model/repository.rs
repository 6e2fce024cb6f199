//! What git knows of a project: the URLs of its own repository, and what it ignores.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Remote;
use super::module_source::repository_name;
use crate::source::FileSystem;

#[derive(Debug)]
pub struct Repository {
    /// The project's root, which may lie below the top of the work tree.
    pub root: PathBuf,
    pub(super) top: PathBuf,
    git_dir: PathBuf,
    /// Each remote, as `host/owner/name`.
    remotes: Vec<String>,
}

/// Whether the innermost of `files` that speaks of `path` itself ignores it. They come in that order.
pub fn git_ignores<'f>(
    files: impl Iterator<Item = &'f Gitignore>,
    path: &Path,
    is_dir: bool,
) -> bool {
    let mut verdicts = files.map(|file| file.matched(path, is_dir));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}

fn read_text(files: &dyn FileSystem, path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&files.read(path).ok()?).into_owned())
}

/// Where git keeps its settings. In a linked work tree or a submodule, `.git` is a file that says so.
fn git_dir(files: &dyn FileSystem, top: &Path) -> PathBuf {
    let own = top.join(".git");
    let linked = read_text(files, &own)
        .and_then(|text| Some(top.join(text.strip_prefix("gitdir:")?.trim())));
    let dir = linked.unwrap_or(own);
    read_text(files, &dir.join("commondir")).map(|text| dir.join(text.trim())).unwrap_or(dir)
}

fn remotes(config: &str) -> Option<Vec<String>> {
    let config: gix_config::File = config.parse().ok()?;
    let urls = config.sections_by_name("remote")?.flat_map(|section| section.values("url"));
    Some(urls.map(|url| repository_name(&url.to_string())).collect())
}

impl Repository {
    pub fn at(files: &dyn FileSystem, root: &Path) -> Self {
        let top = files.repository(root).unwrap_or(root).to_owned();
        let git_dir = git_dir(files, &top);
        let config = read_text(files, &git_dir.join("config"));
        let remotes = config.as_deref().and_then(remotes).unwrap_or_default();
        Self { root: root.to_owned(), top, git_dir, remotes }
    }

    /// Whether `remote` is this same repository.
    pub(super) fn is_behind(&self, remote: Remote) -> bool {
        !self.remotes.is_empty() && self.remotes.contains(&remote.repository())
    }

    /// The patterns that `dir` adds for all below it.
    pub fn ignore_file(&self, files: &dyn FileSystem, dir: &Path) -> Option<Gitignore> {
        let private = (dir == self.top).then(|| self.git_dir.join("info/exclude"));
        let paths = private.into_iter().chain([dir.join(".gitignore")]);
        let texts: Vec<_> = paths.filter_map(|path| read_text(files, &path)).collect();
        let mut builder = (!texts.is_empty()).then(|| GitignoreBuilder::new(dir))?;
        for line in texts.iter().flat_map(|text| text.trim_start_matches('\u{feff}').lines()) {
            // A line that is no valid pattern is skipped, as git does.
            _ = builder.add_line(None, line);
        }
        builder.build().ok()
    }

    /// Those above the root, inner ones first. One that ignores the whole project has no say in it.
    pub fn outer_ignore_files(&self, files: &dyn FileSystem) -> Vec<Gitignore> {
        let above = self.root.ancestors().skip(1).take_while(|dir| dir.starts_with(&self.top));
        let found = above.filter_map(|dir| self.ignore_file(files, dir));
        found
            .filter(|file| !file.matched_path_or_any_parents(&self.root, true).is_ignore())
            .collect()
    }
}
