//! The failures of a project, under names that they keep while it is edited.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diag::{Diagnostic, Severity, Subject};
use crate::rules::{Finding, Group, RuleSet};
use crate::source::{FileId, Name, Sources, Span};

/// A finding's identity while the text around it moves: what is written there stands for its place.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Trace {
    pub(super) file: FileId,
    rule: Name,
    subject: Subject,
    /// Left out where the subject has the expression that fails.
    written: Option<String>,
    pub(super) is_certain: bool,
}

/// An error, or a warning that the code may fail.
#[derive(Clone, Default)]
pub struct Failure {
    pub(super) places: FxHashSet<Span>,
    pub(super) message: String,
}

pub type Failures = FxHashMap<Trace, Failure>;

impl Trace {
    /// Stands for a change to `file` that no fix asked for, and so no rule reports.
    pub(super) fn damage(file: FileId) -> Self {
        Self {
            file,
            rule: Name::default(),
            subject: Subject::default(),
            written: None,
            is_certain: true,
        }
    }

    pub(super) fn is_damage(&self) -> bool {
        self.rule.is_empty()
    }

    pub(super) fn of(sources: &Sources, finding: &Diagnostic) -> Self {
        Self::new(
            sources,
            &finding.rule,
            &finding.subject,
            finding.primary.span,
            finding.own_severity,
        )
    }

    fn new(
        sources: &Sources,
        rule: &Name,
        subject: &Subject,
        span: Span,
        severity: Severity,
    ) -> Self {
        let written = || {
            sources
                .file(span.file)
                .text
                .get(span.range())
                .unwrap_or_default()
                .split_whitespace()
                .collect()
        };
        Self {
            file: span.file,
            rule: rule.clone(),
            subject: subject.clone(),
            written: subject.failure.is_none().then(written),
            is_certain: severity == Severity::Error,
        }
    }
}

/// Adds those of `findings` that are failures.
pub fn trace(sources: &Sources, rules: &RuleSet, findings: &[Finding], failures: &mut Failures) {
    for finding in findings {
        let group = || rules.find(&finding.rule).map(|rule| rule.group);
        let is_failure = |severity: &Severity| match severity {
            Severity::Error => {
                group().is_some_and(|group| group.is_default() && group != Group::Custom)
            }
            Severity::Warning => group() == Some(Group::Correctness),
            Severity::Notice => false,
        };
        if let Some(severity) = finding.verdict().severity().filter(is_failure) {
            let span = finding.primary.span;
            let failure = failures
                .entry(Trace::new(sources, &finding.rule, &finding.subject, span, severity))
                .or_default();
            failure.places.insert(span);
            failure.message.clone_from(&finding.message);
        }
    }
}
