//! Findings as plain data, and helpers for wording them.

mod diagnostic;
mod fix;
mod unchecked;
pub mod wording;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use fix::{Edit, Fix, Remedy, Safety};
pub use unchecked::{Reason, Unchecked, contain};
