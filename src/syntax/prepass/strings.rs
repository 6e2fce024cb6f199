//! Quoted strings, heredocs and template files.

use super::{Context, Last, Prepass, Problem, Scanned};
use crate::source::INVALID_BYTE;
use crate::syntax::lexemes::{heredoc_end, heredoc_marker, identifier_length};
use crate::syntax::template::read_escape;

const FILLER: u8 = b'_';

impl Prepass<'_> {
    pub(super) fn open_string(&mut self) -> Scanned {
        if self.frame.context == Context::Body && self.frame.last == Last::Nothing {
            return self.fail(1, Problem::Expected("a name without quotes"));
        }
        self.begin_operand(1);
        self.push(Context::Quoted)?;
        self.at += 1;
        Ok(())
    }

    pub(super) fn open_heredoc(&mut self) -> Scanned {
        self.require_argument_start()?;
        let marker = heredoc_marker(self.text, self.at);
        let ending = ["\n", "\r\n"].into_iter().find(|it| self.text[marker.end..].starts_with(it));
        let Some(ending) = ending.filter(|_| !marker.is_empty()) else {
            return self.fail(marker.end - self.at, Problem::HeredocStart);
        };
        self.begin_operand(2);
        let length = marker.end + ending.len() - self.at;
        self.push(Context::Heredoc { marker })?;
        self.fill(1, b'"');
        self.fill(length - 1, FILLER);
        self.close_heredoc_if_ended()
    }

    /// At the start of a line, ends the heredoc if the line holds its marker and nothing else.
    fn close_heredoc_if_ended(&mut self) -> Scanned {
        let Context::Heredoc { marker } = &self.frame.context else { return Ok(()) };
        let Some(length) = memchr::memchr(b'\n', self.rest()) else { return Ok(()) };
        let line = &self.text[self.at..self.at + length];
        if let Some(end) = heredoc_end(line, &self.text[marker.clone()]) {
            self.require_directives_ended()?;
            self.fill(end - 1, FILLER);
            self.fill(1, b'"');
            self.fill(length - end, b' ');
            self.pop();
        }
        Ok(())
    }

    pub(super) fn literal_text(&mut self) -> Scanned {
        let is_quoted = self.frame.context == Context::Quoted;
        let is_special =
            |byte: &u8| matches!(byte, b'$' | b'%' | b'"' | b'\\' | b'\n' | b'\r' | 0x1a);
        let rest = self.rest();
        self.fill(rest.iter().position(is_special).unwrap_or(rest.len()), FILLER);
        match self.rest() {
            [] => {}
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.fill(3, FILLER),
            [b'$' | b'%', b'{', ..] => return self.open_interpolation(),
            [b'"', ..] if is_quoted => {
                self.require_directives_ended()?;
                self.at += 1;
                self.pop();
            }
            [b'\\', ..] if is_quoted => match read_escape(&self.text[self.at..]) {
                Some((_, length)) => self.fill(length, FILLER),
                None => return self.fail(1, Problem::Escape),
            },
            [b'\n' | b'\r', ..] if is_quoted => return Err(self.unclosed()),
            [b'\r', next, ..]
                if *next != b'\n' && matches!(self.frame.context, Context::Heredoc { .. }) =>
            {
                return self.fail(1, Problem::Character('\r'));
            }
            [b'\n', ..] => {
                self.fill(1, FILLER);
                return self.close_heredoc_if_ended();
            }
            [byte, ..] if char::from(*byte) == INVALID_BYTE && !self.is_utf8 => {
                return self.fail(1, Problem::Encoding);
            }
            _ => self.fill(1, FILLER),
        }
        Ok(())
    }

    fn open_interpolation(&mut self) -> Scanned {
        let mut length = if self.rest().get(2) == Some(&b'~') { 3 } else { 2 };
        let is_directive = self.rest()[0] == b'%';
        let mut last = Last::Nothing;
        if is_directive {
            let header = self.text[self.at + length..].trim_start_matches([' ', '\t', '\r', '\n']);
            let keyword = &header[..identifier_length(header)];
            let start = self.text.len() - header.len();
            self.track_directive(keyword, start + keyword.len())?;
            self.out[self.at + length..start].fill(b' ');
            length = start + keyword.len() - self.at;
            last = Last::Keyword;
        }
        self.push(Context::Interpolation)?;
        self.frame.last = last;
        self.at += length;
        Ok(())
    }

    fn track_directive(&mut self, keyword: &str, end: usize) -> Scanned {
        let range = self.at..end;
        let open = self.frame.directives.last().map(|(name, _)| *name);
        match (keyword, open) {
            ("if", _) => self.frame.directives.push(("%{ if }", range)),
            ("for", _) => self.frame.directives.push(("%{ for }", range)),
            ("else", Some("%{ if }")) => {}
            ("endif", Some("%{ if }")) | ("endfor", Some("%{ for }")) => {
                _ = self.frame.directives.pop();
            }
            ("else" | "endif" | "endfor", Some(_)) => return self.require_directives_ended(),
            ("else" | "endif" | "endfor", None) => return Err((range, Problem::Unopened("%{"))),
            _ => return Err((range, Problem::Directive)),
        }
        Ok(())
    }

    pub(super) fn require_directives_ended(&mut self) -> Scanned {
        self.frame
            .directives
            .pop()
            .map_or(Ok(()), |(name, range)| Err((range, Problem::Unclosed(name))))
    }
}
