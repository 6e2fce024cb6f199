//! The comments that silence other rules.

mod invalid_ignore;
mod unused_ignore;
