//! Files, their text, and places in them.

mod file;
pub mod paths;
mod secrets;
mod span;
mod store;

pub use file::{INVALID_BYTE, Position, SourceFile};
pub use span::{FileId, Span};
pub use store::{MAX_FILE_BYTES, ReadError, Sources, read_bytes};

/// A string that is cheap to clone: identifiers, keys and string values.
pub type Name = smol_str::SmolStr;
