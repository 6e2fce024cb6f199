use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::report::Format;

/// Finds the mistakes in Terraform and OpenTofu that show only at plan, or never.
///
/// Without a command, checks the working directory. Exits with 0 if there is no finding, with 1 if
/// there is one, and with 2 if it could not run.
#[derive(Parser)]
#[command(version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check files and directories
    Check(Check),
    /// Print the type of an expression, and as much of its value as is known
    Eval(Eval),
    /// List the rules
    Rules,
    /// Print a rule's page
    Explain { rule: String },
}

#[derive(clap::Args, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Check {
    /// Files and directories to check [default: .]
    pub paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Run only these rules or groups; `default` and `all` are groups too
    #[arg(long, value_delimiter = ',', value_name = "RULES")]
    pub select: Vec<String>,
    /// Do not run these rules or groups
    #[arg(long, value_delimiter = ',', value_name = "RULES")]
    pub ignore: Vec<String>,
    #[command(flatten)]
    pub variables: Variables,
    /// Apply the fixes that keep the plan as it is
    #[arg(long)]
    pub fix: bool,
    /// With --fix or --diff, also those that change behaviour
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Print the fixes as a patch, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Do not read `TF_VAR_*` from the environment
    #[arg(long)]
    pub no_env: bool,
    /// Also say which sources were skipped, and what was too much work to evaluate
    #[arg(long, short)]
    pub verbose: bool,
}

#[derive(clap::Args)]
pub struct Eval {
    /// For example `flatten(local.subnets)`
    #[arg(allow_hyphen_values = true)]
    pub expression: String,
    /// The module in which to evaluate it
    #[arg(long = "in", value_name = "DIR", default_value = ".")]
    pub dir: PathBuf,
    #[command(flatten)]
    pub variables: Variables,
    /// Leave a variable open, rather than use its default
    #[arg(long)]
    pub no_defaults: bool,
}

#[derive(clap::Args, Default)]
pub struct Variables {
    /// Give the root module this variable file; later ones win
    #[arg(long, value_name = "FILE")]
    pub var_file: Vec<PathBuf>,
    /// Give the root module this value, which wins over files
    #[arg(long, value_name = "NAME=VALUE")]
    pub var: Vec<String>,
}
