use std::io::{self, Write};

use super::{Printer, closing_line, printable};
use crate::engine::Report;

pub(super) fn print(printer: &Printer, report: &Report, out: &mut impl Write) -> io::Result<()> {
    for finding in &report.findings {
        let (path, start) =
            (printer.path(finding.primary.span), printer.start(finding.primary.span));
        let line = format!(
            "{path}:{}:{}: {}: {} [{}]",
            start.line,
            start.column,
            finding.severity.name(),
            finding.message,
            finding.rule
        );
        writeln!(out, "{}", printable(&line).replace('\n', " "))?;
    }
    writeln!(out, "{}", closing_line(report))
}
