//! The stored form of a provider's facts: an index, then each type compressed by itself, so that a
//! run decodes only those that it meets.

use std::borrow::Cow;
use std::ops::Range;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::schema::Schema;
use super::{PrintedSchema, TypeKind};
use crate::language::Version;
use crate::source::{MAX_FILE_BYTES, Name};

const COMPRESSION_LEVEL: u8 = 9;

/// A release whose schema is known.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub version: Version,
    /// Whether no later minor version of its major one followed.
    pub is_last: bool,
    /// Whether the samples around it were chosen to tell what lies between them.
    pub is_bundled: bool,
}

#[derive(Serialize, Deserialize)]
struct Index {
    /// The oldest first.
    samples: Vec<Sample>,
    /// Sorted, each with its place after the index.
    types: Vec<(TypeKind, Name, Range<usize>)>,
}

pub struct Pack {
    index: Index,
    bytes: Cow<'static, [u8]>,
    /// Where the index ends.
    start: usize,
}

impl Pack {
    /// `None` if the bytes are no pack.
    pub fn open(bytes: Cow<'static, [u8]>) -> Option<Self> {
        let (index, rest): (Index, _) = postcard::take_from_bytes(&bytes).ok()?;
        let is_whole = index.types.last().is_none_or(|(.., place)| place.end == rest.len());
        is_whole.then_some(Self { index, start: bytes.len() - rest.len(), bytes })
    }

    pub fn write_release(sample: Sample, schema: &PrintedSchema) -> postcard::Result<Vec<u8>> {
        let types = schema.types().map(|(kind, schema)| (kind, schema.root.name.clone(), schema));
        Self::write(vec![sample], types)
    }

    /// `facts` must be sorted by kind and name.
    pub fn write(
        samples: Vec<Sample>,
        facts: impl Iterator<Item = (TypeKind, Name, impl Serialize)>,
    ) -> postcard::Result<Vec<u8>> {
        let (mut types, mut data) = (Vec::new(), Vec::new());
        for (kind, name, own) in facts {
            let start = data.len();
            data.extend(compress_to_vec(&postcard::to_stdvec(&own)?, COMPRESSION_LEVEL));
            types.push((kind, name, start..data.len()));
        }
        Ok([postcard::to_stdvec(&Index { samples, types })?, data].concat())
    }

    pub(super) fn samples(&self) -> &[Sample] {
        &self.index.samples
    }

    pub(super) fn types(&self) -> impl Iterator<Item = (TypeKind, &Name)> {
        self.index.types.iter().map(|(kind, name, _)| (*kind, name))
    }

    pub(super) fn schema(&self, kind: TypeKind, name: &str) -> Option<Schema> {
        self.get(kind, name).filter(Schema::is_sound)
    }

    pub(super) fn get<T: DeserializeOwned>(&self, kind: TypeKind, name: &str) -> Option<T> {
        let types = &self.index.types;
        let at = types.binary_search_by_key(&(kind, name), |(kind, name, _)| (*kind, name)).ok()?;
        let compressed = self.bytes[self.start..].get(types[at].2.clone())?;
        let bytes = decompress_to_vec_with_limit(compressed, MAX_FILE_BYTES).ok()?;
        postcard::from_bytes(&bytes).ok()
    }
}
