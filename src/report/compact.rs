use std::io::{self, Write};

use super::Printer;
use super::summary::closing_line;
use super::text::one_line;
use crate::engine::Report;

pub(super) fn print(printer: &Printer, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for it in &report.findings {
        let (place, severity) = (printer.place(it.primary.span), it.severity.name());
        writeln!(
            out,
            "{}",
            one_line(&format!("{place}: {severity}: {} [{}]", it.message, it.rule))
        )?;
    }
    writeln!(out, "{}", closing_line(report))
}
