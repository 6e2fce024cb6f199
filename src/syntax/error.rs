use std::ops::Range;

use crate::limits::Limit;
use crate::source::{ReadError, Span};

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub problem: Problem,
}

/// A problem, at offsets into the text being parsed.
pub(super) type Failure = (Range<usize>, Problem);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// The text may well be valid.
    #[error("this is too much for tfsift, whose limit is {0}")]
    Limit(Limit),
    #[error("tfsift cannot read this file: {0}")]
    Unreadable(ReadError),
    #[error("tfsift failed on this file; please report that as a bug")]
    Panic,
    /// The checkout holds a stand-in, and whoever runs Terraform has the real text.
    #[error("it is {0}")]
    Sealed(&'static str),
    #[error("this `{0}` is never closed")]
    Unclosed(&'static str),
    #[error("this string is not closed on its line")]
    UnclosedString,
    #[error("this heredoc never ends")]
    UnclosedHeredoc { marker: String },
    #[error("`<<` must be followed by a marker and then the end of the line")]
    HeredocStart,
    #[error("this `{0}` closes nothing")]
    Unopened(&'static str),
    #[error("a backslash must be followed by `n`, `r`, `t`, `\"`, `\\` or a Unicode escape")]
    Escape,
    #[error("`%{{` must be followed by `if`, `else`, `endif`, `for` or `endfor`")]
    Directive,
    #[error("this interpolation is not a Terraform expression")]
    Interpolation,
    #[error("`${{...}}` is only allowed inside a string")]
    BareInterpolation,
    #[error("this character has no meaning here")]
    Character(char),
    #[error("the file is not UTF-8")]
    Encoding,
    #[error("a JSON file must not start with a byte order mark")]
    ByteOrderMark,
    #[error("the file holds an unresolved merge conflict")]
    MergeConflict,
    #[error("this is not a number")]
    Number,
    #[error("two indexes in a row cannot both be written with a dot")]
    DottedIndexes,
    #[error("the expression is not complete at the end of its line")]
    LineBreak,
    #[error("an object's key must be followed by `=` and a value")]
    KeyWithoutValue,
    #[error("`=` cannot stand inside an expression")]
    Assignment,
    #[error("a comma or a line break is missing before this")]
    MissingSeparator,
    #[error("a comma cannot separate the arguments of a block")]
    CommaInBody,
    #[error("this conditional has no `:` part")]
    MissingElse,
    /// `name = value {`. The range is that of the value, from the start of the failure.
    #[error("the argument `{name}` cannot be followed by a block")]
    BodyAfterArgument { name: String, value: Range<usize> },
    #[error("a `for` between braces must produce `key => value`")]
    MissingArrow,
    #[error("a `for` between brackets cannot produce `key => value`")]
    ArrowInList,
    #[error("this argument is already set in the same block")]
    RepeatedArgument,
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("invalid JSON: {0}")]
    Json(String),
}

impl SyntaxError {
    /// Whether Terraform would refuse the text.
    pub fn is_mistake(&self) -> bool {
        !self.is_limit() && !matches!(self.problem, Problem::Sealed(_))
    }

    pub fn is_limit(&self) -> bool {
        matches!(self.problem, Problem::Limit(_) | Problem::Unreadable(_) | Problem::Panic)
    }
}
