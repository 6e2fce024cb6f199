//! The parts of files that must never be printed.

use std::fmt::{self, Write};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{FileId, SourceFile, Sources, Span};

/// Text from a user's file that may be shown. Different secrets look alike in it, so it can be
/// printed and nothing else.
pub struct Masked(String);

impl Masked {
    /// Changes how it reads, as by cutting it short.
    pub fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self(reword(&self.0))
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// For each file, ranges that are sorted and do not overlap.
#[derive(Clone, Debug, Default)]
pub struct Redactions(FxHashMap<FileId, Vec<Range<usize>>>);

impl Extend<Span> for Redactions {
    fn extend<T: IntoIterator<Item = Span>>(&mut self, secrets: T) {
        for span in secrets.into_iter().filter(|span| !span.range().is_empty()) {
            self.0.entry(span.file).or_default().push(span.range());
        }
        for ranges in self.0.values_mut() {
            ranges.sort_by_key(|range| range.start);
            ranges.dedup_by(|later, earlier| {
                let overlaps = later.start < earlier.end;
                if overlaps {
                    earlier.end = earlier.end.max(later.end);
                }
                overlaps
            });
        }
    }
}

impl Redactions {
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let files = self.0.iter();
        files.flat_map(|(file, ranges)| ranges.iter().map(|range| Span::new(*file, range.clone())))
    }

    fn within(&self, span: Span) -> &[Range<usize>] {
        let Some(ranges) = self.0.get(&span.file) else { return &[] };
        let later = &ranges[ranges.partition_point(|range| range.end <= span.start())..];
        &later[..later.partition_point(|range| range.start < span.end())]
    }

    /// Whether any of the text at `span` is secret.
    pub fn hide(&self, span: Span) -> bool {
        !self.within(span).is_empty()
    }

    /// The text at `span`, with a `*` for each byte of a secret.
    pub fn mask(&self, sources: &Sources, span: Span) -> Masked {
        let file = sources.file(span.file);
        let (start, end) = (file.floor(span.start()), file.floor(span.end()));
        let (text, secrets) = (&file.text[start..end], self.within(span));
        if secrets.is_empty() {
            return Masked(text.to_owned());
        }
        let mut shown = String::with_capacity(text.len());
        for (offset, character) in text.char_indices() {
            let at = start + offset;
            let _ = if character != '\n' && self.hide(file.span(at..at + 1)) {
                write!(shown, "{:*<1$}", "", character.len_utf8())
            } else {
                shown.write_char(character)
            };
        }
        Masked(shown)
    }

    /// The lines of `file` that hold a secret, counted from 0.
    pub fn lines(&self, file: &SourceFile) -> impl Iterator<Item = usize> {
        let secrets = self.0.get(&file.id).into_iter().flatten();
        secrets.flat_map(|range| file.line_of(range.start)..=file.line_of(range.end - 1))
    }
}

/// The line on which `span` starts, after any `name =` that leads it.
pub fn values_around(sources: &Sources, span: Span) -> Span {
    let file = sources.file(span.file);
    let line = file.line_range(file.line_of(span.start())).unwrap_or_default();
    let name_length = file.text[line.clone()].find(['=', ':']).map_or(0, |at| at + 1);
    file.span(line.start + name_length..line.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_secret_uncovers_no_part_of_an_outer_one() {
        let sources = Sources::default();
        let file = sources.add("a.tf".as_ref(), "key = hünter2 # ok".into());
        let mut redactions = Redactions::default();
        redactions.extend([file.span(6..14), file.span(9..11)]);
        assert_eq!(redactions.mask(&sources, file.span(0..19)).to_string(), "key = ******** # ok");
        assert!(redactions.hide(file.span(13..16)) && !redactions.hide(file.span(14..19)));
    }
}
