//! How HCL text is laid out: its comments, its lines, and the columns that `terraform fmt` keeps.
//!
//! This reads any stretch of text that starts outside a string, whether or not it parses.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::lexemes::{comment_length, heredoc_end, heredoc_marker};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mark {
    Comment,
    Open,
    Close,
    Comma,
    Equals,
    LineBreak,
    /// White space that HCL refuses, such as a no-break space.
    OddBlank,
}

/// Finds the marks that stand outside strings and heredocs, and the comments anywhere.
struct Marks<'t> {
    text: &'t str,
    at: usize,
    /// The templates around here, each with the braces that are open in its interpolation.
    templates: Vec<(Template<'t>, usize)>,
}

#[derive(Clone, Copy)]
enum Template<'t> {
    Quoted,
    Heredoc { marker: &'t str },
}

impl<'t> Marks<'t> {
    fn new(text: &'t str, at: usize) -> Self {
        Self { text, at, templates: Vec::new() }
    }

    fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn line_length(&self) -> usize {
        memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len())
    }

    /// Moves on to the end of the template, or into its next interpolation.
    fn skip_text(&mut self, template: Template) {
        loop {
            self.at += match (self.rest(), template) {
                ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => 3,
                ([b'$' | b'%', b'{', ..], _) => {
                    self.at += 2;
                    return self
                        .templates
                        .last_mut()
                        .into_iter()
                        .for_each(|(_, braces)| *braces = 1);
                }
                ([b'\\', _, ..], Template::Quoted) => 2,
                ([b'"', ..], Template::Quoted) => break self.at += 1,
                ([], _) | ([b'\n', ..], Template::Quoted) => break,
                ([b'\n', ..], Template::Heredoc { marker }) => {
                    self.at += 1;
                    let line = &self.text[self.at..self.at + self.line_length()];
                    if let Some(end) = heredoc_end(line, marker) {
                        break self.at += end;
                    }
                    0
                }
                _ => 1,
            };
        }
        self.templates.pop();
    }

    /// The mark that starts here, if any, and how far to move on.
    fn code(&mut self) -> (Option<Mark>, usize) {
        let rest = self.rest();
        match rest {
            [b'#', ..] | [b'/', b'/' | b'*', ..] => {
                (Some(Mark::Comment), comment_length(rest).unwrap_or(rest.len()))
            }
            [b'"', ..] => {
                self.templates.push((Template::Quoted, 0));
                (None, 1)
            }
            [b'<', b'<', ..] => {
                let marker = &self.text[heredoc_marker(self.text, self.at)];
                self.templates.push((Template::Heredoc { marker }, 0));
                (None, 2)
            }
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] => (None, 2),
            [b'=', ..] => (Some(Mark::Equals), 1),
            [b'(' | b'[' | b'{', ..] => (Some(Mark::Open), 1),
            [b')' | b']' | b'}', ..] => (Some(Mark::Close), 1),
            [b',', ..] => (Some(Mark::Comma), 1),
            [b'\n', ..] => (Some(Mark::LineBreak), 1),
            [b' ' | b'\t' | b'\r', ..] => (None, 1),
            _ => match self.text.get(self.at..).and_then(|it| it.chars().next()) {
                Some(blank) if blank.is_whitespace() => (Some(Mark::OddBlank), blank.len_utf8()),
                _ => (None, 1),
            },
        }
    }
}

impl Iterator for Marks<'_> {
    type Item = (Mark, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(&(template, 0)) = self.templates.last() {
                self.skip_text(template);
                continue;
            }
            let (start, byte) = (self.at, *self.rest().first()?);
            let (mark, length) = self.code();
            self.at += length;
            match (mark, self.templates.last_mut(), byte) {
                (Some(mark), None, _) | (Some(mark @ Mark::Comment), ..) => {
                    return Some((mark, start..self.at));
                }
                (_, Some((_, braces)), b'{') => *braces += 1,
                (_, Some((_, braces)), b'}') => *braces -= 1,
                _ => {}
            }
        }
    }
}

/// The comments in a part of `text`, without their line endings.
pub fn comments(text: &str, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let marks = Marks::new(text.get(..part.end).unwrap_or_default(), part.start);
    marks.filter_map(|(mark, range)| (mark == Mark::Comment).then_some(range))
}

/// The white space that HCL refuses, outside strings and comments.
pub fn odd_blanks(text: &str) -> impl Iterator<Item = Range<usize>> {
    Marks::new(text, 0).filter_map(|(mark, range)| (mark == Mark::OddBlank).then_some(range))
}

