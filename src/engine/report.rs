use std::path::PathBuf;

use rustc_hash::FxHashSet;

use crate::diag::{Diagnostic, Fix, Reason, Safety, Severity, Unchecked};
use crate::rules::RuleSet;
use crate::source::{FileId, Redactions, Sources};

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
    pub unchecked: Vec<Unchecked>,
    /// What must not be shown of the files that the findings are in.
    pub redactions: Redactions,
    /// All that were known, whether or not they ran.
    pub rules: RuleSet,
    /// What could not be checked or written at all.
    pub failures: Vec<(PathBuf, String)>,
    /// Of the files that fixes would edit, those at the paths that were named.
    pub(super) editable: FxHashSet<FileId>,
}

impl Report {
    /// A bug in tfsift fails the run, while anything else is only on record.
    pub(super) fn add_unchecked(
        &mut self,
        sources: &Sources,
        records: impl IntoIterator<Item = Unchecked>,
    ) {
        let mut seen: FxHashSet<_> = self.unchecked.iter().cloned().collect();
        for record in records.into_iter().filter(|record| seen.insert(record.clone())) {
            if record.why == Reason::Bug {
                self.failures.push((record.at.path(sources).to_owned(), record.why.to_string()));
            } else {
                self.unchecked.push(record);
            }
        }
    }
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|it| it.severity == severity).count()
    }

    /// The fix of `finding`, if it is `allowed` and keeps to the paths that were named.
    pub fn applicable<'f>(&self, finding: &'f Diagnostic, allowed: Safety) -> Option<&'f Fix> {
        finding.fix.as_ref().filter(|fix| {
            fix.safety <= allowed
                && fix.edits.iter().all(|it| self.editable.contains(&it.span.file))
        })
    }

    pub fn fixable(&self, allowed: Safety) -> usize {
        self.findings.iter().filter_map(|it| self.applicable(it, allowed)).count()
    }
}
