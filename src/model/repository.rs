//! What git knows of a project: the URLs of its own repository, and what it ignores.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use crate::source::{paths, read_bytes};

#[derive(Debug, Default)]
pub struct Repository {
    /// The project's root, which may lie below the top of the work tree.
    pub root: PathBuf,
    top: PathBuf,
    /// Each remote, as `host/owner/name`.
    remotes: Vec<String>,
}

/// Reduces the many spellings of a git URL to `host/owner/name`, and splits off the `//` path.
fn split(url: &str) -> (String, &str) {
    let url = url.split('?').next().unwrap_or(url).trim_start_matches("git::");
    let url = url.split_once("://").map_or(url, |it| it.1);
    let (repository, path) = url.split_once("//").unwrap_or((url, ""));
    let repository = repository.rsplit('@').next().unwrap_or(repository);
    (
        repository.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase(),
        path,
    )
}

/// Whether the innermost of `files` that speaks of `path` itself ignores it. They come in that order.
pub fn git_ignores<'f>(
    files: impl Iterator<Item = &'f Gitignore>,
    path: &Path,
    is_dir: bool,
) -> bool {
    files
        .map(|it| it.matched(path, is_dir))
        .find(|it| !it.is_none())
        .is_some_and(|it| it.is_ignore())
}

fn read_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read_bytes(path).ok()?).into_owned())
}

/// Where git keeps its settings. In a linked work tree or a submodule, `.git` is a file that says so.
fn git_dir(top: &Path) -> PathBuf {
    let own = top.join(".git");
    let linked = read_text(&own).and_then(|it| Some(top.join(it.strip_prefix("gitdir:")?.trim())));
    let dir = linked.unwrap_or(own);
    read_text(&dir.join("commondir")).map(|it| dir.join(it.trim())).unwrap_or(dir)
}

impl Repository {
    pub fn at(root: &Path) -> Self {
        let top = paths::repository(root).unwrap_or(root).to_owned();
        let config = read_text(&git_dir(&top).join("config")).unwrap_or_default();
        let urls = config
            .lines()
            .filter_map(|line| line.split_once('='))
            .filter(|it| it.0.trim() == "url");
        Self { root: root.to_owned(), top, remotes: urls.map(|it| split(it.1.trim()).0).collect() }
    }

    /// The directory that `source` names, if it points into this repository.
    pub fn locate(&self, source: &str) -> Option<PathBuf> {
        let (repository, path) = (!self.remotes.is_empty()).then(|| split(source))?;
        self.remotes.contains(&repository).then(|| self.top.join(path.trim_start_matches('/')))
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn spellings_of_one_url_agree() {
        for url in [
            "git::https://host.test/Team/infra.git//a/b?ref=v1",
            "git@host.test:team/infra.git//a/b",
            "host.test/team/infra//a/b",
        ] {
            assert_eq!(split(url), ("host.test/team/infra".to_owned(), "a/b"));
        }
    }
}