/// Where the argument, block or element that starts at `start` ends, with any parentheses.
pub fn item_end(text: &str, start: usize) -> usize {
    let mut depth = 0;
    let end = Marks::new(text, start).find(|(mark, range)| {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close if depth > 0 => depth -= 1,
            Mark::Comment if text[range.clone()].starts_with("/*") => {}
            Mark::Equals | Mark::OddBlank => {}
            _ => return depth == 0,
        }
        false
    });
    text[..end.map_or(text.len(), |(_, range)| range.start)].trim_end().len().max(start)
}

/// A line, which for a heredoc or a long comment takes in all of that.
#[derive(Debug, Default)]
pub struct Line {
    pub range: Range<usize>,
    /// The `=` of an argument that ends on this line.
    equals: Option<usize>,
    /// The start of a comment that follows code.
    comment: Option<usize>,
}

impl Line {
    /// Whether it shares a column with its neighbours.
    pub fn has_column(&self) -> bool {
        self.equals.or(self.comment).is_some()
    }
}

pub fn lines(text: &str) -> Vec<Line> {
    let (mut lines, mut line) = (Vec::new(), Line::default());
    // Brackets opened since the `=`, less those closed.
    let mut balance = 0_isize;
    let end = (Mark::LineBreak, text.len()..text.len());
    for (mark, range) in Marks::new(text, 0).chain([end]) {
        let follows_code = || !text[line.range.start..range.start].trim().is_empty();
        match mark {
            Mark::Equals if line.equals.is_none() && follows_code() => {
                (line.equals, balance) = (Some(range.start), 0);
            }
            Mark::Open => balance += 1,
            Mark::Close => balance -= 1,
            Mark::Comment if !text[range.clone()].starts_with("/*") && follows_code() => {
                line.comment = Some(range.start);
            }
            Mark::LineBreak => {
                line.range.end = range.end;
                line.equals = line.equals.filter(|_| balance == 0);
                let next = Line { range: range.end..range.end, ..Line::default() };
                lines.push(std::mem::replace(&mut line, next));
            }
            _ => {}
        }
    }
    lines
}

/// The blanks before an `=` or a comment, and how many `terraform fmt` puts there.
#[derive(Debug)]
pub struct Gap {
    pub range: Range<usize>,
    pub wanted: usize,
}

/// The gaps of each run of lines whose `=`, or whose comments, stand in one column.
pub fn columns(text: &str) -> Vec<Vec<Gap>> {
    let lines = lines(text);
    // What each line has gained or lost by the columns before.
    let mut shifts = vec![0_isize; lines.len()];
    let mut columns = Vec::new();
    for cell in [|it: &Line| it.equals, |it: &Line| it.comment] {
        let cells: Vec<_> = lines.iter().map(cell).enumerate().collect();
        for run in cells.split(|(_, start)| start.is_none()).filter(|run| !run.is_empty()) {
            let measure = |&(at, start): &(usize, Option<usize>)| {
                let before = text.get(lines[at].range.start..start?)?;
                let code = before.trim_end_matches([' ', '\t']);
                let width = code.graphemes(true).count().saturating_add_signed(shifts[at]);
                Some((at, lines[at].range.start + code.len()..start?, width))
            };
            let measured: Vec<_> = run.iter().filter_map(measure).collect();
            let column = measured.iter().map(|(.., width)| width + 1).max().unwrap_or(0);
            let gaps = measured.into_iter().map(|(at, range, width)| {
                shifts[at] = (column - width).cast_signed() - range.len().cast_signed();
                Gap { range, wanted: column - width }
            });
            columns.push(gaps.collect());
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_not_looked_for_in_strings() {
        let text = "a = \"#${/* one */ \"}#\"}\" // two\r\nb = <<-E\n  # no\n  E\n# three";
        let found: Vec<_> = comments(text, 0..text.len()).map(|it| &text[it]).collect();
        assert_eq!(found, ["/* one */", "// two", "# three"]);
    }

    #[test]
    fn an_item_ends_after_its_brackets() {
        let text = "a = ( # why\n  [1, 2]\n) # so\nb = 1";
        assert_eq!(&text[item_end(text, 0)..], " # so\nb = 1");
    }

    #[test]
    fn a_value_that_stays_open_ends_a_column() {
        let text = "a = 1 # x\ngröße = <<E\nE\nbb = 22 # y\nc = 3 # z\nlonger = {\n}\n";
        let wanted = |column: &Vec<Gap>| column.iter().map(|it| it.wanted).collect::<Vec<_>>();
        let wanted: Vec<_> = columns(text).iter().map(wanted).collect();
        assert_eq!(wanted, [vec![5, 1, 4, 5], vec![1], vec![1, 2]]);
    }
}
