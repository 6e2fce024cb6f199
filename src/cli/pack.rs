//! `tfsift pack-provider` and `pack-values`, with which `scripts/providers/generate.py` writes the bundled facts.

use std::error;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Error, write};
use crate::language::Version;
use crate::providers::{Constraints, Pack, PrintedSchema, ProviderFacts, Sample, TypeKind};
use crate::source::Name;

#[derive(Deserialize)]
struct Release {
    version: String,
    is_last: bool,
    schema: PrintedSchema,
}

#[derive(Deserialize)]
struct Values {
    /// Each version, and whether it is the last of its major one.
    releases: Vec<(String, bool)>,
    types: Vec<(TypeKind, Name, Constraints)>,
}

pub(super) fn pack(output: &Path, releases: &[PathBuf]) -> Result<(), Error> {
    let packs = releases.iter().map(|path| named(path, read(path)));
    save(output, ProviderFacts::new(packs.collect::<Result<_, _>>()?, None).write())
}

pub(super) fn pack_values(output: &Path, input: &Path) -> Result<(), Error> {
    let read = || {
        let Values { releases, mut types } = serde_json::from_slice(&std::fs::read(input)?)?;
        let samples = releases.iter().map(|(version, is_last)| sample(version, *is_last));
        types.sort_by_key(|(kind, name, _)| (*kind, name.clone()));
        Ok(Pack::write(samples.collect::<Result<_, _>>()?, types.into_iter()))
    };
    save(output, named(input, read())?)
}

fn named<T>(path: &Path, read: Result<T, Box<dyn error::Error>>) -> Result<T, Error> {
    read.map_err(|error| Error::Other(format!("{}: {error}", path.display())))
}

fn save(output: &Path, pack: postcard::Result<Vec<u8>>) -> Result<(), Error> {
    let written =
        pack.map_err(std::io::Error::other).and_then(|bytes| write::write(output, &bytes));
    written.map_err(|source| Error::Write { path: output.to_owned(), source })
}

fn sample(version: &str, is_last: bool) -> Result<Sample, &'static str> {
    Ok(Sample {
        version: Version::parse(version).ok_or("that is no version")?,
        is_last,
        is_bundled: true,
    })
}

fn read(path: &Path) -> Result<Pack, Box<dyn error::Error>> {
    let Release { version, is_last, schema } = serde_json::from_slice(&std::fs::read(path)?)?;
    let sample = sample(&version, is_last)?;
    Ok(Pack::open(Pack::write_release(sample, &schema)?.into()).ok_or("its pack does not open")?)
}
