//! Where the variables of root modules get their values. Nothing is ever executed.
//!
//! Each reader turns one kind of file into [`Invocation`]s. `tie` matches those to root modules
//! and adds the variable files, which gives the [`Environment`]s that later layers see.

mod assignment;
mod atlantis;
pub mod blanks;
mod ci;
mod cli_args;
mod commands;
mod compose;
mod copies;
mod course;
mod dockerfile;
mod dotenv;
mod environment;
mod flags;
mod make;
mod mentions;
mod parsed;
mod patterns;
mod project;
mod reader;
mod receive;
mod scripts;
mod secrets;
mod shell;
mod spelling;
mod stacks;
mod terragrunt;
mod test_files;
mod tfvars;
mod tie;
mod yaml;

use assignment::{Argument, Invocation};
pub use assignment::{Assignment, Channel, Content, Loss};
pub use commands::{Command, CommandLine, Missing, Operand, PathRole};
pub use course::Host;
pub use environment::{Configured, Environment, Flag, Given, Kind, Tie};
pub use patterns::FilePatterns;
pub use project::Inputs;
pub use receive::Refusal;
pub use scripts::Scripts;
pub use spelling::{address_words, first_substitution, has_hole, is_hole};
pub use stacks::{BackendFiles, Stacks};
pub use terragrunt::{Dependency, MissingPath, Mock, Units, generated};
pub use test_files::{Subject, TestRun, Tests};
