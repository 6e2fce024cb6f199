//! What tfsift left unchecked, and why. Each stage returns such records beside its result.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::Doubt;
use crate::limits::Limit;
use crate::source::{Name, ReadError, Sources, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unchecked {
    pub why: Reason,
    pub at: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// A whole file or directory.
    Path(PathBuf),
    Span(Span),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Reason {
    #[error("not checked in full, past the limit of {0}")]
    Limit(Limit),
    /// With a sentence on what is wrong with the file.
    #[error("skipped, as {0}")]
    Unread(String),
    /// The same for one command of a job or recipe.
    #[error("a command was skipped, as {0}")]
    UnreadCommand(String),
    /// With a sentence on what keeps it from being compared with an earlier revision.
    #[error("its change is not reviewed, as {0}")]
    Unreviewed(String),
    #[error("`{rule}` may apply, but {doubt}")]
    Doubted { rule: Name, doubt: Doubt },
    /// With its name, if `tfsift fetch` can bring it.
    #[error("the call and its outputs are not checked, as the module is not on the disk")]
    RemoteModule(Option<String>),
    #[error(
        "its arguments are not checked, as tfsift has no facts for {0}; `tfsift fetch` learns them"
    )]
    UnknownProvider(String),
    #[error("tfsift failed here; please report that as a bug")]
    Bug,
}

impl Reason {
    pub fn unread(why: impl std::fmt::Display) -> Self {
        Self::Unread(why.to_string())
    }

    /// Its name in the output for programs.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Limit(_) => "limit",
            Self::Unread(_) | Self::UnreadCommand(_) | Self::Unreviewed(_) => "skipped",
            Self::Doubted { .. } => "doubt",
            Self::RemoteModule(_) => "remote-module",
            Self::UnknownProvider(_) => "unknown-provider",
            Self::Bug => "bug",
        }
    }

    pub fn at(self, place: impl Into<Location>) -> Unchecked {
        Unchecked { why: self, at: place.into() }
    }
}

impl From<Limit> for Reason {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<ReadError> for Reason {
    fn from(error: ReadError) -> Self {
        if error == ReadError::TooLarge { Limit::FileBytes.into() } else { Self::unread(error) }
    }
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self::Path(path.to_owned())
    }
}

impl From<Span> for Location {
    fn from(span: Span) -> Self {
        Self::Span(span)
    }
}

impl Location {
    pub fn path<'p>(&'p self, sources: &'p Sources) -> &'p Path {
        match self {
            Self::Path(path) => path,
            Self::Span(span) => &sources.file(span.file).path,
        }
    }

    pub fn span(&self) -> Option<Span> {
        if let Self::Span(span) = self { Some(*span) } else { None }
    }
}

/// Runs the `work` on one file or directory, so that a bug in tfsift costs only that.
pub fn contain<T>(path: &Path, work: impl FnOnce() -> T) -> Result<T, Unchecked> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| Reason::Bug.at(path))
}
