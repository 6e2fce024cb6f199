//! Findings as plain data, and helpers for wording them.

mod diagnostic;
pub mod wording;

pub use diagnostic::{Diagnostic, Label, Severity};
