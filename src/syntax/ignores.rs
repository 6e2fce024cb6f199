//! The comments that silence rules: tfsift's own, and TFLint's.

use std::ops::Range;

use super::{Ident, layout};
use crate::source::{SourceFile, Span};

const OWN: &str = "tfsift:";
/// What those who know TFLint are likely to write.
const SLIP: &str = "tfsift-ignore";
const TFLINT: &str = "tflint-ignore";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Directive {
    Ignore,
    IgnoreFile,
    Tflint,
    /// `tfsift:` with a word that means nothing.
    Unknown,
}

#[derive(Debug)]
pub struct Ignore {
    pub directive: Directive,
    /// The word `tfsift:ignore`, or its like.
    pub keyword: Span,
    pub comment: Span,
    pub names: Vec<Ident>,
    pub has_reason: bool,
    /// It silences the findings that start in here.
    covers: Span,
}

impl Ignore {
    pub fn covers(&self, file: &SourceFile, offset: usize) -> bool {
        let covers = self.covers.range();
        covers.contains(&offset) || (covers.end == offset && offset == file.text.len())
    }
}

pub fn ignores(file: &SourceFile) -> Vec<Ignore> {
    if !file.text.contains("tfsift") && !file.text.contains(TFLINT) {
        return Vec::new();
    }
    let comments = comments(file);
    (0..comments.len()).filter_map(|at| read(file, &comments[at..])).collect()
}

fn comments(file: &SourceFile) -> Vec<Range<usize>> {
    if file.is_hcl() {
        return layout::comments(&file.text, 0..file.text.len()).collect();
    }
    let comment = |line: Range<usize>| {
        let text = &file.text[line.clone()];
        let start = if file.is_json() { text.find("\"//\"")? } else { comment_start(text)? };
        Some(line.start + start..line.end)
    };
    (0..).map_while(|line| file.line_range(line)).filter_map(comment).collect()
}

/// The `#` that starts a word outside quotes. A quote that is not closed may be an apostrophe.
fn comment_start(line: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        at += line[at..].find(['#', '"', '\''])?;
        let (before, sign, rest) = (&line[..at], &line[at..=at], &line[at + 1..]);
        if sign == "#" && (before.is_empty() || before.ends_with([' ', '\t', '@'])) {
            return Some(at);
        }
        let opens = sign != "#" && !before.ends_with(char::is_alphanumeric);
        at += 1 + rest.find(sign).filter(|_| opens).map_or(0, |length| length + 1);
    }
}

/// Reads the first of `comments`.
fn read(file: &SourceFile, comments: &[Range<usize>]) -> Option<Ignore> {
    let comment = comments.first()?.clone();
    let text = &file.text[comment.clone()];
    // Prose that only mentions a directive is none.
    let is_first = |at: &usize| {
        let lead = text[..*at].trim_end();
        let rest = lead.trim_end_matches(['#', '/', '*']);
        let is_opener =
            rest.len() < lead.len() && (rest.is_empty() || rest.ends_with(char::is_whitespace));
        if file.is_json() { lead.ends_with('"') } else { is_opener }
    };
    let mut own = [OWN, SLIP].into_iter().flat_map(|it| text.match_indices(it)).map(|it| it.0);
    let theirs = || {
        ["tflint-ignore:", "tflint-ignore-file:"]
            .into_iter()
            .filter_map(|word| text.find(word))
            .min()
    };
    let start = own.find(is_first).or_else(theirs)?;
    let word = text[start..].strip_prefix(OWN).map_or(&text[start..], str::trim_start);
    let (word, rest) = word
        .split_at(word.find(|it: char| !it.is_alphanumeric() && it != '-').unwrap_or(word.len()));
    let rest_start = comment.end - rest.len();
    let whole = 0..file.text.len();
    let (directive, covers) = match (text[start..].starts_with(OWN), word) {
        (true, "ignore") => (Directive::Ignore, extent(file, comments)),
        (true, "ignore-file") => (Directive::IgnoreFile, whole),
        (true, _)
            if word.contains("ignor")
                || text[start + OWN.len()..].starts_with(char::is_alphabetic) =>
        {
            (Directive::Unknown, 0..0)
        }
        (false, _) if word.starts_with(SLIP) => (Directive::Unknown, 0..0),
        (false, TFLINT) if rest.starts_with(':') => {
            let line = file.line_of(comment.start);
            (Directive::Tflint, file.lines(line..file.line_of(comment.end) + 2))
        }
        (false, "tflint-ignore-file") if rest.starts_with(':') => (Directive::Tflint, whole),
        _ => return None,
    };
    // The name of a team's own rule has a slash in it.
    let list = rest.split(['#', '*', '"', '\n']).next()?.split("//").next()?.split("--").next()?;
    let list = if directive == Directive::Tflint { before_prose(list) } else { list };
    let mut at = rest_start;
    let names = list.split_inclusive([',', ' ', '\t', ':', '\r']).filter_map(|piece| {
        let (start, name) = (at, piece.trim_end_matches([',', ' ', '\t', ':', '\r']));
        at += piece.len();
        (!name.is_empty())
            .then(|| Ident { name: name.into(), span: file.span(start..start + name.len()) })
    });
    Some(Ignore {
        directive,
        keyword: file.span(comment.start + start..rest_start),
        names: names.collect(),
        has_reason: rest[list.len()..].contains(char::is_alphanumeric),
        comment: file.span(comment),
        covers: file.span(covers),
    })
}

/// The line of the first comment if it follows code, and otherwise whatever comes next.
fn extent(file: &SourceFile, comments: &[Range<usize>]) -> Range<usize> {
    let (text, line) = (&file.text, file.line_of(comments[0].start));
    let own = file.lines(line..line + 1);
    if !text[own.start..comments[0].start].trim_matches([' ', '\t', '@']).is_empty() {
        return own;
    }
    let next_code = |from: usize| text.len() - text[from..].trim_start().len();
    let mut start = next_code(comments[0].end);
    for comment in &comments[1..] {
        if comment.start != start {
            break;
        }
        start = next_code(comment.end);
    }
    let first = file.line_of(start);
    if file.is_hcl() {
        return file.lines(line..file.line_of(layout::item_end(text, start)) + 1);
    }
    // Elsewhere an item goes on while lines are indented further, or continued.
    let indent = |line| file.indentation(line).len();
    let continues = |line: &usize| {
        indent(*line) > indent(first)
            || file.line_text(*line).trim().is_empty()
            || file.line_text(line - 1).ends_with('\\')
    };
    let more = (first + 1..=file.line_of(text.len())).take_while(continues).count();
    file.lines(line..first + 1 + more)
}

/// A list for TFLint, up to the first word that follows another without a comma.
fn before_prose(list: &str) -> &str {
    let mut end = 0;
    for item in list.split_inclusive(',') {
        let word = item.trim_start_matches([':', ' ', '\t']);
        if let Some((first, _)) =
            word.trim_end_matches([',', ' ', '\t', '\r']).split_once([' ', '\t'])
        {
            // `all of these` is prose from its first word on.
            let kept = if first.contains('_') { first.len() } else { 0 };
            return &list[..end + item.len() - word.len() + kept];
        }
        end += item.len();
    }
    list
}
