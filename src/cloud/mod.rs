//! Documents that AWS parses, and that Terraform hands on as strings.

mod actions;
mod arn;
mod conditions;
mod containers;
mod document;
mod policy;
mod principals;
mod state_machine;

pub use containers::container_flaws;
pub use document::{Flaw, Step};
pub use policy::{PolicyKind, action_flaws, policy_flaws};
pub use state_machine::state_machine_flaws;
