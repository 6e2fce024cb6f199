//! The command line.

mod args;
mod check;
mod write;

use std::io::{self, BufWriter, Write};

use std::process::ExitCode;

use args::{Args, Check, Command, Eval, Variables};
use clap::Parser;

use crate::config::{self, Settings};
use crate::engine::{self, Workspace};
use crate::report::printable;
use crate::rules::Rule;

#[derive(Clone, Copy)]
enum Outcome {
    Clean = 0,
    Findings = 1,
    CouldNotRun = 2,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Rule(#[from] config::UnknownRule),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("`--var` takes NAME=VALUE")]
    Variable,
    #[error("cannot find the working directory: {0}")]
    WorkingDir(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

/// Runs the command that the process was started with.
#[must_use]
pub fn run() -> ExitCode {
    let outcome = match Args::parse().command.unwrap_or_else(|| Command::Check(Check::default())) {
        Command::Check(args) => check::check(&args),
        Command::Eval(args) => eval(&args),
        Command::Rules => print(list_rules).map(|()| Outcome::Clean),
        Command::Explain { rule } => explain(&rule),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        tell("error", &error.to_string());
        Outcome::CouldNotRun
    }) as u8)
}

fn tell(kind: &str, message: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

/// Writes to standard output. A reader that has seen enough is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(()),
    }
}

fn settings(variables: &Variables) -> Result<Settings, Error> {
    let mut settings = Settings::new(
        std::env::current_dir().and_then(|it| it.canonicalize()).map_err(Error::WorkingDir)?,
    );
    // clap would repeat a malformed value, which may be a secret.
    let pairs = variables
        .var
        .iter()
        .map(|it| it.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())));
    settings.variables = pairs.collect::<Option<_>>().ok_or(Error::Variable)?;
    settings.variable_files.clone_from(&variables.var_file);
    Ok(settings)
}

fn eval(args: &Eval) -> Result<Outcome, Error> {
    let settings = settings(&args.variables)?;
    match Workspace::new()?.evaluate(&settings, &args.dir, &args.expression, !args.no_defaults) {
        Ok(value) => {
            let text = format!("type: {}\nvalue: {}", value.type_text(), value.pretty(0));
            print(|out| writeln!(out, "{}", printable(&text))).map(|()| Outcome::Clean)
        }
        Err(engine::Error::Expression(message)) => {
            tell("error", &message);
            Ok(Outcome::Findings)
        }
        Err(error) => Err(error.into()),
    }
}

fn list_rules(out: &mut dyn Write) -> io::Result<()> {
    let width = Rule::all().iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    Rule::all().iter().try_for_each(|rule| {
        writeln!(
            out,
            "{:width$}  {:11}  {:7}  {}",
            rule.name,
            rule.group.name(),
            rule.severity.name(),
            rule.summary()
        )
    })
}

fn explain(name: &str) -> Result<Outcome, Error> {
    let page = config::find_rule(name)?.page;
    print(|out| out.write_all(page.as_bytes())).map(|()| Outcome::Clean)
}
