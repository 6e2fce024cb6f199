//! Runs a check from paths to findings. It never prints or writes.

mod check;
mod conceal;
mod fix;
mod inspect;
mod load;
mod merge;
mod report;
mod selection;
mod walk;
mod workspace;

use std::path::PathBuf;

pub use fix::{Aligner, Change};
pub use report::Report;
pub use workspace::Workspace;

/// Why tfsift could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open `{}`: {source}", path.display())]
    Path { path: PathBuf, source: crate::source::ReadError },
    #[error("found no Terraform file in {0}")]
    NothingToCheck(String),
    #[error("cannot start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("{0}")]
    Expression(String),
}
