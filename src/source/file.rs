use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};
use serde::Serialize;

use super::kind::{FileKind, Notation};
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
    pub kind: FileKind,
    notation: Notation,
    lines: OnceLock<LineIndex>,
    protocol_lines: OnceLock<LineIndex>,
}

/// To an editor, a carriage return on its own ends a line too.
pub fn protocol_lines(text: &str) -> LineIndex {
    LineIndex::new(&text.replace("\r\n", " \n").replace('\r', "\n"))
}

impl SourceFile {
    pub(super) fn new(id: FileId, path: PathBuf, bytes: Vec<u8>) -> Self {
        let (text, is_utf8) = match String::from_utf8(bytes) {
            Ok(text) => (text, true),
            Err(error) => (replace_invalid(error.as_bytes()), false),
        };
        let (kind, notation) = (FileKind::of(&path), Notation::of(&path));
        Self {
            id,
            path,
            text,
            is_utf8,
            kind,
            notation,
            lines: OnceLock::new(),
            protocol_lines: OnceLock::new(),
        }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    pub fn name(&self) -> &str {
        super::paths::file_name(&self.path)
    }

    pub fn is_json(&self) -> bool {
        self.notation == Notation::Json
    }

    /// Whether it is written in HCL's own syntax.
    pub fn is_hcl(&self) -> bool {
        self.notation == Notation::Hcl
    }

    /// The offset of the first character after any byte order mark.
    pub fn content_start(&self) -> usize {
        if self.text.starts_with(BOM) { BOM.len_utf8() } else { 0 }
    }

    fn index(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text[self.content_start()..]))
    }

    fn line_col(&self, offset: usize) -> LineCol {
        let inside = self.floor(offset).saturating_sub(self.content_start());
        self.index().line_col(TextSize::try_from(inside).unwrap_or_default())
    }

    fn line_start(&self, line: usize) -> Option<usize> {
        let start = self.index().offset(LineCol { line: line.try_into().ok()?, col: 0 })?;
        Some(self.content_start() + usize::from(start))
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_col(offset).line as usize
    }

    /// The bytes of a line, without its ending.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let start = self.line_start(line)?;
        let end = self.line_start(line + 1).unwrap_or(self.text.len());
        Some(start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len())
    }

    /// The bytes of some lines, with their endings.
    pub fn lines(&self, lines: Range<usize>) -> Range<usize> {
        let start = |line: usize| self.line_start(line).unwrap_or(self.text.len());
        start(lines.start)..start(lines.end)
    }

    /// The text of a line, without its ending. Past the last line it is empty.
    pub fn line_text(&self, line: usize) -> &str {
        self.line_range(line).map_or("", |range| &self.text[range])
    }

    /// The spaces and tabs that start a line.
    pub fn indentation(&self, line: usize) -> &str {
        let text = self.line_text(line);
        &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]
    }

    /// How lines end around `offset`.
    pub fn line_ending(&self, offset: usize) -> &'static str {
        let (before, after) = self.text.split_at(self.floor(offset));
        let nearest = after.find('\n').map(|at| before.len() + at).or_else(|| before.rfind('\n'));
        if nearest.is_some_and(|at| self.text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
    }

    pub fn position(&self, offset: usize) -> Position {
        let WideLineCol { line, col } =
            self.wide_position(self.index(), WideEncoding::Utf32, offset);
        Position { line: line as usize + 1, column: col as usize + 1 }
    }

    /// A line and a column as editors count them, from 0 and in UTF-16.
    pub fn protocol_position(&self, offset: usize) -> WideLineCol {
        let index =
            self.protocol_lines.get_or_init(|| protocol_lines(&self.text[self.content_start()..]));
        self.wide_position(index, WideEncoding::Utf16, offset)
    }

    fn wide_position(
        &self,
        index: &LineIndex,
        encoding: WideEncoding,
        offset: usize,
    ) -> WideLineCol {
        let offset = self.floor(offset).saturating_sub(self.content_start());
        let place = index
            .try_line_col(TextSize::try_from(offset).unwrap_or_default())
            .unwrap_or(LineCol { line: 0, col: 0 });
        index.to_wide(encoding, place).unwrap_or(WideLineCol { line: place.line, col: place.col })
    }

    /// The nearest character boundary at or before `offset`.
    pub fn floor(&self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        (0..=offset).rev().find(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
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
}
