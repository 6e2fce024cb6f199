//! `tfsift init`.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Error, print, write};
use crate::config::{Draft, Settings, tflint};
use crate::diag::wording;
use crate::engine::Workspace;
use crate::report::printable;
use crate::rules::RuleSet;
use crate::source::{ReadError, SETTINGS_FILE, is_configuration, paths};
use crate::syntax::Documents;

pub(super) fn init(dir: &Path) -> Result<(), Error> {
    let path = dir.join(SETTINGS_FILE);
    if path.metadata().is_ok_and(|it| it.len() > 0) {
        return Err(Error::Other(format!(
            "there is a {SETTINGS_FILE} already; remove it to start over"
        )));
    }
    let carried = carry_over(dir)?;
    let origin =
        if carried.is_some() { format!(", from {}", tflint::FILE_NAME) } else { String::new() };
    let mut draft = carried.unwrap_or_default();
    if dir.join(".tflint.json").exists() {
        draft.dropped.push(format!(".tflint.json: only {} is read", tflint::FILE_NAME));
    }
    draft.dropped.extend(inner_files(dir).map(|it| {
        format!("{}: run `tfsift init` in its directory too", paths::relative(&it, dir))
    }));
    let proposed = Workspace::new()?.propose_roots(&Settings::new(dir.to_owned()), dir)?;
    draft.roots.extend(proposed.iter().cloned());
    let outer = dir.ancestors().skip(1).map(|it| it.join(SETTINGS_FILE)).find(|it| it.exists());
    write::write(&path, draft.text().as_bytes()).map_err(|source| Error::Write { path, source })?;
    let addition = (!origin.is_empty()).then(|| addition(dir)).flatten();
    print(|out| {
        writeln!(out, "Wrote {SETTINGS_FILE}{origin}.")?;
        if let Some(addition) = addition {
            writeln!(out, "{addition}")?;
        }
        if let Some(outer) = outer {
            writeln!(out, "Here it takes the place of {}.", paths::relative(&outer, dir))?;
        }
        for (paths, files) in &proposed {
            let (paths, files) = (printable(&wording::names(paths)), wording::names(files));
            writeln!(
                out,
                "It gives {paths} the variable files {}; see that this is how they are run.",
                printable(&files)
            )?;
        }
        for item in &draft.dropped {
            writeln!(out, "Not carried over: {}.", printable(item))?;
        }
        writeln!(
            out,
            "Next, `tfsift check --statistics` counts the findings, and `tfsift check --write-baseline` accepts them."
        )
    })
}

/// What the rules that were carried over add to the findings, and how to undo that.
fn addition(dir: &Path) -> Option<String> {
    let mut settings = Settings::new(dir.to_owned());
    settings.find_cache();
    let mut report = Workspace::new().ok()?.check(&settings, &[dir.to_owned()]).ok()?;
    report.fold();
    let is_default =
        |name: &str| report.rules.find(name).is_some_and(|rule| rule.group.is_default());
    let (all, usual) = (
        report.findings.len(),
        report.findings.iter().filter(|finding| is_default(&finding.rule)).count(),
    );
    (all > usual).then(|| {
        format!("TFLint's conventions take the findings from {usual} to {all}. To do without them, set `select = [\"default\"]`.")
    })
}

/// TFLint's configuration files below `dir`.
fn inner_files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    let is_hidden = |it: &DirEntry| it.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(dir).min_depth(1).sort_by_file_name().into_iter();
    let dirs = entries.filter_entry(move |it| it.file_type().is_dir() && !is_hidden(it));
    dirs.flatten().map(|it| it.path().join(tflint::FILE_NAME)).filter(|it| it.is_file())
}

fn carry_over(dir: &Path) -> Result<Option<Draft>, Error> {
    let documents = Documents::default();
    let refuse =
        |reason: String| Error::Other(format!("cannot read {}: {reason}", tflint::FILE_NAME));
    let file = match documents.sources.open(&dir.join(tflint::FILE_NAME)) {
        Err(ReadError::Missing) => return Ok(None),
        read => read.map_err(|error| refuse(error.to_string()))?,
    };
    let document = documents.parse(file);
    if let Some(error) = document.errors.first() {
        return Err(refuse(format!(
            "line {}: {}",
            file.position(error.span.start()).line,
            error.problem
        )));
    }
    let is_module =
        dir.read_dir().into_iter().flatten().flatten().any(|it| is_configuration(&it.path()));
    Ok(Some(Draft::from_tflint(&RuleSet::builtin(), &document.body, |name| {
        is_module && dir.join(name).is_file()
    })))
}
