use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, FromArgMatches, Parser, Subcommand, ValueEnum, ValueHint};

use crate::config::FailOn;
use crate::report::Format;
use crate::source::kind::Runner;
use crate::source::{Disk, FileKind, FileSystem};

const EXAMPLES: &str = "\
Examples:
  tfsift                                  Check the working directory
  tfsift check envs/prod main.tf          Check some directories and files
  tfsift check --fix                      Apply the fixes that keep the plan
  tfsift init                             Write a tfsift.toml, from .tflint.hcl if there is one
  tfsift explain zipmap-over-set          Read about a rule";

const FETCH_EXAMPLES: &str = "\
Examples:
  tfsift fetch                                                Get the versions that init would pick
  terraform providers schema -json | tfsift fetch --schema -  Learn those of an initialised directory";

const CHECK_EXAMPLES: &str = "\
Examples:
  tfsift check --diff --unsafe-fixes      Look at all fixes first
  tfsift check --write-baseline           Accept today's findings
  tfsift check --changed-since main       Check what a branch affects
  tfsift check --select default,hygiene   Add the rules that TFLint recommends
  tfsift check --report sarif=out.sarif   Print findings, and write them to a file too";

/// Finds the mistakes in Terraform and OpenTofu that show only at plan, or never.
///
/// Without a command, checks the working directory. Exits with 0 if the check passes, with 1 if a
/// finding fails it, and with 2 if it could not run.
#[derive(Parser)]
#[command(name = "tfsift", version, after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check files and directories
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Box<Check>),
    /// Print the type of an expression, and as much of its value as is known in each environment
    Eval(Eval),
    /// Get the remote modules and the providers' schemas that the project uses, by running terraform or tofu
    #[command(after_help = FETCH_EXAMPLES)]
    Fetch(Fetch),
    /// Write a tfsift.toml, carrying over a .tflint.hcl
    Init,
    /// Run a language server on standard input and output
    Server {
        /// Accepted because some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// List the rules
    Rules,
    /// Run the examples in the project's own rules
    TestRules {
        /// Use this file, instead of the nearest tfsift.toml
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Print a rule's page
    Explain { rule: String },
    /// Print the JSON Schema of tfsift.toml
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Merge releases of a provider into one file of bundled facts
    #[command(hide = true)]
    PackProvider { output: PathBuf, releases: Vec<PathBuf> },
    /// Write the bundled facts on the values that a provider takes
    #[command(hide = true)]
    PackValues { output: PathBuf, input: PathBuf },
}

#[derive(clap::Args)]
pub struct Fetch {
    /// Files and directories whose modules and providers to get
    #[arg(value_hint = ValueHint::AnyPath, default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// The program to run [default: terraform or tofu, whichever is on the PATH]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub program: Option<PathBuf>,
    /// Take providers only from this directory, as `init -plugin-dir` does; may be repeated
    #[arg(long, value_name = "DIR")]
    pub plugin_dir: Vec<PathBuf>,
    /// Run nothing, and read the output of `providers schema -json` from this file, or `-`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["program", "plugin_dir"])]
    pub schema: Option<PathBuf>,
}

#[derive(clap::Args, Default)]
pub struct Check {
    /// Files and directories to check [default: .]
    #[arg(value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Check standard input as this file, which need not exist; with --fix, print the fixed text
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "changed_since", "write_baseline"])]
    pub stdin_path: Option<PathBuf>,
    /// Check again whenever a file changes
    #[arg(long, conflicts_with_all = ["stdin_path", "changed_since", "write_baseline", "diff"])]
    pub watch: bool,
    /// Also check the whole modules of the paths, and their callers
    #[arg(long)]
    pub affected: bool,
    /// Review the changes since this git revision, and without --affected check only what they affect
    #[arg(long, value_name = "REV")]
    pub changed_since: Option<String>,
    /// Use this file for everything, instead of the nearest tfsift.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub findings: Findings,
    #[command(flatten)]
    pub fixes: Fixes,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub variables: Variables,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Findings")]
