//! All that is known of one provider, from the binary and from the cache.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use elsa::sync::FrozenMap;

use super::merge::{Part, merge};
use super::schema::Schema;
use super::{Pack, Releases, Sample, TypeKind, ValueFacts};
use crate::language::Version;
use crate::source::Name;

/// In bytes. Comparing a name closely with each of thousands would be slow.
const MAX_DIFFERING: usize = 3;

pub struct ProviderFacts {
    /// The oldest first.
    pub(super) samples: Vec<Sample>,
    /// Each with what its own releases are among all.
    packs: Vec<(Pack, Vec<Releases>)>,
    decoded: FrozenMap<(TypeKind, Name), Box<Option<Arc<Schema>>>>,
    pub(super) values: Option<ValueFacts>,
}

impl ProviderFacts {
    /// Of two packs with the same release, the first one counts.
    pub fn new(packs: Vec<Pack>, values: Option<ValueFacts>) -> Self {
        let mut samples: Vec<_> = packs
            .iter()
            .enumerate()
            .flat_map(|(pack, each)| each.samples().iter().map(move |sample| (pack, *sample)))
            .collect();
        samples.sort_by_key(|(_, sample)| sample.version);
        samples.dedup_by_key(|(_, sample)| sample.version);
        // If there are too many, the oldest that were fetched give way.
        samples.sort_by_key(|(_, sample)| Reverse((sample.is_bundled, sample.version)));
        samples.truncate(Releases::MAX);
        samples.sort_by_key(|(_, sample)| sample.version);
        let place = |pack: usize, own: &Sample| {
            let position = samples
                .iter()
                .position(|(from, sample)| *from == pack && sample.version == own.version);
            position.map_or(Releases::NONE, Releases::one)
        };
        let packs = packs.into_iter().enumerate().map(|(at, pack)| {
            let releases = pack.samples().iter().map(|own| place(at, own)).collect();
            (pack, releases)
        });
        Self {
            packs: packs.collect(),
            samples: samples.iter().map(|(_, sample)| *sample).collect(),
            decoded: FrozenMap::new(),
            values,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    pub fn has(&self, version: Version) -> bool {
        self.samples.iter().any(|sample| sample.version == version)
    }

    /// The types of one kind, in any release, that differ from `name` in just one short stretch.
    pub fn types_like(&self, kind: TypeKind, name: &str) -> BTreeSet<&str> {
        let is_like = |other: &str| {
            let prefix = name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
            let suffix =
                name.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count();
            prefix + suffix + MAX_DIFFERING >= name.len().min(other.len())
        };
        let all = self.packs.iter().flat_map(|(pack, _)| pack.types());
        all.filter(|(own, other)| *own == kind && is_like(other))
            .map(|(_, other)| other.as_str())
            .collect()
    }

    /// All of it as one pack.
    pub fn write(&self) -> postcard::Result<Vec<u8>> {
        let types: BTreeSet<_> = self.packs.iter().flat_map(|(pack, _)| pack.types()).collect();
        let schemas = types
            .into_iter()
            .filter_map(|(kind, name)| Some((kind, name.clone(), self.decode(kind, name)?)));
        Pack::write(self.samples.clone(), schemas)
    }

    pub(super) fn schema(&self, kind: TypeKind, name: &str) -> Option<&Arc<Schema>> {
        let key = (kind, Name::from(name));
        let decoded = self.decoded.get(&key).unwrap_or_else(|| {
            self.decoded.insert(key, Box::new(self.decode(kind, name).map(Arc::new)))
        });
        decoded.as_ref()
    }

    fn decode(&self, kind: TypeKind, name: &str) -> Option<Schema> {
        if let [(only, _)] = &*self.packs {
            return only.schema(kind, name);
        }
        let parts = self.packs.iter().filter_map(|(pack, releases)| {
            Some(Part { schema: pack.schema(kind, name)?, releases })
        });
        merge(&parts.collect::<Vec<_>>())
    }
}
