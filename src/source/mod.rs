//! Files, their text, and places in them.

mod file;
pub mod fs;
pub mod kind;
pub mod paths;
mod reads;
mod redactions;
mod span;
mod store;

pub use file::{INVALID_BYTE, Position, SourceFile, protocol_lines};
pub use fs::{Disk, FileSystem, MAX_FILE_BYTES, ReadError};
#[cfg(test)]
pub use fs::{Node, Visit};
pub use kind::{FileKind, SETTINGS_FILE, UNIT_FILE, is_configuration};
pub use reads::{Extent, Reads, Tracked};
pub use redactions::{Masked, Redactions, values_around};
pub use span::{FileId, Span};
pub use store::Sources;

/// A string that is cheap to clone: identifiers, keys and string values.
pub type Name = smol_str::SmolStr;
