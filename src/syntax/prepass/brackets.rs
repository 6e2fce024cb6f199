//! Opening and closing brackets.

use super::{Context, Failure, Frame, Last, Prepass, Problem, Scanned};
use crate::limits::Limit;

/// Above hcl-edit's own limit, which gives the same answer later.
const MAX_OPEN_BRACKETS: usize = 256;

impl Prepass<'_> {
    pub(super) fn push(&mut self, context: Context) -> Scanned {
        if self.outer.len() >= MAX_OPEN_BRACKETS {
            return self.fail(1, Problem::Limit(Limit::Nesting));
        }
        self.outer.push(std::mem::replace(&mut self.frame, Frame::new(context, self.at)));
        Ok(())
    }

    pub(super) fn pop(&mut self) {
        if let Some(frame) = self.outer.pop() {
            self.frame = frame;
        }
    }

    fn has_left_object(&self) -> bool {
        let indentation = |at: usize| {
            let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
            line.len() - line.trim_start().len()
        };
        self.text[self.frame.opener..self.frame.item].contains('\n')
            && (1..=indentation(self.frame.opener)).contains(&indentation(self.frame.item))
    }

    pub(super) fn open_bracket(&mut self) -> Scanned {
        self.require_argument_start()?;
        let bracket = self.rest()[0];
        let follows_operand = self.frame.last == Last::Operand;
        let context = match (bracket, &self.frame.context, self.frame.value) {
            (b'(', ..) => Context::Parentheses,
            (b'[', ..) => Context::List,
            (_, Context::Body, None) => Context::Body,
            (_, Context::Body, Some(value)) if follows_operand => {
                let start = self.frame.item;
                let name = self.text[start..value - 1].trim().to_owned();
                let problem =
                    Problem::BodyAfterArgument { name, value: value - start..self.at - start };
                return Err((start..self.at + 1, problem));
            }
            // A block that is indented no further than the object was meant to follow it.
            (_, Context::Object, None) if follows_operand && self.has_left_object() => {
                return Err((self.frame.opener..self.frame.opener + 1, Problem::Unclosed("{")));
            }
            (_, Context::Object, None) if follows_operand => {
                return Err((self.frame.item..self.at + 1, Problem::KeyWithoutValue));
            }
            _ => Context::Object,
        };
        // A call or an index continues the operand before it.
        if bracket == b'{' || !follows_operand {
            self.begin_operand(1);
        }
        let rewritten = if context == Context::Object { b'[' } else { bracket };
        self.push(context)?;
        // On a mistake hcl-edit's work doubles with each bracket that follows a chain of operators.
        let chained = self.outer.iter().filter(|frame| frame.operators > 1).count();
        if let Err(limit) = Limit::ChainedBrackets.admit(chained) {
            self.suspicion = Some((self.at..self.at + 1, Problem::Limit(limit)));
        }
        self.fill(1, rewritten);
        Ok(())
    }

    pub(super) fn close_bracket(&mut self) -> Scanned {
        let bracket = self.rest()[0];
        let wanted = match self.frame.context {
            Context::Parentheses => b')',
            Context::List | Context::ListFor => b']',
            _ => b'}',
        };
        if self.outer.is_empty() || (bracket != wanted && self.frame.context == Context::Body) {
            let name = [")", "]", "}"].into_iter().find(|it| it.as_bytes() == [bracket]);
            return self.fail(1, Problem::Unopened(name.unwrap_or("}")));
        }
        if bracket != wanted {
            return Err(self.unclosed());
        }
        if self.frame.context == Context::ObjectFor && self.frame.value.is_none() {
            return Err((self.frame.opener..self.at + 1, Problem::MissingArrow));
        }
        self.end_item()?;
        if bracket == b'}' && self.misaligned.is_none() && self.closes_less_indented() {
            self.misaligned = Some(self.frame.opener);
        }
        let rewritten = if self.frame.context == Context::Object { b']' } else { bracket };
        self.fill(1, rewritten);
        self.pop();
        Ok(())
    }

    /// Whether the closer here starts its line, to the left of its opener's line.
    fn closes_less_indented(&self) -> bool {
        let bytes = self.text.as_bytes();
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let indent = bytes[..self.at].iter().rev().take_while(is_blank).count();
        if !bytes[..self.at - indent].ends_with(b"\n") {
            return false;
        }
        let line = memchr::memrchr(b'\n', &bytes[..self.frame.opener]).map_or(0, |at| at + 1);
        indent < bytes[line..].iter().take_while(is_blank).count()
    }

    /// The failure for the innermost thing that is still open.
    pub(super) fn unclosed(&self) -> Failure {
        let opener = self.frame.opener;
        let bracket =
            |at: usize, name: &'static str| (at..at + name.len(), Problem::Unclosed(name));
        match &self.frame.context {
            Context::Body => bracket(self.misaligned.unwrap_or(opener), "{"),
            Context::Object | Context::ObjectFor => bracket(opener, "{"),
            Context::Parentheses => bracket(opener, "("),
            Context::List | Context::ListFor => bracket(opener, "["),
            Context::Interpolation if self.text[opener..].starts_with('%') => bracket(opener, "%{"),
            Context::Interpolation | Context::TemplateFile => bracket(opener, "${"),
            Context::Heredoc { marker } => (
                opener..marker.end,
                Problem::UnclosedHeredoc { marker: self.text[marker.clone()].to_owned() },
            ),
            Context::Quoted => match self.outer.last() {
                // In `"${a"`, the quote that was meant to end the string starts another.
                Some(outer)
                    if outer.context == Context::Interpolation && self.suspicion.is_some() =>
                {
                    bracket(outer.opener, "${")
                }
                _ => (opener..opener + 1, Problem::UnclosedString),
            },
        }
    }
}
