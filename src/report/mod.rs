//! The output formats.

mod answer;
mod compact;
mod excerpt;
mod github;
mod gitlab;
mod json;
mod patch;
mod pretty;
mod sarif;
mod summary;
mod text;
mod xml;

use std::io::{self, Write};
use std::path::Path;

pub use answer::{print_answer, print_answer_as_json};
pub use patch::patch;
pub use pretty::labelled_line;
use rustc_hash::FxHashMap;
pub use summary::statistics;
pub use text::printable;

use crate::diag::{Diagnostic, Unchecked};
use crate::engine::{Identifier, Report};
use crate::source::{FileSystem, Position, Sources, Span, paths};
use crate::syntax::Documents;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Source excerpts, labels and help
    #[default]
    Pretty,
    /// One line for each finding
    Compact,
    /// For programs; see docs/output.md
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// GitLab Code Quality
    Gitlab,
    /// JUnit XML
    Junit,
    /// Checkstyle XML
    Checkstyle,
}

#[derive(Clone, Copy)]
pub struct Printer<'p> {
    pub documents: &'p Documents,
    /// Paths are shown relative to this.
    pub base: &'p Path,
    pub has_colour: bool,
    /// Whether many notices of one rule are shown in full, as they are for the rules that are `named`.
    pub is_whole: bool,
    pub named: &'p [String],
}

impl<'p> Printer<'p> {
    pub fn print(&self, format: Format, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        // Code hosts look for a file from the top of the repository.
        let hosted = || Self {
            base: self.sources().fs().repository(self.base).unwrap_or(self.base),
            ..*self
        };
        match format {
            Format::Pretty => pretty::print(self, report, out),
            Format::Compact => compact::print(self, report, out),
            Format::Json => json::print(self, report, out),
            Format::Sarif => sarif::print(&hosted(), report, out),
            Format::Github => github::print(&hosted(), report, out),
            Format::Gitlab => gitlab::print(&hosted(), report, out),
            Format::Junit => xml::print_junit(&hosted(), report, out),
            Format::Checkstyle => xml::print_checkstyle(self, report, out),
        }
    }

    fn sources(&self) -> &'p Sources {
        &self.documents.sources
    }

    fn path(&self, span: Span) -> String {
        paths::relative(&self.sources().file(span.file).path, self.base)
    }

    fn start(&self, span: Span) -> Position {
        self.sources().file(span.file).position(span.start())
    }

    fn end(&self, span: Span) -> Position {
        self.sources().file(span.file).position(span.end())
    }

    /// `path`, or `path:line`, and then why it is unchecked.
    pub fn note(&self, Unchecked { why, at }: &Unchecked) -> String {
        let line = at.span().map(|span| format!(":{}", self.start(span).line)).unwrap_or_default();
        format!("{}{line}: {why}", paths::relative(at.path(self.sources()), self.base))
    }

    /// `path:line:column`.
    fn place(&self, span: Span) -> String {
        let Position { line, column } = self.start(span);
        format!("{}:{line}:{column}", self.path(span))
    }

    /// The message, the related places and the help, for formats that have only one text.
    fn description(&self, finding: &Diagnostic) -> String {
        let related = finding
            .related
            .iter()
            .map(|it| text::one_line(&format!("{}: {}", self.place(it.span), it.message)));
        let help = finding.help.iter().map(|it| format!("help: {it}"));
        let lines: Vec<_> =
            [finding.message.clone()].into_iter().chain(related).chain(help).collect();
        lines.join("\n")
    }

    /// For each finding, a name that no other has and that it keeps while lines move.
    fn fingerprints(&self, report: &Report) -> Vec<String> {
        let mut identifier =
            Identifier::new(self.documents, &report.redactions, &report.roots, None);
        let mut seen = FxHashMap::<_, usize>::default();
        let fingerprint = |finding: &Diagnostic| {
            let shared = identifier.identify(&finding.rule, finding.primary.span).fingerprint;
            let number = seen.entry(shared.clone()).and_modify(|it| *it += 1).or_insert(1);
            format!("{shared}:{number}")
        };
        report.findings.iter().map(fingerprint).collect()
    }
}
