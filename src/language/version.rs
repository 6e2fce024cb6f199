//! Versions, and the sets of them that constraints admit: of Terraform, a provider or a module.

use std::fmt;
use std::sync::LazyLock;

use regex_lite::Regex;
use version_ranges::Ranges;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub struct Version(pub(super) [u64; 3]);

impl Version {
    pub const ZERO: Self = Self([0; 3]);
    /// A pre-release or a build counts as its release.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_parts(text).map(|(version, _)| version)
    }

    /// The version, and how many of its parts were written.
    fn parse_parts(text: &str) -> Option<(Self, usize)> {
        let release = text.trim().trim_start_matches('v').split(['-', '+']).next()?;
        let (mut parts, mut written) = ([0; 3], 0);
        for part in release.split('.') {
            *parts.get_mut(written)? = part.parse().ok()?;
            written += 1;
        }
        (!text.contains(',')).then_some((Self(parts), written))
    }

    /// All three parts, as a file's name or a lock file has them.
    pub fn in_full(self) -> String {
        self.0.map(|part| part.to_string()).join(".")
    }

    /// The versions that have the same first part.
    pub fn major(self) -> Versions {
        Versions::since(Self([self.0[0], 0, 0])).and(&Versions::before(self.next(1)))
    }

    /// The least version that differs in one of the first `length` parts.
    fn next(self, length: usize) -> Self {
        let mut parts = self.0;
        parts[length..].fill(0);
        parts[length - 1] = parts[length - 1].saturating_add(1);
        Self(parts)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [major, minor, 0] => write!(f, "{major}.{minor}"),
            [major, minor, patch] => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

/// Terraform reads the constraints on providers more strictly than others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    General,
    Provider,
}

impl Grammar {
    /// The first of the comma-separated `constraints` that Terraform cannot read.
    pub fn flaw(self, constraints: &str) -> Option<&str> {
        const OPERATOR: &str = "^(?:!?=|[<>]=?|~>)?";
        const SUFFIX: &str = r"(?:[-A-Za-z~][-.~\w]*)?(?:\+[-.~\w]+)?$";
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [r"\s*v?\d+(?:\.\d+)*", r" ?\d+(?:\.\d+){0,2}"].map(|release| {
                Regex::new(&[OPERATOR, release, SUFFIX].concat()).expect("the pattern is valid")
            })
        });
        constraints.split(',').map(str::trim).find(|one| !PATTERNS[self as usize].is_match(one))
    }
}

/// Each range takes in its start and leaves out its end, so that none is empty without showing it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions(Ranges<Version>);

impl Versions {
    pub fn all() -> Self {
        Self::since(Version::ZERO)
    }

    pub fn since(first: Version) -> Self {
        Self(Ranges::higher_than(first))
    }

    pub fn before(first: Version) -> Self {
        Self(Ranges::strictly_lower_than(first))
    }

    pub fn after(last: Version) -> Self {
        Self::since(last.next(3))
    }

    pub fn only(version: Version) -> Self {
        Self(Ranges::between(version, version.next(3)))
    }

    /// Reads constraints such as `~> 1.5, != 1.6.0`.
    pub fn parse(constraints: &str) -> Option<Self> {
        Self::read(constraints, Grammar::General)
    }

    pub fn read(constraints: &str, grammar: Grammar) -> Option<Self> {
        let mut each = constraints.split(',');
        each.try_fold(Self::all(), |all, constraint| {
            Some(all.and(&Self::parse_one(constraint.trim(), grammar)?))
        })
    }

    fn parse_one(constraint: &str, grammar: Grammar) -> Option<Self> {
        let (operator, bound) = constraint.split_at(constraint.find(char::is_alphanumeric)?);
        let (bound, written) = Version::parse_parts(bound)?;

        Some(match operator.trim() {
            "" | "=" => Self::only(bound),
            "!=" => Self(Self::only(bound).0.complement()),
            ">" => Self::after(bound),
            ">=" => Self::since(bound),
            "<" => Self::before(bound),
            "<=" => Self::before(bound.next(3)),
            "~>" if written == 1 && grammar == Grammar::General => Self::since(bound),
            "~>" => Self::since(bound).and(&Self::before(bound.next((written - 1).max(1)))),
            _ => return None,
        })
    }

    #[must_use]
    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.intersection(&other.0))
    }

    pub fn contains(&self, version: Version) -> bool {
        self.0.contains(&version)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn meet(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn versions(constraints: &str) -> Versions {
        Versions::parse(constraints).unwrap()
    }

    #[test]
    fn the_pessimistic_operator_frees_the_last_part() {
        assert_eq!(versions("~> 1.5"), versions(">= 1.5.0, < 2"));
        assert_eq!(versions("~> 1.5.0"), versions(">= 1.5, < 1.6"));
        assert!(!versions(">= 1.3, != 1.4.1, < 2").contains(Version([1, 4, 1])));
        assert_eq!(Versions::parse("latest"), None);
        assert_eq!(Versions::read("~> 5", Grammar::Provider), Versions::parse(">= 5, < 6"));
    }

    #[test]
    fn ranges_meet_only_in_a_version_that_can_exist() {
        assert!(versions("~> 1.5.0").meet(&versions("< 1.10")));
        assert!(!versions("> 1.2.3").meet(&versions("< 1.2.4")));
        assert!(!versions(">= 1.12.0-rc1").meet(&versions("< 1.12")));
    }
}
