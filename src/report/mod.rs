//! The output formats.

mod compact;
mod excerpt;
mod json;
mod patch;
mod pretty;

use std::io::{self, Write};
use std::path::Path;

pub use patch::patch;

use crate::diag::wording::count;
use crate::diag::{Safety, Severity};
use crate::engine::Report;
use crate::source::{Position, Sources, Span, paths};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Source excerpts, labels and help
    #[default]
    Pretty,
    /// One line for each finding
    Compact,
    /// For programs; see docs/output.md
    Json,
}

pub struct Printer<'p> {
    pub sources: &'p Sources,
    /// Paths are shown relative to this.
    pub working_dir: &'p Path,
    pub has_colour: bool,
}

impl Printer<'_> {
    pub fn print(&self, format: Format, report: &Report, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Pretty => pretty::print(self, report, out),
            Format::Compact => compact::print(self, report, out),
            Format::Json => json::print(self, report, out),
        }
    }

    fn path(&self, span: Span) -> String {
        paths::relative(&self.sources.file(span.file).path, self.working_dir)
    }

    fn start(&self, span: Span) -> Position {
        self.sources.file(span.file).position(span.start())
    }

    fn end(&self, span: Span) -> Position {
        self.sources.file(span.file).position(span.end())
    }
}

fn closing_line(report: &Report) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Notice]
        .map(|it| (report.count(it), it.name()));
    let found: Vec<_> =
        counts.iter().filter(|it| it.0 > 0).map(|(number, name)| count(*number, name)).collect();
    let found = if found.is_empty() { "no findings".to_owned() } else { found.join(", ") };
    let safe = report.fixable(Safety::Safe);
    let sentences = [
        (report.fixed, "fixed"),
        (safe, "can be fixed with --fix"),
        (report.fixable(Safety::Unsafe) - safe, "can be fixed with --fix --unsafe-fixes"),
    ];
    let checked = format!("Checked {}: {found}.", count(report.files, "file"));
    let sentences =
        sentences.iter().filter(|it| it.0 > 0).map(|(number, fate)| format!("{number} {fate}."));
    std::iter::once(checked).chain(sentences).collect::<Vec<_>>().join(" ")
}

/// Whether a terminal would act on `character`, or show the text around it out of order.
fn is_unsafe(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// `text` with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(is_unsafe, "\u{fffd}")
}
