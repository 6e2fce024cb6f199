use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::Serialize;

use super::secrets::Secrets;
use super::{FileId, Span};

/// Stands in for each byte that is not UTF-8, so that offsets match the file on disk.
pub const INVALID_BYTE: char = '\u{1a}';

const BOM: char = '\u{feff}';

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    /// Absolute, with links resolved.
    pub path: PathBuf,
    pub text: String,
    pub is_utf8: bool,
    line_starts: OnceLock<Vec<usize>>,
    secrets: Secrets,
}

impl SourceFile {
    pub(super) fn new(id: FileId, path: PathBuf, bytes: Vec<u8>) -> Self {
        let (text, is_utf8) = match String::from_utf8(bytes) {
            Ok(text) => (text, true),
            Err(error) => (replace_invalid(error.as_bytes()), false),
        };
        Self { id, path, text, is_utf8, line_starts: OnceLock::new(), secrets: Secrets::default() }
    }

    /// Stands for a file that could not be read.
    pub fn empty(path: &std::path::Path) -> Self {
        Self::new(Span::NOWHERE.file, path.to_owned(), Vec::new())
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    pub fn name(&self) -> &str {
        super::paths::file_name(&self.path)
    }

    pub fn is_json(&self) -> bool {
        self.path.as_os_str().as_encoded_bytes().ends_with(b".json")
    }

    /// Whether it is written in HCL's own syntax.
    pub fn is_hcl(&self) -> bool {
        let extension = self.path.extension().and_then(|it| it.to_str());
        matches!(extension, Some("tf" | "tofu" | "tfvars" | "hcl"))
    }

    /// The offset of the first character after any byte order mark.
    pub fn content_start(&self) -> usize {
        if self.text.starts_with(BOM) { BOM.len_utf8() } else { 0 }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(self.content_start()).chain(after_newlines).collect()
        })
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// The bytes of a line, without its ending.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(line)?;
        let end = self.line_starts().get(line + 1).copied().unwrap_or(self.text.len());
        Some(start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len())
    }

    /// The bytes of some lines, with their endings.
    pub fn lines(&self, lines: Range<usize>) -> Range<usize> {
        let start = |line: usize| self.line_starts().get(line).copied().unwrap_or(self.text.len());
        start(lines.start)..start(lines.end)
    }

    /// The text of a line, without its ending. Past the last line it is empty.
    pub fn line_text(&self, line: usize) -> &str {
        self.line_range(line).map_or("", |range| &self.text[range])
    }

    /// How lines end around `offset`.
    pub fn line_ending(&self, offset: usize) -> &'static str {
        let (before, after) = self.text.split_at(self.floor(offset));
        let nearest = after.find('\n').map(|at| before.len() + at).or_else(|| before.rfind('\n'));
        if nearest.is_some_and(|at| self.text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.floor(offset);
        let line = self.line_of(offset);
        let before = self.text.get(self.line_starts()[line]..offset).unwrap_or_default();
        Position { line: line + 1, column: before.chars().count() + 1 }
    }

    /// The nearest character boundary at or before `offset`.
    pub fn floor(&self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        (0..=offset).rev().find(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
    }

    pub(super) fn conceal(&self, range: Range<usize>) {
        self.secrets.add(range);
    }

    /// The lines that hold a secret, counted from 0.
    pub fn secret_lines(&self) -> impl Iterator<Item = usize> {
        let secrets = self.secrets.within(0..usize::MAX).into_iter();
        secrets.flat_map(|it| self.line_of(it.start)..=self.line_of(it.end - 1))
    }

    pub fn has_secret(&self, range: Range<usize>) -> bool {
        !self.secrets.within(range).is_empty()
    }

    pub(super) fn forget_secrets(&mut self) {
        self.secrets = Secrets::default();
    }

    /// Text that may be shown: each byte of a secret is replaced by `*`.
    pub fn printable(&self, range: Range<usize>) -> Cow<'_, str> {
        let range = self.floor(range.start)..self.floor(range.end.max(range.start));
        let (text, overlapping) = (&self.text[range.clone()], self.secrets.within(range.clone()));
        if overlapping.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut shown = String::with_capacity(text.len());
        for (offset, character) in text.char_indices() {
            let is_secret = overlapping.iter().any(|it| it.contains(&(range.start + offset)));
            if is_secret && character != '\n' {
                shown.extend(std::iter::repeat_n('*', character.len_utf8()));
            } else {
                shown.push(character);
            }
        }
        Cow::Owned(shown)
    }
}

fn replace_invalid(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(std::iter::repeat_n(INVALID_BYTE, chunk.invalid().len()));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(bytes: &[u8]) -> SourceFile {
        SourceFile::new(FileId(0), PathBuf::new(), bytes.to_vec())
    }

    #[test]
    fn columns_count_characters_and_skip_the_bom() {
        let file = file("\u{feff}é = 1\r\nb".as_bytes());
        assert_eq!(file.position(6), Position { line: 1, column: 3 });
        assert_eq!(file.position(11), Position { line: 2, column: 1 });
    }

    #[test]
    fn invalid_bytes_keep_their_length() {
        assert_eq!(file(b"a\xe9\xffb").text, "a\u{1a}\u{1a}b");
    }

    #[test]
    fn secrets_are_masked() {
        let file = file(b"key = hunter2");
        file.conceal(6..13);
        assert_eq!(file.printable(0..9), "key = ***");
    }
}
