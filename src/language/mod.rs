//! Terraform's and OpenTofu's language as data: its blocks, arguments, functions and releases.
//!
//! No release number is written outside this layer.

mod block_type;
mod blocks;
mod builtins;
pub mod functions;
mod releases;
mod version;

pub use block_type::{BlockType, DeclKind, Others, Place, Role, Strings};
pub use builtins::{BACKEND_ARGUMENTS, Builtin, RESERVED_VARIABLES, TYPE_WORDS};
pub use functions::{Class, Function};
pub use releases::{Dialect, Since, features};
pub use version::{Version, Versions};
