//! Workflow commands, which GitHub Actions shows as annotations.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::summary::closing_line;
use super::{Printer, printable};
use crate::engine::Report;

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub(super) fn print(printer: &Printer, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // GitHub annotates only the first ten of each level, and its log shows no properties.
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    for finding in findings {
        let span = finding.primary.span;
        let (start, end) = (printer.start(span), printer.end(span));
        let (level, file) = (finding.severity.name(), property(&printer.path(span)));
        write!(out, "::{level} file={file},line={},endLine={}", start.line, end.line)?;
        // GitHub drops an annotation that has columns and several lines.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        let message =
            format!("{}:{}: {}", printer.path(span), start.line, printer.description(finding));
        writeln!(out, ",title=tfsift ({})::{}", finding.rule, data(&message))?;
    }
    writeln!(out, "{}", closing_line(report))
}
