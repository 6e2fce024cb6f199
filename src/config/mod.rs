//! What to check and how: the command line, and the `tfsift.toml` files.

mod chain;
mod choice;
mod draft;
mod file;
mod policy;
mod schema;
mod settings;
pub mod tflint;
mod vocabulary;

pub use chain::{Chain, ChainReader, rules_with};
pub use choice::Choice;
pub use draft::Draft;
pub use file::{ConfigError, FailOn};
pub use policy::{Policies, read_chains};
pub use schema::schema;
pub use settings::{BASELINE_NAME, BaselineChoice, Earlier, Progress, Revision, Scope, Settings};
