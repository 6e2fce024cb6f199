//! `tfsift pack-provider`, with which `scripts/providers/generate.py` writes the bundled facts.

use std::error;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Error, write};
use crate::language::Version;
use crate::providers::{Pack, PrintedSchema, ProviderFacts, Sample};

#[derive(Deserialize)]
struct Release {
    version: String,
    is_last: bool,
    schema: PrintedSchema,
}

pub(super) fn pack(output: &Path, releases: &[PathBuf]) -> Result<(), Error> {
    let read = |path: &PathBuf| {
        read(path).map_err(|error| Error::Other(format!("{}: {error}", path.display())))
    };
    let facts = ProviderFacts::new(releases.iter().map(read).collect::<Result<_, _>>()?);
    let written =
        facts.write().map_err(std::io::Error::other).and_then(|bytes| write::write(output, &bytes));
    written.map_err(|source| Error::Write { path: output.to_owned(), source })
}

fn read(path: &Path) -> Result<Pack, Box<dyn error::Error>> {
    let Release { version, is_last, schema } = serde_json::from_slice(&std::fs::read(path)?)?;
    let sample = Sample {
        version: Version::parse(&version).ok_or("that is no version")?,
        is_last,
        is_bundled: true,
    };
    Ok(Pack::open(Pack::write_release(sample, &schema)?.into()).ok_or("its pack does not open")?)
}
