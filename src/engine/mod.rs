//! Runs a check from paths to findings. It never prints or writes.

mod affected;
mod analyse;
mod baseline;
mod check;
mod describe;
mod earlier;
mod fix;
mod fold;
mod folders;
mod inspect;
mod load;
mod merge;
mod needs;
mod proposal;
mod report;
mod secrets;
mod selection;
mod suppress;
#[cfg(test)]
mod tests;
mod walk;
mod workspace;

use std::path::PathBuf;

pub use baseline::{Identifier, Recording};
pub use describe::Description;
#[cfg(fuzzing)]
pub use fix::MAX_ROUNDS;
pub use fix::{Aligner, Change, Preview};
pub use inspect::{Answer, Outcome, Query, Source, SourceKind};
pub use needs::Need;
pub use report::Report;
pub use suppress::silencer;
pub use workspace::Workspace;

/// Why tfsift could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open `{}`: {source}", path.display())]
    Path { path: PathBuf, source: crate::source::ReadError },
    #[error("found no Terraform file in {0}, other than any that are excluded or ignored")]
    NothingToCheck(String),
    #[error(transparent)]
    Config(#[from] crate::config::ConfigError),
    #[error("cannot use the baseline `{path}`: {reason}")]
    Baseline { path: String, reason: String },
    #[error("cannot start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("{0}")]
    Expression(String),
}
