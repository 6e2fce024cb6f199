//! Which releases of which tool have something.

use std::fmt;

use super::{Version, Versions};

/// The tool that runs a module.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Terraform,
    OpenTofu,
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Terraform { "Terraform" } else { "OpenTofu" })
    }
}

/// The first release of each tool that has something. OpenTofu counts as having all of Terraform's
/// numbers from before it split off, as a version constraint does not name the tool.
#[derive(Clone, Copy, Debug)]
pub struct Since {
    terraform: Option<Version>,
    opentofu: Option<Version>,
}

impl Since {
    pub(super) const ALWAYS: Self = Self::both(0, 0);

    pub(super) const fn both(major: u64, minor: u64) -> Self {
        Self::terraform(major, minor).and_opentofu(major, minor)
    }

    pub(super) const fn terraform(major: u64, minor: u64) -> Self {
        Self { terraform: Some(Version([major, minor, 0])), opentofu: None }
    }

    pub(super) const fn opentofu(major: u64, minor: u64) -> Self {
        Self { terraform: None, opentofu: Some(Version([major, minor, 0])) }
    }

    pub(super) const fn and_opentofu(self, major: u64, minor: u64) -> Self {
        Self { terraform: self.terraform, ..Self::opentofu(major, minor) }
    }

    /// The first release of `dialect`, or else of whichever tool had it first.
    pub fn first(self, dialect: Option<Dialect>) -> Option<Version> {
        match dialect {
            Some(Dialect::Terraform) => self.terraform,
            Some(Dialect::OpenTofu) => self.opentofu,
            None => self.terraform.into_iter().chain(self.opentofu).min(),
        }
    }

    /// The tool that has it, if the other has not.
    pub fn only(self) -> Option<Dialect> {
        match (self.terraform, self.opentofu) {
            (Some(_), None) => Some(Dialect::Terraform),
            (None, Some(_)) => Some(Dialect::OpenTofu),
            _ => None,
        }
    }

    /// Whether one of `versions` has it.
    pub fn is_in_any(self, versions: &Versions, dialect: Option<Dialect>) -> bool {
        self.first(dialect).is_some_and(|first| versions.meet(&Versions::since(first)))
    }

    /// Whether one of `versions` lacks it, whichever tool they may be of.
    pub fn is_missing_in_any(self, versions: &Versions, dialect: Option<Dialect>) -> bool {
        self.first(dialect).is_none_or(|first| versions.meet(&Versions::before(first)))
    }
}

/// Terraform's first release with it, which is the number that users know.
impl fmt::Display for Since {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.terraform.or(self.opentofu).map_or(Ok(()), |first| first.fmt(f))
    }
}

/// Behaviour that came with some release.
pub mod features {
    use super::Since;

    /// Earlier releases had another language.
    pub const CURRENT_SYNTAX: Since = Since::both(0, 12);
    /// A value is sensitive if what it derives from is.
    pub const SENSITIVE_VALUES: Since = Since::both(0, 14);
    /// `list(...)` and `map(...)` are errors.
    pub const NO_COLLECTION_FUNCTIONS: Since = Since::both(0, 15);
    /// `terraform.workspace` is the real name in a remote run.
    pub const REMOTE_WORKSPACE_NAME: Since = Since::both(1, 1);
    /// `contains` can look for null.
    pub const CONTAINS_NULL: Since = Since::terraform(1, 16).and_opentofu(1, 13);
    /// Of the releases from this one on, it is known which functions each has.
    pub const STABLE_LANGUAGE: Since = Since::both(1, 0);
    /// `&&` and `||` hide a failure on their other side.
    pub const SHORT_CIRCUIT: Since = Since::terraform(1, 12).and_opentofu(1, 10);
    /// Only the provisioners in the table exist.
    pub const BUILT_IN_PROVISIONERS: Since = Since::both(0, 15);
    pub const FEWER_BACKENDS: Since = Since::both(1, 3);
    /// A type may have `optional` attributes, and `experiments` is an error.
    pub const OPTIONAL_ATTRIBUTES: Since = Since::both(1, 3);
    pub const PROVIDER_FUNCTIONS: Since = Since::terraform(1, 8).and_opentofu(1, 7);
    /// A `moved` block may change a resource's type.
    pub const MOVES_ACROSS_TYPES: Since = Since::terraform(1, 8).and_opentofu(1, 10);
    /// A validation may read more than its own variable.
    pub const OPEN_VALIDATIONS: Since = Since::both(1, 9);
    pub const IMPORT_IN_MODULES: Since = Since::terraform(1, 15);
    /// A module's `source` and `version` may read locals and `const` variables.
    pub const COMPUTED_SOURCE: Since = Since::terraform(1, 15).and_opentofu(1, 8);
    /// They may read any variable, and so may a backend.
    pub const VARIABLES_AT_INIT: Since = Since::opentofu(1, 8);
}
