//! Findings as plain data, and helpers for wording them.

mod diagnostic;
mod fix;
mod gate;
mod unchecked;
pub mod wording;

pub use diagnostic::{Diagnostic, Label, Root, Severity, Subject};
pub use fix::{Edit, Fix, Remedy, Safety};
pub use gate::{Doubt, Gap, Verdict};
pub use unchecked::{Location, Reason, Unchecked, contain};
