//! The JSON format. Programs rely on it: fields may be added, but never changed or removed.

use std::io::{self, Write};

use serde::Serialize;

use super::Printer;
use crate::diag;
use crate::diag::{Diagnostic, Safety, Severity};
use crate::engine::{Aligner, Report};
use crate::source::{Position, Span, paths};

#[derive(Serialize)]
struct Output<'r> {
    version: u32,
    findings: Vec<Finding<'r>>,
    unchecked: Vec<Unchecked>,
    summary: Summary,
}

#[derive(Serialize)]
struct Unchecked {
    kind: &'static str,
    reason: String,
    path: String,
    start: Option<Position>,
    end: Option<Position>,
}

#[derive(Serialize)]
struct Finding<'r> {
    rule: &'r str,
    severity: Severity,
    message: &'r str,
    #[serde(flatten)]
    place: Place,
    related: Vec<Related<'r>>,
    environments: &'r [String],
    help: Option<&'r str>,
    fix: Option<Fix<'r>>,
}

#[derive(Serialize)]
struct Fix<'r> {
    title: &'r str,
    safety: Safety,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    #[serde(flatten)]
    place: Place,
    text: String,
}

#[derive(Serialize)]
struct Related<'r> {
    #[serde(flatten)]
    place: Place,
    message: &'r str,
}

#[derive(Serialize)]
struct Place {
    path: String,
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    errors: usize,
    warnings: usize,
    notices: usize,
    unchecked: usize,
    baselined: usize,
    stale: usize,
    fixed: usize,
    safe_fixes: usize,
    unsafe_fixes: usize,
}

pub(super) fn print(printer: &Printer, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let summary = Summary {
        files: report.files,
        errors: report.count(Severity::Error),
        warnings: report.count(Severity::Warning),
        notices: report.count(Severity::Notice),
        unchecked: report.unchecked.len(),
        baselined: report.known,
        stale: report.stale,
        fixed: report.fixed,
        safe_fixes: report.fixable(Safety::Safe),
        unsafe_fixes: report.fixable(Safety::Unsafe) - report.fixable(Safety::Safe),
    };
    let mut aligner = Aligner::new(printer.sources());
    let findings = report.findings.iter().map(|it| finding(printer, &mut aligner, it)).collect();
    let unchecked = report.unchecked.iter().map(|diag::Unchecked { why, at }| Unchecked {
        kind: why.kind(),
        reason: why.to_string(),
        path: paths::relative(at.path(printer.sources()), printer.base),
        start: at.span().map(|span| printer.start(span)),
        end: at.span().map(|span| printer.end(span)),
    });
    super::text::write_json(
        &Output { version: 1, findings, unchecked: unchecked.collect(), summary },
        out,
    )
}

fn finding<'r>(printer: &Printer, aligner: &mut Aligner, it: &'r Diagnostic) -> Finding<'r> {
    let place = |span: Span| Place {
        path: printer.path(span),
        start: printer.start(span),
        end: printer.end(span),
    };
    Finding {
        rule: &it.rule,
        severity: it.severity,
        message: &it.message,
        place: place(it.primary.span),
        related: it
            .related
            .iter()
            .map(|label| Related { place: place(label.span), message: &label.message })
            .collect(),
        environments: &it.environments,
        help: it.help.as_deref(),
        fix: it.fix.as_ref().map(|fix| {
            let edits = aligner
                .edits(fix)
                .into_iter()
                .map(|it| Edit { place: place(it.span), text: it.text });
            Fix { title: &fix.title, safety: fix.safety, edits: edits.collect() }
        }),
    }
}
