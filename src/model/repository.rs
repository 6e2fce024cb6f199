//! What git knows of a project: the URLs of its own repository, and what it ignores.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use filetime::FileTime;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Remote;
use super::module_source::repository_name;
use crate::diag::contain;
use crate::source::{FileSystem, is_configuration};

#[derive(Debug)]
pub struct Repository {
    /// The project's root, which may lie below the top of the work tree.
    pub root: PathBuf,
    pub top: PathBuf,
    git_dir: PathBuf,
    /// Each remote, as `host/owner/name`.
    remotes: Vec<String>,
    /// The configuration files in git's index, sorted.
    tracked: OnceLock<Vec<PathBuf>>,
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

/// Where git keeps the index. In a linked work tree or a submodule, `.git` is a file that says so.
fn own_git_dir(files: &dyn FileSystem, top: &Path) -> PathBuf {
    let own = top.join(".git");
    let linked = read_text(files, &own)
        .and_then(|text| Some(top.join(text.strip_prefix("gitdir:")?.trim())));
    linked.unwrap_or(own)
}

/// Where it keeps the settings that all work trees share.
fn git_dir(files: &dyn FileSystem, top: &Path) -> PathBuf {
    let dir = own_git_dir(files, top);
    read_text(files, &dir.join("commondir")).map(|text| dir.join(text.trim())).unwrap_or(dir)
}

/// To git, braces are plain characters.
fn without_alternatives(pattern: &str) -> String {
    pattern.replace("\\{", "{").replace("\\}", "}").replace('{', "\\{").replace('}', "\\}")
}

fn values(config: &str, section: &str, key: &str) -> Option<Vec<String>> {
    let config: gix_config::File = config.parse().ok()?;
    let found = config.sections_by_name(section)?.flat_map(|section| section.values(key));
    Some(found.map(|value| value.to_string()).collect())
}

impl Repository {
    pub fn at(files: &dyn FileSystem, root: &Path) -> Self {
        let top = files.repository(root).unwrap_or(root).to_owned();
        let git_dir = git_dir(files, &top);
        let config = read_text(files, &git_dir.join("config"));
        let urls = config.and_then(|config| values(&config, "remote", "url")).unwrap_or_default();
        let remotes = urls.iter().map(|url| repository_name(url)).collect();
        Self { root: root.to_owned(), top, git_dir, remotes, tracked: OnceLock::new() }
    }

    /// Whether git tracks a configuration file at or below `path`. No pattern ignores such a file.
    pub fn tracks(&self, files: &dyn FileSystem, path: &Path) -> bool {
        let tracked = self.tracked.get_or_init(|| self.read_index(files).unwrap_or_default());
        tracked
            .get(tracked.partition_point(|file| &**file < path))
            .is_some_and(|file| file.starts_with(path))
    }

    fn read_index(&self, files: &dyn FileSystem) -> Option<Vec<PathBuf>> {
        let path = own_git_dir(files, &self.top).join("index");
        let bytes = files.read(&path).ok()?;
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let decode = || {
            gix_index::State::from_bytes(
                &bytes,
                FileTime::zero(),
                gix_index::hash::Kind::Sha1,
                options,
            )
        };
        let (index, _) = contain(&path, decode).ok()?.ok()?;
        let names =
            index.entries().iter().filter_map(|entry| str::from_utf8(entry.path(&index)).ok());
        let mut tracked: Vec<_> = names
            .filter(|name| is_configuration(name.as_ref()))
            .map(|name| self.top.join(name))
            .collect();
        tracked.sort();
        Some(tracked)
    }

    /// Whether `path` lies in a submodule that is not checked out.
    pub(super) fn lacks_submodule_of(&self, files: &dyn FileSystem, path: &Path) -> bool {
        let config = read_text(files, &self.top.join(".gitmodules")).unwrap_or_default();
        let mut dirs = values(&config, "submodule", "path")
            .into_iter()
            .flatten()
            .map(|dir| self.top.join(dir));
        dirs.any(|dir| path.starts_with(&dir) && files.list(&dir).is_empty())
    }

    /// Whether `remote` is this same repository.
    pub(super) fn is_behind(&self, remote: Remote) -> bool {
        !self.remotes.is_empty() && self.remotes.contains(&remote.repository())
    }

    /// Whether that is its name, whoever owns this fork. Without a remote, its directory has to tell.
    pub fn is_called(&self, name: &str) -> bool {
        let dir = self.remotes.is_empty().then_some(self.top.as_path());
        let mut places = self.remotes.iter().map(Path::new).chain(dir);
        places.any(|place| place.file_name().is_some_and(|last| last.eq_ignore_ascii_case(name)))
    }

    /// The patterns that `dir` adds for all below it.
    pub fn ignore_file(&self, files: &dyn FileSystem, dir: &Path) -> Option<Gitignore> {
        let private = (dir == self.top).then(|| self.git_dir.join("info/exclude"));
        let paths = private.into_iter().chain([dir.join(".gitignore")]);
        let texts: Vec<_> = paths.filter_map(|path| read_text(files, &path)).collect();
        let mut builder = (!texts.is_empty()).then(|| GitignoreBuilder::new(dir))?;
        for line in texts.iter().flat_map(|text| text.trim_start_matches('\u{feff}').lines()) {
            // A line that is no valid pattern is skipped, as git does.
            _ = builder.add_line(None, &without_alternatives(line));
        }
        builder.build().ok()
    }

    fn above<'r>(&'r self, files: &'r dyn FileSystem) -> impl Iterator<Item = Gitignore> {
        let dirs = self.root.ancestors().skip(1).take_while(|dir| dir.starts_with(&self.top));
        dirs.filter_map(move |dir| self.ignore_file(files, dir))
    }

    fn is_hidden_by(&self, file: &Gitignore) -> bool {
        file.matched_path_or_any_parents(&self.root, true).is_ignore()
    }

    /// Whether the repository leaves the whole project out, as one for a home directory does.
    pub fn ignores_root(&self, files: &dyn FileSystem) -> bool {
        self.above(files).any(|file| self.is_hidden_by(&file))
    }

    /// Those above the root, inner ones first. One that ignores the whole project has no say in it.
    pub fn outer_ignore_files(&self, files: &dyn FileSystem) -> Vec<Gitignore> {
        self.above(files).filter(|file| !self.is_hidden_by(file)).collect()
    }
}
