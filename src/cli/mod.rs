//! The command line.

#![expect(clippy::disallowed_methods, reason = "it writes files, and finds where it was started")]

mod args;
mod baseline;
mod check;
mod eval;
mod examples;
mod fetch;
mod fetch_modules;
mod fix;
mod git;
mod init;
mod interrupts;
mod manual;
mod pack;
mod progress;
mod stdin;
mod terraform;
mod watch;
mod write;

use std::io::{self, BufWriter, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;

use args::{Args, Command, Variables};
use clap::Parser;
use clap::error::{ContextKind, ContextValue};

use crate::config::{self, Settings};
use crate::engine::{self, Workspace};
use crate::inputs::Flag;
use crate::report::printable;
use crate::rules::UnknownRule;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Clean = 0,
    Findings = 1,
    CouldNotRun = 2,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Rule(#[from] UnknownRule),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("`--var` takes NAME=VALUE")]
    Variable,
    #[error("cannot find the working directory: {0}")]
    WorkingDir(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("cannot write `{}`: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot tell what has changed: {0}")]
    Git(String),
    #[error("{0}")]
    Other(String),
}

/// Runs the command that the process was started with.
#[must_use]
pub fn run() -> ExitCode {
    let args = Args::try_parse_from(args::words()).unwrap_or_else(|error| {
        if error.use_stderr() {
            stdin::echo_if_asked_to_fix();
        }
        with_tip(error).exit()
    });
    let command = args.command.unwrap_or_else(|| Command::Check(Box::default()));
    // The usual message may quote the text at hand, and so a secret.
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        tell("error", &format!("tfsift has a bug at {place}; please report it"));
    }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| execute(command)));
    ExitCode::from(outcome.unwrap_or(Ok(Outcome::CouldNotRun)).unwrap_or_else(|it| it.tell()) as u8)
}

/// Points to `check`, if that is all that the command line lacks.
fn with_tip(mut error: clap::Error) -> clap::Error {
    let mut words: Vec<_> = std::env::args_os().collect();
    words.insert(words.len().min(1), "check".into());
    if let Ok(Args { command: Some(Command::Check(check)) }) = Args::try_parse_from(words)
        && check.paths.iter().all(|it| it.exists())
    {
        let tip = "paths and flags go after `tfsift check`".into();
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip]));
    }
    error
}

fn execute(command: Command) -> Result<Outcome, Error> {
    match command {
        Command::Check(args) => return check::check(&args),
        Command::Eval(args) => return eval::eval(&args),
        Command::Fetch(args) => return fetch::fetch(&args),
        Command::PackProvider { output, releases } => pack::pack(&output, &releases)?,
        Command::PackValues { output, input } => pack::pack_values(&output, &input)?,
        Command::Server { .. } => return serve(),
        Command::Init => init::init(&working_dir()?)?,
        Command::Rules => {
            let rules = manual::known_rules()?;
            print(|out| manual::list_rules(&rules, out))?;
        }
        Command::TestRules { config } => return examples::test_rules(config),
        Command::Explain { rule } => manual::explain(&rule)?,
        Command::Schema => print(|out| out.write_all(config::schema().as_bytes()))?,
        Command::Completions { shell } => print(|out| manual::completions(shell, out))?,
        Command::Man => print(manual::man_page)?,
    }
    Ok(Outcome::Clean)
}

impl Error {
    fn tell(&self) -> Outcome {
        tell("error", &self.to_string());
        if let Self::Engine(engine::Error::Config(error)) = self {
            _ = write!(io::stderr(), "{}", crate::report::labelled_line(error));
        }
        Outcome::CouldNotRun
    }
}

fn tell(kind: &str, message: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

/// Writes to standard output. A reader that has seen enough is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    deliver(write).map(drop)
}

/// Prints, and says whether anyone still reads.
fn deliver(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool, Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::Output(error)),
    }
}

fn working_dir() -> Result<PathBuf, Error> {
    std::env::current_dir().and_then(dunce::canonicalize).map_err(Error::WorkingDir)
}

fn settings(Variables { flags, order }: &Variables) -> Result<Settings, Error> {
    let (mut pairs, mut files) = (flags.var.iter(), flags.var_file.iter());
    // clap would repeat a malformed value, which may be a secret.
    let flag = |is_pair: &bool| {
        if *is_pair {
            let (name, text) = pairs.next()?.split_once('=')?;
            Some(Flag::Var { name: name.into(), text: text.into() })
        } else {
            files.next().cloned().map(Flag::File)
        }
    };
    let mut settings = Settings {
        flags: order.iter().map(flag).collect::<Option<_>>().ok_or(Error::Variable)?,
        ..Settings::new(working_dir()?)
    };
    settings.find_cache();
    if !flags.no_env {
        settings.read_environment();
    }
    Ok(settings)
}

fn serve() -> Result<Outcome, Error> {
    let mut settings = Settings::default();
    settings.find_cache();
    settings.read_environment();
    let workspace = Workspace::new()?;
    let pages = settings.cache.as_ref().map(|cache| cache.join("rules"));
    let pages = pages.filter(|dir| manual::write_pages(workspace.rules(), dir).is_ok());
    // The protocol asks for 1 if the editor leaves without a shutdown.
    Ok(if crate::lsp::serve(workspace, settings, pages) {
        Outcome::Clean
    } else {
        Outcome::Findings
    })
}
