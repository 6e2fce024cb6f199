//! `tfsift init`.

use std::path::Path;

use super::{Error, print, write};
use crate::config::FILE_NAME;
use crate::config::tflint::{self, Draft};
use crate::report::printable;
use crate::source::ReadError;
use crate::syntax::Documents;

pub(super) fn init(dir: &Path) -> Result<(), Error> {
    let path = dir.join(FILE_NAME);
    if path.metadata().is_ok_and(|it| it.len() > 0) {
        return Err(Error::Other(format!(
            "there is a {FILE_NAME} already; remove it to start over"
        )));
    }
    let carried = carry_over(dir)?;
    let origin =
        if carried.is_some() { format!(", from {}", tflint::FILE_NAME) } else { String::new() };
    let mut draft = carried.unwrap_or_default();
    if dir.join(".tflint.json").exists() {
        draft.dropped.push(format!(".tflint.json: only {} is read", tflint::FILE_NAME));
    }
    write::write(&path, draft.text().as_bytes()).map_err(|source| Error::Write { path, source })?;
    print(|out| {
        writeln!(out, "Wrote {FILE_NAME}{origin}.")?;
        for item in &draft.dropped {
            writeln!(out, "Not carried over: {}.", printable(item))?;
        }
        writeln!(
            out,
            "Next, `tfsift check --statistics` counts the findings, and `tfsift check --write-baseline` accepts them."
        )
    })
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
    Ok(Some(Draft::from_tflint(&document.body, |name| dir.join(name).is_file())))
}
