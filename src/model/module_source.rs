//! The forms of a module's `source`. Nothing else looks into its text.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Package;

const GIT_HOSTS: [&str; 2] = ["github.com/", "bitbucket.org/"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleSource<'s> {
    /// A path that starts with `./` or `../`.
    Local(&'s str),
    /// Any other path. Terraform copies such a module, while terragrunt reads it in place.
    Path(&'s str),
    /// `NAMESPACE/NAME/SYSTEM`, perhaps after a host and before a subdirectory.
    Registry(&'s str),
    Remote(Remote<'s>),
}

/// A repository or an archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remote<'s> {
    pub vcs: Option<Vcs>,
    url: &'s str,
    /// What follows the `//`.
    pub subdirectory: &'s str,
    /// What follows the `?`.
    query: Option<&'s str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vcs {
    Git,
    Mercurial,
}

impl<'s> ModuleSource<'s> {
    pub fn parse(text: &'s str) -> Self {
        match text.split(['/', '\\']).next() {
            Some("." | "..") => Self::Local(text),
            _ if text.starts_with(['.', '/']) => Self::Path(text),
            _ if is_registry_address(text) => Self::Registry(text),
            _ => Self::Remote(Remote::parse(text)),
        }
    }

    /// Why Terraform cannot read `text` as a source at all.
    pub fn flaw(text: &str) -> Option<&'static str> {
        const BARE_PATH: &str = "a local path starts with `./` or `../`";
        let leaves = |subdirectory: &str| subdirectory.split('/').next() == Some("..");
        match ModuleSource::parse(text) {
            _ if text.is_empty() => Some("it is empty"),
            ModuleSource::Local("." | "..") => Some(BARE_PATH),
            ModuleSource::Local(_) => None,
            ModuleSource::Path(path) => path.starts_with('.').then_some(BARE_PATH),
            ModuleSource::Registry(address) => {
                let (package, subdirectory) = address.split_once("//").unwrap_or((address, ""));
                let mut parts = package.rsplit('/');
                let is_system = parts.next().is_some_and(|it| {
                    it.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9'))
                });
                if !is_system || parts.take(2).any(|name| name.ends_with(['-', '_'])) {
                    return Some(
                        "a registry address is `NAMESPACE/NAME/SYSTEM`, with only small letters and digits in the last part",
                    );
                }
                leaves(subdirectory).then_some("its subdirectory leaves the package")
            }
            ModuleSource::Remote(remote) if leaves(remote.subdirectory) => {
                Some("its subdirectory leaves the package")
            }
            ModuleSource::Remote(remote) => flaw_of_url(remote.url),
        }
    }

    pub fn is_local(self) -> bool {
        matches!(self, Self::Local(_))
    }

    /// What Terraform downloads for it, and the directory within that.
    pub fn package(self) -> Option<(Package, &'s str)> {
        match self {
            Self::Local(_) | Self::Path(_) => None,
            Self::Registry(text) => {
                let (address, subdirectory) = text.split_once("//").unwrap_or((text, ""));
                Some((Package::in_registry(address), subdirectory.trim_matches('/')))
            }
            Self::Remote(remote) => Some((Package::at(remote), remote.subdirectory)),
        }
    }

    /// Whether `terraform init` would record this source as `recorded`, which spells out the
    /// registry's host and the protocol.
    pub fn is_recorded_as(self, recorded: ModuleSource) -> bool {
        match (self, recorded) {
            (Self::Path(written), ModuleSource::Remote(recorded)) => {
                recorded.url.ends_with(written)
            }
            // Each tool fills in a host of its own.
            (Self::Registry(written), ModuleSource::Registry(recorded))
                if recorded.split_once('/').is_some_and(|(_, rest)| rest == written) =>
            {
                true
            }
            _ => self.package().is_some_and(|own| Some(own) == recorded.package()),
        }
    }
}

fn flaw_of_url(url: &str) -> Option<&'static str> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let located = r"^(?:$|[/\\]|[A-Za-z][-+.\w]*:|git@[^:]+:|(?:github\.com|bitbucket\.org)/[^/]*/)|(?:amazonaws|googleapis)\.com/";
        let odd_port = r"^\w+://(?:[^/]*@)?[^/:@\[]+:\d*[^/@\d][^/@]*(?:/|$)";
        [located, odd_port].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    if PATTERNS[1].is_match(url) {
        return Some("in a URL, a `/` follows the host, and a `:` only brings in a port");
    }
    (!PATTERNS[0].is_match(url)).then_some(
        "it is no URL, no `NAMESPACE/NAME/SYSTEM`, and no path that starts with `./` or `../`",
    )
}

fn is_registry_address(text: &str) -> bool {
    let parts: Vec<_> = text.split("//").next().unwrap_or(text).split('/').collect();
    let is_name = |part: &&str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
    };
    let is_host = |host: &str| {
        host.contains('.')
            && !host.contains("::")
            && !host.contains('@')
            && !GIT_HOSTS.iter().any(|known| text.starts_with(known))
    };
    match &*parts {
        [_, _, _] => parts.iter().all(is_name),
        [host, rest @ ..] => rest.len() == 3 && is_host(host) && rest.iter().all(is_name),
        [] => false,
    }
}

