//! What to check and how: the command line, and the `tfsift.toml` files.

mod choice;
mod draft;
mod file;
mod policy;
mod schema;
mod settings;
pub mod tflint;
mod vocabulary;

pub use choice::Choice;
pub use draft::Draft;
pub use file::{ConfigError, FailOn};
pub use policy::Policies;
pub use schema::schema;
pub use settings::{BASELINE_NAME, BaselineChoice, Earlier, Progress, Revision, Scope, Settings};
