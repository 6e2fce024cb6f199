//! `tfsift test-rules`.

use std::path::{Path, PathBuf};

use super::{Error, Outcome, print, working_dir};
use crate::config::{BaselineChoice, Choice, Settings};
use crate::custom::{Definition, Example};
use crate::diag::wording::count;
use crate::diag::{Doubt, Reason};
use crate::engine::Workspace;
use crate::report::printable;
use crate::source::paths;

pub(super) fn test_rules(config: Option<PathBuf>) -> Result<Outcome, Error> {
    let (mut workspace, here) = (Workspace::new()?, working_dir()?);
    let chain = workspace.nearest_chain(&Settings { config, ..Settings::new(here.clone()) })?;
    let Some(chain) = chain.filter(|chain| !chain.definitions.is_empty()) else {
        return Err(Error::Other("the configuration names no `custom-rules`".to_owned()));
    };
    let (mut examples, mut failures) = (0, Vec::new());
    for definition in &chain.definitions {
        let file = paths::relative(&workspace.sources().file(definition.file).path, &here);
        for example in &definition.examples {
            examples += 1;
            let failure = failure_of(&mut workspace, &chain.path, definition, example)?;
            failures.extend(
                failure.map(|why| format!("{file}:{}: `{}`: {why}", example.line, definition.name)),
            );
        }
    }
    print(|out| {
        failures.iter().try_for_each(|failure| writeln!(out, "{}", printable(failure)))?;
        writeln!(
            out,
            "Ran {} of {}: {} wrong.",
            count(examples, "example"),
            count(chain.definitions.len(), "rule"),
            failures.len()
        )
    })?;
    Ok(if failures.is_empty() { Outcome::Clean } else { Outcome::Findings })
}

/// Checks the example as a root module of its own.
fn failure_of(
    workspace: &mut Workspace,
    config: &Path,
    definition: &Definition,
    example: &Example,
) -> Result<Option<String>, Error> {
    let no_room = |error| Error::Other(format!("cannot make a temporary directory: {error}"));
    let scratch = tempfile::tempdir().map_err(no_room)?;
    let dir = dunce::canonicalize(scratch.path()).map_err(no_room)?;
    std::fs::write(dir.join("main.tf"), &example.code).map_err(no_room)?;
    let settings = Settings {
        config: Some(config.to_owned()),
        choice: Choice::of_flags(&[definition.name.to_string(), "syntax-error".to_owned()], &[])?,
        baseline: BaselineChoice::None,
        ..Settings::new(dir.clone())
    };
    let report = workspace.check(&settings, &[dir])?;
    let slip = report.findings.iter().find(|finding| {
        finding.rule != definition.name || finding.primary.span.file == definition.file
    });
    let is_undecided = report
        .unchecked
        .iter()
        .any(|record| matches!(record.why, Reason::Doubted { doubt: Doubt::Undecided, .. }));
    Ok(match (slip, report.findings.first(), example.must_pass) {
        (Some(slip), ..) => Some(slip.message.clone()),
        (_, Some(finding), true) => {
            Some(format!("the example should pass, but: {}", finding.message))
        }
        (_, None, _) if is_undecided => {
            Some("the rule reads a value of the example that is not known".to_owned())
        }
        (_, None, false) => Some("the example should fail, but passes".to_owned()),
        _ => None,
    })
}
