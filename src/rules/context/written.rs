//! How something is spelt and laid out.

use super::Reporter;
use crate::source::{SourceFile, Span};

/// A stretch of a file. It answers questions but never gives its text, which may hold a secret.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    file: &'a SourceFile,
    start: usize,
    end: usize,
}

impl<'a> Reporter<'_, 'a> {
    pub fn written(&self, span: Span) -> Written<'a> {
        let file = self.file(span);
        Written { file, start: file.floor(span.start()), end: file.floor(span.end()) }
    }
}

impl<'a> Written<'a> {
    pub(super) fn whole(file: &'a SourceFile) -> Self {
        Self { file, start: file.content_start(), end: file.text.len() }
    }

    fn text(self) -> &'a str {
        &self.file.text[self.start..self.end]
    }

    /// Its first `length` bytes.
    fn head(self, length: usize) -> Self {
        Self { end: self.start + length, ..self }
    }

    /// Its last `length` bytes.
    fn tail(self, length: usize) -> Self {
        Self { start: self.end - length, ..self }
    }

    pub fn span(self) -> Span {
        self.file.span(self.start..self.end)
    }

    pub fn is(self, text: &str) -> bool {
        self.text() == text
    }

    pub fn is_blank(self) -> bool {
        self.text().trim().is_empty()
    }

    pub fn contains(self, text: &str) -> bool {
        self.text().contains(text)
    }

    pub fn starts_with(self, text: &str) -> bool {
        self.text().starts_with(text)
    }

    pub fn ends_with(self, text: &str) -> bool {
        self.text().ends_with(text)
    }

    pub fn first_is(self, test: impl FnMut(char) -> bool) -> bool {
        self.text().starts_with(test)
    }

    pub fn last_is(self, test: impl FnMut(char) -> bool) -> bool {
        self.text().ends_with(test)
    }

    pub fn line_breaks(self) -> usize {
        self.text().matches('\n').count()
    }

    /// The line on which it starts, counted from 0.
    pub fn first_line(self) -> usize {
        self.file.line_of(self.start)
    }

    /// The line on which it ends, counted from 0.
    pub fn last_line(self) -> usize {
        self.file.line_of(self.end)
    }

    pub fn strip_prefix(self, text: &str) -> Option<Self> {
        self.text().strip_prefix(text).map(|rest| self.tail(rest.len()))
    }

    pub fn strip_suffix(self, text: &str) -> Option<Self> {
        self.text().strip_suffix(text).map(|rest| self.head(rest.len()))
    }

    pub fn skip_while(self, test: impl FnMut(char) -> bool) -> Self {
        self.tail(self.text().trim_start_matches(test).len())
    }

    pub fn take_while(self, test: impl FnMut(char) -> bool) -> Self {
        Self { end: self.skip_while(test).start, ..self }
    }

    pub fn trim_start(self) -> Self {
        self.skip_while(char::is_whitespace)
    }

    pub fn trim_end(self) -> Self {
        self.head(self.text().trim_end().len())
    }

    pub fn matches<'t>(self, text: &'t str) -> impl Iterator<Item = Self> + use<'a, 't> {
        let found = self.text().match_indices(text);
        found.map(move |(at, _)| Self { start: self.start + at, ..self }.head(text.len()))
    }

    /// Each of its lines, without the ending.
    pub fn lines(self) -> impl Iterator<Item = Self> {
        let ranges = (self.first_line()..=self.last_line())
            .filter_map(move |line| self.file.line_range(line));
        ranges.map(move |line| {
            let start = line.start.max(self.start);
            Self { start, end: line.end.min(self.end).max(start), ..self }
        })
    }

    pub fn whole_file(self) -> Self {
        Self::whole(self.file)
    }

    /// All of the file up to it.
    pub fn before(self) -> Self {
        Self { start: self.file.content_start().min(self.start), end: self.start, ..self }
    }

    /// All of the file after it.
    pub fn after(self) -> Self {
        Self { start: self.end, end: self.file.text.len(), ..self }
    }

    /// Whether only blanks come before it on its line.
    pub fn starts_line(self) -> bool {
        let before = self.before().text().trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    /// Whether only blanks follow it on its line.
    pub fn ends_line(self) -> bool {
        self.after().lines().next().is_none_or(Self::is_blank)
    }
}
