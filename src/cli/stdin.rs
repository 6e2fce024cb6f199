//! `--stdin-path`: an editor's buffer in place of one file.

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use super::args::Check;
use super::check::Session;
use super::{Error, Outcome, print};
use crate::source::{MAX_FILE_BYTES, ReadError};

pub(super) fn check(args: &Check, path: &Path) -> Result<Outcome, Error> {
    let mut buffer = Vec::new();
    io::stdin()
        .read_to_end(&mut buffer)
        .map_err(|error| Error::Other(format!("cannot read standard input: {error}")))?;
    if !args.fixes.fix || args.fixes.diff {
        return session(args, path, &buffer)?.run();
    }
    // The editor replaces its buffer with the output, so there must be one whatever happens.
    let fixed = catch_unwind(AssertUnwindSafe(|| fix(session(args, path, &buffer)?)));
    let (text, outcome) = match fixed {
        Ok(Ok((text, outcome))) => (text.filter(|_| outcome != Outcome::CouldNotRun), Ok(outcome)),
        Ok(Err(error)) => (None, Err(error)),
        Err(_) => (None, Ok(Outcome::CouldNotRun)),
    };
    print(|out| out.write_all(text.as_ref().map_or(&buffer, String::as_bytes)))?;
    outcome
}

/// Gives the buffer back, if a command line that could not be read asks for it to be fixed.
pub(super) fn echo_if_asked_to_fix() {
    let has = |flag: &str| {
        std::env::args_os().any(|it| it.to_string_lossy().split('=').next() == Some(flag))
    };
    if has("--stdin-path") && has("--fix") {
        _ = io::copy(&mut io::stdin(), &mut io::stdout());
    }
}

fn session<'s>(args: &'s Check, path: &Path, buffer: &[u8]) -> Result<Session<'s>, Error> {
    let mut session = Session::new(args)?;
    let resolved = session.workspace.locate(&session.settings, path);
    let refusal = resolved.is_dir().then_some(ReadError::NotAFile);
    if let Some(source) = refusal.or((buffer.len() > MAX_FILE_BYTES).then_some(ReadError::TooLarge))
    {
        return Err(crate::engine::Error::Path { path: path.to_owned(), source }.into());
    }
    session.workspace.set_text(&resolved, Some(buffer.to_vec()));
    session.paths = vec![path.to_owned()];
    Ok(session)
}

/// The fixed text, if it differs. What is left to report goes to standard error.
fn fix(mut session: Session) -> Result<(Option<String>, Outcome), Error> {
    let (report, mut changes) = session.fix_in_memory()?;
    let (mut report, change) = (session.folded(report), changes.pop());
    report.fixed = change.as_ref().map_or(0, |it| it.fixes);
    if !report.findings.is_empty() {
        _ = session.print(&report, false, &mut io::stderr());
    }
    session.write_reports(&report)?;
    Ok((change.map(|it| it.after), session.conclude(&report)))
}
