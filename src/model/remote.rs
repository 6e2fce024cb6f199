//! The forms of a module `source` that is not a path.

/// A source that git or Mercurial fetches.
pub struct Checkout<'s> {
    pub is_git: bool,
    query: &'s str,
}

const GIT_HOSTS: [&str; 2] = ["github.com/", "bitbucket.org/"];

impl<'s> Checkout<'s> {
    pub fn parse(source: &'s str) -> Option<Self> {
        let is_git = ["git::", "git@"].iter().chain(&GIT_HOSTS).any(|it| source.starts_with(it));
        let query = source.split_once('?').map_or("", |it| it.1);
        (is_git || source.starts_with("hg::")).then_some(Self { is_git, query })
    }

    pub fn parameter(&self, name: &str) -> Option<&'s str> {
        let mut pairs = self.query.split('&').filter_map(|it| it.split_once('='));
        pairs.find(|it| it.0 == name && !it.1.is_empty()).map(|it| it.1)
    }

    /// The branch, tag or commit that it asks for.
    pub fn revision(&self) -> Option<&'s str> {
        self.parameter("ref").or_else(|| self.parameter("rev"))
    }
}

/// Whether `source` is `NAMESPACE/NAME/SYSTEM`, perhaps after a host and before a subdirectory.
pub fn is_registry_source(source: &str) -> bool {
    let parts: Vec<_> = source.split("//").next().unwrap_or(source).split('/').collect();
    let is_name = |part: &&str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
    };
    let is_host = |host: &str| {
        host.contains('.')
            && !host.starts_with('.')
            && !host.contains("::")
            && !host.contains('@')
            && !GIT_HOSTS.iter().any(|it| source.starts_with(it))
    };
    match &*parts {
        [_, _, _] => parts.iter().all(is_name),
        [host, rest @ ..] => rest.len() == 3 && is_host(host) && rest.iter().all(is_name),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_are_told_apart() {
        for source in ["team/vpc/aws", "host.test/team/vpc/aws//modules/a"] {
            assert!(is_registry_source(source) && Checkout::parse(source).is_none(), "{source}");
        }
        for source in ["./a/b", "../a/b/c", "github.com/team/a/b", "s3::https://a.test/b/c", "a/b"]
        {
            assert!(!is_registry_source(source), "{source}");
        }
        assert_eq!(
            Checkout::parse("git@a.test:b.git//c?depth=1&ref=v1").unwrap().revision(),
            Some("v1")
        );
    }
}