pub struct Findings {
    /// Run only these rules or groups; `default` and `all` are groups too
    #[arg(long, value_delimiter = ',', value_name = "RULES")]
    pub select: Vec<String>,
    /// Do not run these rules or groups
    #[arg(long, value_delimiter = ',', value_name = "RULES")]
    pub ignore: Vec<String>,
    /// The least severity that fails the check [default: notice]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    /// Leave out the findings that this file has
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Show the findings of the configured baseline too
    #[arg(long, conflicts_with = "baseline")]
    pub no_baseline: bool,
    /// Put the findings into a baseline, and pass [default: the configured one, or tfsift-baseline.json]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fix", "diff"])]
    #[expect(clippy::option_option, reason = "that is how clap takes an optional value")]
    pub write_baseline: Option<Option<PathBuf>>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Fixes")]
pub struct Fixes {
    /// Apply the fixes that keep the plan as it is
    #[arg(long)]
    pub fix: bool,
    /// With --fix or --diff, also those that change behaviour
    #[arg(long = "unsafe-fixes")]
    pub allows_unsafe: bool,
    /// Print the fixes as a patch, and write nothing
    #[arg(long)]
    pub diff: bool,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The format for standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Also write the findings to a file; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = report_file)]
    pub report: Vec<(Format, PathBuf)>,
    /// Count the findings of each rule, instead of showing them
    #[arg(long)]
    pub statistics: bool,
    /// Show each finding in full, and those with one cause apart
    #[arg(long)]
    pub show_all: bool,
    /// Also name each place that was left unchecked, and say why
    #[arg(long, short)]
    pub verbose: bool,
}

#[derive(clap::Args)]
pub struct Eval {
    /// For example `flatten(local.subnets)`
    #[arg(allow_hyphen_values = true)]
    pub expression: String,
    /// The module or terragrunt unit in which to evaluate it
    #[arg(long = "in", value_name = "DIR", default_value = ".")]
    pub dir: PathBuf,
    /// Evaluate it in the module of this call, such as `module.network["eu"]`
    #[arg(long, value_name = "ADDRESS")]
    pub call: Option<String>,
    /// The format for standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: AnswerFormat,
    #[command(flatten)]
    pub variables: Variables,
    /// Leave a variable open, rather than use its default
    #[arg(long)]
    pub no_defaults: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum AnswerFormat {
    #[default]
    Pretty,
    Json,
}

/// [`VariableFlags`], and in which order they were given.
#[derive(Default)]
pub struct Variables {
    pub flags: VariableFlags,
    /// For each `--var` and `--var-file`, whether it is the former.
    pub order: Vec<bool>,
}

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places =
            |id| matches.indices_of(id).into_iter().flatten().map(move |at| (at, id == "var"));
        let order: BTreeMap<_, _> = places("var").chain(places("var_file")).collect();
        Ok(Self {
            flags: VariableFlags::from_arg_matches(matches)?,
            order: order.into_values().collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl clap::Args for Variables {
    fn augment_args(command: clap::Command) -> clap::Command {
        VariableFlags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        VariableFlags::augment_args_for_update(command)
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Values")]
pub struct VariableFlags {
    /// Give the root module this variable file; later ones win
    #[arg(long, value_name = "FILE")]
    pub var_file: Vec<PathBuf>,
    /// Give the root module this value; later flags win
    #[arg(long, value_name = "NAME=VALUE")]
    pub var: Vec<String>,
    /// Do not read `TF_VAR_*`, `TF_CLI_ARGS*` and `TF_DATA_DIR` from the environment
    #[arg(long)]
    pub no_env: bool,
}

fn report_file(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, path) =
        text.split_once('=').ok_or("write FORMAT=FILE, as in sarif=tfsift.sarif")?;
    let format = Format::from_str(format, true)
        .map_err(|_| format!("`--help` lists the formats, and `{format}` is none"))?;
    match path {
        "-" => Err("`--format` is for standard output".to_owned()),
        _ if holds_code(path.as_ref()) => {
            Err(format!("`{path}` is a Terraform file, or a source of values"))
        }
        _ => Ok((format, path.into())),
    }
}

/// Whether `path` is, or leads to, a file that people write and tfsift reads.
fn holds_code(path: &Path) -> bool {
    let real =
        std::path::absolute(path).map_or_else(|_| path.to_owned(), |path| Disk.resolve(&path));
    [path, &real].into_iter().any(|path| match FileKind::of(path) {
        FileKind::Other | FileKind::Runner(Runner::Opaque) => false,
        FileKind::Runner(Runner::Program) => {
            Disk.read(path).is_ok_and(|bytes| bytes.starts_with(b"#!"))
        }
        _ => true,
    })
}

/// The command line. pre-commit passes the names of files as they are, so after `--affected` one
/// that starts with a dash is no flag.
pub fn words() -> impl Iterator<Item = OsString> {
    let mut takes_files = false;
    std::env::args_os().map(move |word| {
        let is_file =
            takes_files && word.as_encoded_bytes().starts_with(b"-") && Disk.is_file(word.as_ref());
        takes_files |= word == "--affected";
        if is_file { Path::new(".").join(word).into() } else { word }
    })
}
