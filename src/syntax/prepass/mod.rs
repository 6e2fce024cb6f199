//! Rewrites HCL into a plainer form of the same length, which hcl-edit reads correctly.
//!
//! Offsets stay valid for the original text, from which names and literals are then taken.
//!
//! | Original | Rewritten | Because hcl-edit |
//! |---|---|---|
//! | comments, line breaks that mean nothing | spaces | rejects some of them |
//! | `{ k = v }` | `[ k , v ]` | rejects repeated keys and joins some items |
//! | heredocs | quoted strings | misplaces their ends |
//! | the text of strings, non-ASCII names | `_` | decodes them differently |
//! | numbers | `0` | keeps only 64 bits |
//!
//! On the way it finds most mistakes, and at a better place than the parser would.

mod brackets;
mod strings;
mod tokens;

use std::ops::Range;

use super::Problem;
use super::error::Failure;

type Scanned<T = ()> = Result<T, Failure>;

#[derive(Clone, Debug, PartialEq)]
enum Context {
    Body,
    /// Parentheses, or a whole text that is one expression.
    Parentheses,
    List,
    Object,
    ListFor,
    ObjectFor,
    Quoted,
    Heredoc {
        marker: Range<usize>,
    },
    TemplateFile,
    /// Inside `${ }` or `%{ }`.
    Interpolation,
}

/// The kind of token that came last in a context.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Last {
    Nothing,
    Operand,
    Operator,
    Dot,
    /// An argument's `=`, or a word such as `in`.
    Keyword,
}

#[derive(Debug)]
struct Frame {
    context: Context,
    opener: usize,
    last: Last,
    /// Where the current argument or item starts.
    item: usize,
    /// Where its value starts, once `=` or `=>` has passed.
    value: Option<usize>,
    /// Each `?` that still awaits its `:`.
    questions: Vec<usize>,
    operators: usize,
    /// Template directives that still await their end, by keyword.
    directives: Vec<(&'static str, Range<usize>)>,
}

pub(super) struct Prepass<'t> {
    text: &'t str,
    is_utf8: bool,
    out: Vec<u8>,
    at: usize,
    frame: Frame,
    outer: Vec<Frame>,
    /// The likeliest mistake, should the parser reject what the scan let through.
    suspicion: Option<Failure>,
    /// The first brace that was closed by a less indented one.
    misaligned: Option<usize>,
}

impl Frame {
    fn new(context: Context, opener: usize) -> Self {
        Self {
            context,
            opener,
            last: Last::Nothing,
            item: opener,
            value: None,
            questions: Vec::new(),
            operators: 0,
            directives: Vec::new(),
        }
    }
}

impl<'t> Prepass<'t> {
    pub fn new(text: &'t str, is_utf8: bool) -> Self {
        Self {
            text,
            is_utf8,
            out: text.as_bytes().to_vec(),
            at: 0,
            frame: Frame::new(Context::Body, 0),
            outer: Vec::new(),
            suspicion: None,
            misaligned: None,
        }
    }

    /// Scans the next top-level block or attribute at or after `from`.
    pub fn item(&mut self, from: usize) -> Result<Option<Range<usize>>, (usize, Failure)> {
        self.restart(Context::Body, from);
        let mut start = None;
        while self.at < self.text.len() && (start.is_none() || !self.is_between_items()) {
            let before = self.at;
            if let Err(failure) = self.step() {
                // Another attempt will scan part of this stretch again.
                let scanned = from..self.at.min(self.text.len());
                self.out[scanned.clone()].copy_from_slice(&self.text.as_bytes()[scanned]);
                return Err((start.unwrap_or(before), failure));
            }
            start = start.or((!self.is_between_items()).then_some(before));
        }
        let Some(start) = start else { return Ok(None) };
        if let Err(failure) = self.finish() {
            self.out[from..].copy_from_slice(&self.text.as_bytes()[from..]);
            return Err((start, failure));
        }
        Ok(Some(start..self.at))
    }

    pub fn expression(&mut self) -> Scanned {
        self.whole(Context::Parentheses)
    }

    pub fn template(&mut self) -> Scanned {
        self.whole(Context::TemplateFile)
    }

    /// The rewritten form of a range that has been scanned.
    pub fn rewritten(&self, range: Range<usize>) -> &str {
        std::str::from_utf8(&self.out[range]).unwrap_or_default()
    }

    pub fn take_suspicion(&mut self) -> Option<Failure> {
        self.suspicion.take()
    }

    fn restart(&mut self, context: Context, at: usize) {
        self.at = at;
        self.frame = Frame::new(context, at);
        self.outer.clear();
        (self.suspicion, self.misaligned) = (None, None);
    }

    fn whole(&mut self, context: Context) -> Scanned {
        self.restart(context, 0);
        while self.at < self.text.len() {
            self.step()?;
        }
        self.finish()
    }

    fn is_between_items(&self) -> bool {
        self.outer.is_empty() && self.frame.last == Last::Nothing
    }

    fn step(&mut self) -> Scanned {
        match self.frame.context {
            Context::Quoted | Context::Heredoc { .. } | Context::TemplateFile => {
                self.literal_text()
            }
            _ => self.token(),
        }
    }

    fn finish(&mut self) -> Scanned {
        if self.outer.is_empty() { self.require_directives_ended() } else { Err(self.unclosed()) }
    }

    fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Moves past `length` bytes, rewriting each as `filler`.
    fn fill(&mut self, length: usize, filler: u8) {
        self.out[self.at..self.at + length].fill(filler);
        self.at += length;
    }

    fn fail<T>(&self, length: usize, problem: Problem) -> Scanned<T> {
        Err((self.at..self.at + length, problem))
    }

    fn suspect(&mut self, range: Range<usize>, problem: Problem) {
        self.suspicion.get_or_insert((range, problem));
    }
}
