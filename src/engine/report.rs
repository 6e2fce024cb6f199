use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::fix::Failures;
use crate::diag::{Diagnostic, Fix, Safety, Severity, Unchecked};
use crate::rules::{Rule, RuleSet};
use crate::source::{FileId, Redactions};

/// What a check found.
#[derive(Default)]
pub struct Report {
    /// Sorted by place.
    pub findings: Vec<Diagnostic>,
    /// How many files were checked.
    pub files: usize,
    /// How many files were named one by one, but are excluded.
    pub excluded: usize,
    /// How many findings are left out, as a baseline has them.
    pub known: usize,
    /// How many findings a baseline has for what was checked that are no longer there.
    pub stale: usize,
    /// How many of the files that were checked have all rules turned off.
    pub without_rules: usize,
    /// Whether a finding is severe enough to fail the check.
    pub fails: bool,
    /// The paths whose findings are all here, with their links resolved.
    pub checked: Vec<PathBuf>,
    /// The root of each project.
    pub roots: Vec<PathBuf>,
    /// How many findings were fixed before the check.
    pub fixed: usize,
    /// Sorted by place.
    pub unchecked: Vec<Unchecked>,
    /// What must not be shown of the files that the findings are in.
    pub redactions: Redactions,
    /// All that were known, whether or not they ran.
    pub rules: RuleSet,
    /// What could not be checked or written at all.
    pub failures: Vec<(PathBuf, String)>,
    /// Of the files that fixes would edit, those at the paths that were named.
    pub(super) editable: FxHashSet<FileId>,
    /// Empty unless the settings ask for them.
    pub(super) traced: Failures,
    /// Whether fixing leaves in what is unused.
    pub(super) keeps_unused: bool,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|it| it.severity == severity).count()
    }

    /// The fix of `finding`, if it is `allowed` and keeps to the paths that were named.
    pub fn applicable<'f>(&self, finding: &'f Diagnostic, allowed: Safety) -> Option<&'f Fix> {
        if self.keeps_unused && self.rules.find(&finding.rule).is_some_and(Rule::finds_dead_code) {
            return None;
        }
        finding.fix.as_ref().filter(|fix| {
            fix.safety <= allowed
                && fix.edits.iter().all(|it| self.editable.contains(&it.span.file))
        })
    }

    pub fn fixable(&self, allowed: Safety) -> usize {
        self.findings.iter().filter_map(|it| self.applicable(it, allowed)).count()
    }
}
