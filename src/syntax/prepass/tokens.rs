//! The tokens between strings and brackets.

use super::{Context, Last, Prepass, Problem, Scanned};
use crate::source::INVALID_BYTE;
use crate::syntax::lexemes::{comment_length, identifier_length};

const OPERATORS: [&str; 18] = [
    "...", "==", "!=", "<=", ">=", "&&", "||", "=>", "::", "+", "-", "*", "/", "%", "<", ">", "!",
    "?",
];

impl Prepass<'_> {
    pub(super) fn token(&mut self) -> Scanned {
        let rest = self.rest();
        match rest {
            [b' ' | b'\t', ..] => {
                self.at += rest.iter().take_while(|it| matches!(it, b' ' | b'\t')).count();
            }
            [b'\r', b'\n', ..] => self.fill(1, b' '),
            [b'\n', ..] => return self.line_break(),
            [b'#', ..] | [b'/', b'/' | b'*', ..] => match comment_length(rest) {
                Some(length) => self.fill(length, b' '),
                None => return self.fail(2, Problem::Unclosed("/*")),
            },
            _ if rest.starts_with(b"<<<<<<<") => return self.fail(7, Problem::MergeConflict),
            [b'<', b'<', ..] => return self.open_heredoc(),
            [b'"', ..] => return self.open_string(),
            [b'(' | b'[' | b'{', ..] => return self.open_bracket(),
            [b')' | b']' | b'}', ..] => return self.close_bracket(),
            [b'~', b'}', ..] if self.frame.context == Context::Interpolation => self.at += 1,
            [b'$', b'{', ..] => return self.fail(2, Problem::BareInterpolation),
            [b'0'..=b'9', ..] => return self.number(),
            [b',', ..] => return self.comma(),
            _ => return self.word_or_operator(),
        }
        Ok(())
    }

    fn word_or_operator(&mut self) -> Scanned {
        let rest = &self.text[self.at..];
        let length = identifier_length(rest);
        if length > 0 {
            self.word(&rest[..length]);
            // hcl-edit falls back to a name, where Terraform insists on a loop.
            let next = rest[length..].trim_start();
            let starts_loop = &rest[..length] == "for" && self.frame.last == Last::Keyword;
            if starts_loop
                && identifier_length(next) == 0
                && !next.starts_with(['#', '/'])
                && self.frame.context == Context::ListFor
            {
                return self.fail(1, Problem::Expected("a name after `for`"));
            }
            return Ok(());
        }
        if let Some(operator) = OPERATORS.iter().find(|it| rest.starts_with(**it)) {
            return self.operator(operator);
        }
        match rest.chars().next().unwrap_or_default() {
            '=' => self.equals_sign(),
            ':' => self.colon(),
            '.' => {
                self.require_argument_start()?;
                self.advance(1, Last::Dot);
                Ok(())
            }
            INVALID_BYTE | '\0' => self.fail(1, Problem::Encoding),
            other => self.fail(other.len_utf8(), Problem::Character(other)),
        }
    }

    fn advance(&mut self, length: usize, last: Last) {
        self.at += length;
        self.frame.last = last;
    }

    /// Notes that an operand of `length` bytes starts here.
    pub(super) fn begin_operand(&mut self, length: usize) {
        let is_header = self.frame.context == Context::Body && self.frame.value.is_none();
        match self.frame.last {
            Last::Nothing => self.frame.item = self.at,
            Last::Operand if !is_header => {
                let in_template = self.frame.context == Context::Interpolation;
                let problem =
                    if in_template { Problem::Interpolation } else { Problem::MissingSeparator };
                self.suspect(self.at..self.at + length, problem);
            }
            _ => {}
        }
        self.frame.last = Last::Operand;
    }

    /// Every line of a body starts with a name.
    pub(super) fn require_argument_start(&self) -> Scanned {
        if self.frame.context != Context::Body || self.frame.last != Last::Nothing {
            return Ok(());
        }
        let continues = b"?:&|+*.".contains(&self.text.as_bytes()[self.at]);
        self.fail(
            1,
            if continues {
                Problem::LineBreak
            } else {
                Problem::Expected("an argument or a block")
            },
        )
    }

    fn word(&mut self, word: &str) {
        let is_first = self.frame.last == Last::Nothing && self.frame.item == self.frame.opener;
        let is_keyword = match (&self.frame.context, word) {
            (Context::List, "for") if is_first => {
                self.frame.context = Context::ListFor;
                true
            }
            (Context::Object, "for") if is_first => {
                self.frame.context = Context::ObjectFor;
                self.out[self.frame.opener] = b'{';
                true
            }
            (Context::ListFor | Context::ObjectFor | Context::Interpolation, "in" | "if") => {
                self.frame.last == Last::Operand
            }
            _ => false,
        };
        if is_keyword {
            self.frame.last = Last::Keyword;
        } else {
            self.begin_operand(word.len());
        }
        if word.is_ascii() { self.at += word.len() } else { self.fill(word.len(), b'_') }
    }

    fn number(&mut self) -> Scanned {
        self.require_argument_start()?;
        let rest = self.rest();
        let mut length = 0;
        loop {
            length += match &rest[length..] {
                [b'0'..=b'9' | b'.', ..] => 1,
                [b'e' | b'E', b'0'..=b'9', ..] => 2,
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
                _ => break,
            };
        }
        let digits = self.text[self.at..self.at + length].trim_end_matches('.');
        let is_index = self.frame.last == Last::Dot;
        if is_index && digits.contains('.') {
            return self.fail(digits.len(), Problem::DottedIndexes);
        }
        let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, ""));
        if mantissa.matches('.').count() > 1 || exponent.contains(['.', 'e', 'E']) {
            return self.fail(digits.len(), Problem::Number);
        }
        self.begin_operand(digits.len());
        self.fill(digits.len() - 1, if is_index { b' ' } else { b'0' });
        self.fill(1, b'0');
        Ok(())
    }

    fn operator(&mut self, operator: &str) -> Scanned {
        self.require_argument_start()?;
        let is_splat = operator == "*"
            && (self.frame.last == Last::Dot
                || (self.frame.context == Context::List && self.frame.last == Last::Nothing));
        let last = match (operator, &self.frame.context) {
            _ if is_splat => Last::Operand,
            ("...", _) => Last::Operand,
            ("=>", Context::ObjectFor) => {
                self.frame.value = Some(self.at);
                Last::Keyword
            }
            ("=>", Context::ListFor) => return self.fail(2, Problem::ArrowInList),
            ("=>", _) => return self.fail(2, Problem::Expected("`=`; only a `for` uses `=>`")),
            ("?", _) => {
                self.frame.questions.push(self.at);
                Last::Operator
            }
            ("-" | "!", _) if self.frame.last != Last::Operand => {
                self.begin_operand(1);
                Last::Operator
            }
            _ => {
                if self.frame.last != Last::Operand {
                    self.suspect(
                        self.at..self.at + operator.len(),
                        Problem::Expected("a value before this operator"),
                    );
                }
                self.frame.operators += 1;
                Last::Operator
            }
        };
        self.advance(operator.len(), last);
        Ok(())
    }

    fn begin_value(&mut self) {
        if self.frame.context == Context::Object {
            self.out[self.at] = b',';
        }
        self.advance(1, Last::Keyword);
        self.frame.value = Some(self.at);
    }

    fn equals_sign(&mut self) -> Scanned {
        self.require_argument_start()?;
        let has_arguments = matches!(self.frame.context, Context::Body | Context::Object);
        if has_arguments && self.frame.value.is_none() && self.frame.last == Last::Operand {
            self.begin_value();
            return Ok(());
        }
        // An argument inside brackets opened on an earlier line: they were meant to end before it.
        if !has_arguments && !self.outer.is_empty() && self.starts_argument_line() {
            return Err(self.unclosed());
        }
        Err(self.suspicion.take().unwrap_or((self.at..self.at + 1, Problem::Assignment)))
    }

    fn starts_argument_line(&self) -> bool {
        let line = self.text[self.frame.opener..self.at].rsplit_once('\n').map(|it| it.1.trim());
        line.is_some_and(|line| identifier_length(line) == line.len())
    }

    fn colon(&mut self) -> Scanned {
        self.require_argument_start()?;
        match self.frame.context {
            _ if self.frame.questions.pop().is_some() => self.advance(1, Last::Operator),
            Context::Object if self.frame.value.is_none() && self.frame.last == Last::Operand => {
                self.begin_value();
            }
            Context::ListFor | Context::ObjectFor => self.advance(1, Last::Keyword),
            Context::Interpolation => {
                return Err((self.frame.opener..self.at + 1, Problem::Interpolation));
            }
            Context::Body if self.frame.value.is_none() => {
                return self.fail(1, Problem::Expected("`=`"));
            }
            _ => return self.fail(1, Problem::Character(':')),
        }
        Ok(())
    }

    fn comma(&mut self) -> Scanned {
        match self.frame.context {
            Context::Body => return self.fail(1, Problem::CommaInBody),
            Context::ListFor | Context::ObjectFor | Context::Interpolation => {
                self.frame.last = Last::Keyword;
            }
            _ if self.frame.last == Last::Nothing => {
                return self.fail(1, Problem::Expected("a value before this comma"));
            }
            _ => self.end_item()?,
        }
        self.at += 1;
        Ok(())
    }

    fn line_break(&mut self) -> Scanned {
        let is_open = self.frame.last != Last::Nothing;
        let filler = match self.frame.context {
            Context::Body => b'\n',
            Context::Object if is_open => b',',
            _ => b' ',
        };
        if filler != b' ' && is_open {
            if matches!(self.frame.last, Last::Operator | Last::Dot)
                || !self.frame.questions.is_empty()
            {
                return Err((self.last_token(), Problem::LineBreak));
            }
            self.end_item()?;
        }
        self.fill(1, filler);
        Ok(())
    }

    /// The last byte before here that is not blank.
    fn last_token(&self) -> std::ops::Range<usize> {
        let last =
            self.out[..self.at].iter().rposition(|it| !it.is_ascii_whitespace()).unwrap_or(0);
        last..last + 1
    }

    /// Ends an argument, or an item of a list or object.
    pub(super) fn end_item(&mut self) -> Scanned {
        if let Some(&question) = self.frame.questions.first() {
            return Err((question..question + 1, Problem::MissingElse));
        }
        let item = self.frame.item..self.last_token().end;
        match (&self.frame.context, self.frame.last) {
            (_, Last::Nothing) => {}
            (Context::Object, _) if self.frame.value.is_none() => {
                return Err((item, Problem::KeyWithoutValue));
            }
            (Context::Body, Last::Operand)
                if self.frame.value.is_none() && self.out[item.end - 1] != b'}' =>
            {
                return Err((item, Problem::Expected("`=` and a value, or `{` on the same line")));
            }
            (Context::Body | Context::Object, Last::Keyword) => {
                return Err((self.last_token(), Problem::Expected("a value on the same line")));
            }
            (_, Last::Operator | Last::Dot) => {
                self.suspect(self.last_token(), Problem::Expected("something after this"));
            }
            _ => {}
        }
        (self.frame.last, self.frame.value, self.frame.operators) = (Last::Nothing, None, 0);
        Ok(())
    }
}
