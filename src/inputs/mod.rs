//! Where the variables of root modules get their values. Nothing is ever executed.
//!
//! Each reader turns one kind of file into [`Invocation`]s. `tie` matches those to root modules
//! and adds the variable files, which gives the [`Environment`]s that later layers see.

mod assignment;
mod compose;
mod dockerfile;
mod dotenv;
mod environment;
mod github;
mod gitlab;
mod make;
mod read;
mod receive;
mod shell;
mod spelling;
mod terragrunt;
mod tfvars;
mod tie;
mod yaml;

use assignment::{Argument, Invocation};
pub use assignment::{Assignment, Channel, Content, Loss};
pub use environment::{Environment, Given, Inputs, Tie};
pub use read::{Scripts, is_source};
pub use receive::Refusal;
pub use spelling::has_hole;
pub use terragrunt::{Dependency, UNIT_FILE, generated, has_other_source};
pub use tfvars::is_variable_file;
