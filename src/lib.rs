//! A linter for Terraform and OpenTofu that infers types and values.
//!
//! The interface is the `tfsift` command. Each module below imports only from those above it.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod source;

mod limits;

mod diag;

mod yaml;

mod value;

mod language;
mod providers;

mod cloud;

mod syntax;

mod model;

mod eval;

mod inputs;

mod analysis;

mod review;

mod rules;

mod custom;

mod config;

mod engine;

mod report;

mod watch;

mod lsp;

mod cli;

#[cfg(test)]
mod conformance;

pub use cli::run;

#[cfg(fuzzing)]
pub mod fuzz;
