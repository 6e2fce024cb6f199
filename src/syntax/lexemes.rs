//! Where HCL's comments, names and heredocs end, for all who scan its text.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

/// The length of the identifier that `text` starts with.
pub(super) fn identifier_length(text: &str) -> usize {
    if !text.starts_with(|it: char| it.is_alphabetic() || it == '_') {
        return 0;
    }
    let continues = |it: char| {
        it.is_alphanumeric()
            || matches!(it, '_' | '-' | '·')
            || (!it.is_ascii() && is_combining_mark(it))
    };
    text.find(|it| !continues(it)).unwrap_or(text.len())
}

/// The length of the comment that `text` starts with, without a line ending. `None` if it is never
/// closed.
pub(super) fn comment_length(text: &[u8]) -> Option<usize> {
    if let Some(body) = text.strip_prefix(b"/*") {
        return Some(memchr::memmem::find(body, b"*/")? + "/**/".len());
    }
    let line = &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())];
    Some(line.strip_suffix(b"\r").unwrap_or(line).len())
}

/// The marker of the heredoc whose `<<` is at `opener`.
pub(super) fn heredoc_marker(text: &str, opener: usize) -> Range<usize> {
    let start = opener + if text[opener..].starts_with("<<-") { 3 } else { 2 };
    start..start + identifier_length(&text[start..])
}

/// Where in `line` its heredoc ends, if it holds the marker and nothing else.
pub(super) fn heredoc_end(line: &str, marker: &str) -> Option<usize> {
    (line.trim() == marker).then(|| line.trim_end().len())
}
