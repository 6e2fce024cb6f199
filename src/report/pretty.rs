use std::fmt::{self, Display};
use std::io::{self, Write};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::excerpt::Excerpts;
use super::summary::closing_line;
use super::{Printer, printable};
use crate::diag::{Diagnostic, Safety, Severity};
use crate::engine::Report;

pub(super) fn print(printer: &Printer, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let theme = if printer.has_colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    // Help holds code, which wrapping would break.
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .with_wrap_lines(false)
        .with_links(false);
    for finding in &report.findings {
        let mut text = String::new();
        handler
            .render_report(
                &mut text,
                &Shown { finding, excerpts: Excerpts::of(printer, &report.redactions, finding) },
            )
            .map_err(io::Error::other)?;
        writeln!(out, "{}", text.replacen("\n\n", "\n", 1))?;
    }
    writeln!(out, "{}", closing_line(report))
}

#[derive(Debug)]
struct Shown<'s> {
    finding: &'s Diagnostic,
    excerpts: Excerpts,
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.finding.message))
    }
}

impl std::error::Error for Shown<'_> {}

impl miette::Diagnostic for Shown<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(format!("{}[{}]", self.finding.severity.name(), self.finding.rule)))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.finding.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Notice => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        let fix = self.finding.fix.as_ref().map(|fix| match fix.safety {
            Safety::Safe => format!("fix: {}", fix.title),
            Safety::Unsafe => format!("unsafe fix: {}", fix.title),
        });
        let lines: Vec<_> = self.finding.help.iter().cloned().chain(fix).collect();
        (!lines.is_empty()).then(|| Box::new(printable(&lines.join("\n"))) as Box<dyn Display>)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.labels.iter().cloned()))
    }
}
