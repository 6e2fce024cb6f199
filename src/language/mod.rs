//! Terraform's and OpenTofu's language as data: its blocks, arguments, functions and releases.
//!
//! No release number is written outside this layer.

mod argument;
mod block_type;
mod blocks;
mod builtins;
mod entries;
pub mod functions;
mod provisioners;
mod releases;
pub mod terragrunt;
mod test_blocks;
mod version;

pub use argument::{Argument, Role, Strings, Takes, ValueType};
pub use block_type::{BlockType, DeclKind, Others, Place};
pub use builtins::{
    BACKEND_ARGUMENTS, BACKENDS, Builtin, FORMER_BACKENDS, REMOTE_STATE, RESERVED_VARIABLES,
    STACK_READERS, STATE_CONTAINERS, TYPE_WORDS, WORKSPACE_OUTPUTS, state_name_of,
};
pub use functions::{Class, Function};
pub use releases::{Dialect, Since, features};
pub use version::{Grammar, Version, Versions};
