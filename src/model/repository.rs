//! Recognises module sources that are git URLs of the project's own repository.

use std::path::{Path, PathBuf};

#[derive(Debug, Default)]
pub struct Repository {
    pub root: PathBuf,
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

impl Repository {
    pub fn at(root: &Path) -> Self {
        let config = crate::source::read_bytes(&root.join(".git/config")).unwrap_or_default();
        let config = String::from_utf8_lossy(&config);
        let urls = config
            .lines()
            .filter_map(|line| line.split_once('='))
            .filter(|it| it.0.trim() == "url");
        Self { root: root.to_owned(), remotes: urls.map(|it| split(it.1.trim()).0).collect() }
    }

    /// The directory that `source` names, if it points into this repository.
    pub fn locate(&self, source: &str) -> Option<PathBuf> {
        let (repository, path) = (!self.remotes.is_empty()).then(|| split(source))?;
        self.remotes.contains(&repository).then(|| self.root.join(path.trim_start_matches('/')))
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
