use std::ops::Range;

use crate::inputs::spelling::is_hole;
use crate::source::{SourceFile, Span};

/// Shell text, and the part of a file that it was made from.
pub struct Script<'f> {
    pub text: String,
    pub file: &'f SourceFile,
    written: Range<usize>,
}

impl<'f> Script<'f> {
    pub fn file(file: &'f SourceFile) -> Self {
        Self::embedded(
            file,
            file.content_start()..file.text.len(),
            &file.text[file.content_start()..],
        )
    }

    pub fn embedded(file: &'f SourceFile, written: Range<usize>, text: &str) -> Self {
        Self { text: text.replace("\r\n", "\n") + "\n", file, written }
    }

    pub fn region(&self) -> Span {
        self.file.span(self.written.clone())
    }

    /// The text that gives a program exactly these words.
    pub fn command_line(words: impl Iterator<Item = String>) -> String {
        words.map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect::<Vec<_>>().join(" ")
    }

    /// Where the name at `name`, and a value that ends at `end`, are written.
    ///
    /// Quoting and expansion have shifted the text, so the name is found by counting its
    /// occurrences, and the value is taken to fill its last line.
    pub fn locate(&self, name: Range<usize>, end: usize) -> (Span, Span) {
        let written = &self.file.text[self.written.clone()];
        let word = self.text[name.clone()].split(is_hole).next().unwrap_or_default();
        let earlier = self.text[..name.start].matches(word).count();
        let found = written
            .match_indices(word)
            .nth(earlier)
            .or_else(|| written.rmatch_indices(word).next());
        let found = found.filter(|_| !word.is_empty()).map(|(at, _)| at..at + word.len());
        let Some(found) = found else {
            let first_line =
                self.written.start..self.written.start + written.lines().next().map_or(0, str::len);
            return (self.file.span(first_line), self.file.span(self.written.clone()));
        };
        let value = &self.text[name.end..end.max(name.end)];
        let rest = &written[found.end..];
        let lines: usize =
            rest.split_inclusive('\n').take(value.matches('\n').count() + 1).map(str::len).sum();
        let length =
            if rest.starts_with(value) { value.len() } else { rest[..lines].trim_end().len() };
        let (start, end) = (self.written.start + found.start, self.written.start + found.end);
        (
            self.file.span(start..end),
            self.file.span(end + usize::from(rest.starts_with('='))..end + length),
        )
    }
}
