use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, Write};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, SourceCode};

use super::excerpt::Excerpts;
use super::summary::closing_line;
use super::text::one_line;
use super::{Printer, printable};
use crate::config::ConfigError;
use crate::diag::{Diagnostic, Safety, Severity};
use crate::engine::Report;

/// A rule with more notices gets only a line for each of a few.
const MAX_NOTICES: usize = 4;
const EXAMPLES: usize = 2;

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
    // What matters most comes last, nearest the prompt.
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| finding.severity);
    let mut notices = BTreeMap::<_, Vec<_>>::new();
    for finding in findings.iter().filter(|finding| finding.severity == Severity::Notice) {
        notices.entry(&finding.rule).or_default().push(*finding);
    }
    notices.retain(|rule, all| {
        all.len() > MAX_NOTICES
            && !printer.is_whole
            && !printer.named.iter().any(|name| name == *rule)
    });
    notices.iter().try_for_each(|(rule, all)| print_in_short(printer, rule, all, out))?;
    findings.retain(|finding| {
        finding.severity > Severity::Notice || !notices.contains_key(&finding.rule)
    });

    for finding in findings {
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

/// The line of a mistake in a file of rules, with the mistake underlined.
pub fn labelled_line(error: &ConfigError) -> String {
    let Some((line, range)) = error.excerpt.as_deref().filter(|(line, _)| printable(line) == *line)
    else {
        return String::new();
    };
    let source = "\n".repeat(error.position.line - 1) + line;
    let start = source.len() - line.len();
    let label = LabeledSpan::at(start + range.start..start + range.end, "here");
    let report =
        miette::Report::new(MietteDiagnostic::new("").with_label(label)).with_source_code(source);
    let mut text = String::new();
    _ = GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor())
        .with_context_lines(0)
        .render_report(&mut text, &*report);
    text.trim_start().split_once('\n').map(|(_, excerpt)| excerpt.to_owned()).unwrap_or_default()
}

fn print_in_short(
    printer: &Printer,
    rule: &str,
    all: &[&Diagnostic],
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "notice[{rule}]")?;
    for finding in &all[..EXAMPLES] {
        writeln!(
            out,
            "  {}",
            one_line(&format!("{}: {}", printer.place(finding.primary.span), finding.message))
        )?;
    }
    writeln!(
        out,
        "  and {} more; see them with --show-all, or --select {rule}\n",
        all.len() - EXAMPLES
    )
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
