//! A Code Quality report for GitLab.

use std::io::{self, Write};

use serde_json::json;

use super::Printer;
use super::text::write_json;
use crate::diag::{Diagnostic, Severity};
use crate::engine::Report;

pub(super) fn print(printer: &Printer, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let issue = |(finding, fingerprint): (&Diagnostic, String)| {
        let span = finding.primary.span;
        json!({
            "check_name": finding.rule.as_str(),
            "description": finding.message,
            "fingerprint": fingerprint,
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Notice => "minor",
            },
            "location": {
                "path": printer.path(span),
                "lines": { "begin": printer.start(span).line, "end": printer.end(span).line },
            },
        })
    };
    let issues: Vec<_> =
        report.findings.iter().zip(printer.fingerprints(report)).map(issue).collect();
    write_json(&issues, out)
}