impl<'s> Remote<'s> {
    fn parse(text: &'s str) -> Self {
        let is_git =
            text.starts_with("git@") || GIT_HOSTS.iter().any(|host| text.starts_with(host));
        let (vcs, rest) = match text.split_once("::") {
            Some(("git", rest)) => (Some(Vcs::Git), rest),
            Some(("hg", rest)) => (Some(Vcs::Mercurial), rest),
            _ => (is_git.then_some(Vcs::Git), text),
        };
        let (address, query) = rest.split_once('?').map_or((rest, None), |(a, b)| (a, Some(b)));
        let scheme_length = address.find("://").map_or(0, |at| at + "://".len());
        let (url, subdirectory) = match address[scheme_length..].split_once("//") {
            Some((before, after)) => (&address[..scheme_length + before.len()], after),
            // Without a scheme, whatever follows the repository's name is a subdirectory.
            None if text.starts_with(GIT_HOSTS[0]) => address
                .match_indices('/')
                .nth(2)
                .map_or((address, ""), |(at, _)| address.split_at(at)),
            None => (address, ""),
        };
        Self { vcs, url, subdirectory: subdirectory.trim_matches('/'), query }
    }

    /// Whether the text went on past the address, so that no more of that can follow.
    pub fn has_query(self) -> bool {
        self.query.is_some()
    }

    pub(super) fn parameters(self) -> impl Iterator<Item = (&'s str, &'s str)> {
        self.query
            .into_iter()
            .flat_map(|query| query.split('&'))
            .filter_map(|pair| pair.split_once('='))
    }

    pub fn parameter(self, name: &str) -> Option<&'s str> {
        self.parameters()
            .find(|(key, value)| *key == name && !value.is_empty())
            .map(|(_, value)| value)
    }

    /// The branch, tag or commit that it asks for.
    pub fn revision(self) -> Option<&'s str> {
        self.parameter("ref").or_else(|| self.parameter("rev"))
    }

    pub(super) fn repository(self) -> String {
        repository_name(self.url)
    }
}

/// Reduces the many spellings of a git URL to `host/owner/name`.
pub(super) fn repository_name(url: &str) -> String {
    let parsed = gix_url::parse(url).ok();
    let name = parsed.as_ref().and_then(|parts| {
        Some(format!("{}/{}", parts.host()?, parts.path.to_string().trim_start_matches('/')))
    });
    name.as_deref().unwrap_or(url).trim_end_matches('/').trim_end_matches(".git").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remote(text: &str) -> Remote<'_> {
        let ModuleSource::Remote(remote) = ModuleSource::parse(text) else { panic!("{text}") };
        remote
    }

    #[test]
    fn sources_are_told_apart() {
        for text in ["team/vpc/aws", "host.test/team/vpc/aws//modules/a"] {
            assert_eq!(ModuleSource::parse(text), ModuleSource::Registry(text));
        }
        assert!(ModuleSource::parse("../a/b").is_local());
        assert_eq!(remote("github.com/team/a/b").vcs, Some(Vcs::Git));
        assert_eq!(remote("s3::https://a.test/b/c").vcs, None);
        assert_eq!(remote("git@a.test:b.git//c?depth=1&ref=v1").revision(), Some("v1"));
    }

    #[test]
    fn spellings_of_one_url_agree() {
        for url in [
            "git::https://host.test/Team/infra.git//a/b?ref=v1",
            "git::ssh://git@host.test/team/infra//a/b",
            "git@host.test:team/infra.git//a/b",
            "host.test/team/infra//a/b",
        ] {
            let found = remote(url);
            assert_eq!((&*found.repository(), found.subdirectory), ("host.test/team/infra", "a/b"));
        }
    }

    #[test]
    fn a_record_is_of_the_same_source_or_stale() {
        for (written, recorded, is_same) in [
            ("corp/vpc/aws//a", "registry.opentofu.org/corp/vpc/aws//a", true),
            ("corp/vpc/aws", "host.test/megacorp/vpc/aws", false),
            ("corp/vpc/aws", "corp/vpc/aws//a", false),
            (
                "git@a.test:b/c.git//d?ref=e/f&depth=1",
                "git::ssh://git@a.test/b/c.git//d?depth=1&ref=e%2Ff",
                true,
            ),
            ("git@a.test:b/c.git?ref=v1", "git::ssh://git@a.test/b/c.git?ref=v2", false),
            ("github.com/b/c/d?ref=v1", "git::https://github.com/b/c.git//d?ref=v1", true),
        ] {
            assert_eq!(
                ModuleSource::parse(written).is_recorded_as(ModuleSource::parse(recorded)),
                is_same,
                "{written}"
            );
        }
    }
}
