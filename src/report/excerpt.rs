//! The labelled lines of a finding, from any number of files, as one source for miette.
//!
//! miette rescans a file for each label, counts columns in bytes, prints lines of any length and
//! passes escapes through. So it gets only the lines to show, cropped and made harmless.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::Printer;
use super::text::{is_unsafe, one_line};
use crate::diag::{Diagnostic, Label};
use crate::source::{Redactions, SourceFile};

/// How many of the other places of one cause are shown.
const MAX_FOLDED: usize = 2;
const MAX_LINE_BYTES: usize = 200;
/// Bytes that a cropped line keeps before its first label.
const LEAD_BYTES: usize = 60;

#[derive(Debug, Default)]
pub(super) struct Excerpts {
    text: String,
    lines: Vec<Line>,
    pub labels: Vec<LabeledSpan>,
}

#[derive(Debug)]
struct Line {
    path: String,
    /// Counted from 0.
    number: usize,
    /// Where it lies in the excerpts' text.
    shown: Range<usize>,
    /// The offset in the excerpts' text and the column of each label that starts on it.
    columns: Vec<(usize, usize)>,
}

impl Excerpts {
    pub fn of(printer: &Printer, redactions: &Redactions, finding: &Diagnostic) -> Self {
        let shown = finding.related.len() - finding.folded.saturating_sub(MAX_FOLDED);
        let mut labels: Vec<_> =
            std::iter::once(&finding.primary).chain(&finding.related[..shown]).collect();
        // A bare underline beneath other labels only adds clutter.
        if finding.primary.message.is_empty()
            && finding.related.iter().any(|it| finding.primary.span.contains(it.span))
        {
            labels.remove(0);
        }
        let files: Vec<_> = finding.spans().map(|it| it.file).collect();
        labels.sort_by_key(|it| {
            (files.iter().position(|file| *file == it.span.file), it.span.start())
        });
        let line_of = |label: &Label| (label.span.file, printer.start(label.span).line - 1);
        let mut excerpts = Self::default();
        for row in labels.chunk_by(|a, b| line_of(a) == line_of(b)) {
            let (file, number) = line_of(row[0]);
            excerpts.add_line(
                printer,
                redactions,
                printer.sources().file(file),
                number,
                row,
                &finding.primary,
            );
        }
        excerpts
    }

    fn add_line(
        &mut self,
        printer: &Printer,
        redactions: &Redactions,
        file: &SourceFile,
        number: usize,
        labels: &[&Label],
        primary: &Label,
    ) {
        let whole = file.line_range(number).unwrap_or_default();
        let is_long = whole.len() > MAX_LINE_BYTES;
        let start = if is_long {
            file.floor(labels[0].span.start().saturating_sub(LEAD_BYTES))
                .clamp(whole.start, whole.end)
        } else {
            whole.start
        };
        let end = file.floor(whole.end.min(start + MAX_LINE_BYTES));
        let first = self.text.len();
        self.text += if start > whole.start { "…" } else { "" };
        let origin = self.text.len();
        for character in
            redactions.mask(printer.sources(), file.span(start..end)).to_string().chars()
        {
            // The replacement keeps the length, so that labels stay in place.
            let (shown, times) =
                if is_unsafe(character) { ('?', character.len_utf8()) } else { (character, 1) };
            self.text.extend(std::iter::repeat_n(shown, times));
        }
        self.text += if end < whole.end { "…\n" } else { " \n" };
        let mut columns = Vec::new();
        for label in labels {
            // A label that goes on below is drawn on its first line only.
            let place = |offset: usize| origin + file.floor(offset.clamp(start, end)) - start;
            let span = place(label.span.start())..place(label.span.end());
            columns.push((span.start, printer.start(label.span).column - 1));
            let message = Some(one_line(&label.message)).filter(|it| !it.is_empty());
            let new = if std::ptr::eq(*label, primary) {
                LabeledSpan::new_primary_with_span
            } else {
                LabeledSpan::new_with_span
            };
            self.labels.push(new(message, span));
        }
        self.lines.push(Line {
            path: one_line(&printer.path(labels[0].span)),
            number,
            shown: first..self.text.len(),
            columns,
        });
    }
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let covers = |line: &&Line| {
            span.offset() < line.shown.end && line.shown.start < span.offset() + span.len().max(1)
        };
        let lines: Vec<_> = self.lines.iter().filter(covers).collect();
        // Refusing keeps miette from joining lines that are not neighbours.
        let are_neighbours =
            lines.windows(2).all(|it| it[0].path == it[1].path && it[0].number + 1 == it[1].number);
        let (Some(first), Some(last), true) = (lines.first(), lines.last(), are_neighbours) else {
            return Err(MietteError::OutOfBounds);
        };
        let shown = first.shown.start..last.shown.end;
        let column = first.columns.iter().find(|it| it.0 == span.offset()).map_or(0, |it| it.1);
        let data = self.text[shown.clone()].as_bytes();
        Ok(Box::new(MietteSpanContents::new_named(
            first.path.clone(),
            data,
            shown.into(),
            first.number,
            column,
            lines.len(),
        )))
    }
}
