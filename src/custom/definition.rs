//! One `rule` block. It holds no tree, so that it can outlive a check.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use globset::GlobMatcher;

use crate::diag::Severity;
use crate::language::DeclKind;
use crate::model::Address;
use crate::source::{FileId, Name, Span};
use crate::value::Value;

pub struct Definition {
    /// With its prefix.
    pub name: Name,
    pub severity: Severity,
    pub description: Option<String>,
    pub examples: Vec<Example>,
    pub(super) page: String,
    /// The file, and which of its blocks.
    pub file: FileId,
    pub(super) index: usize,
    pub header: Span,
    pub(super) targets: Vec<Target>,
    pub(super) reads: Reads,
    /// The `locals` of the file, as one object.
    pub(super) locals: OnceLock<Value>,
}

/// One entry of `on`.
pub(super) struct Target {
    pub kind: DeclKind,
    /// For the type, or else the name.
    pub pattern: GlobMatcher,
}

pub struct Example {
    pub must_pass: bool,
    pub code: String,
    pub line: usize,
}

/// What the expressions of a rule read.
#[derive(Default)]
pub(super) struct Reads {
    /// The name of each attribute that is read of anything.
    pub names: BTreeSet<Name>,
    /// Those that are looped over or counted.
    pub lists: BTreeSet<Name>,
    /// Those that are read of `self`, unless it is used as a whole.
    pub own: Option<BTreeSet<Name>>,
    /// The same for `condition` alone.
    pub tested: Vec<Name>,
    pub provider: bool,
}

impl Definition {
    pub(super) fn is_on(&self, address: Address) -> bool {
        let label = if address.type_name.is_empty() { address.name } else { address.type_name };
        self.targets
            .iter()
            .any(|target| target.kind == address.kind && target.pattern.is_match(label))
    }

    /// Whether it is for this one type alone.
    pub(super) fn is_only_on(&self, type_name: &str) -> bool {
        matches!(&*self.targets, [only] if only.pattern.glob().glob() == type_name)
    }
}
