//! Finds the facts for a provider.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elsa::sync::FrozenMap;

use super::{Pack, ProviderAddress, ProviderFacts, Provision, Sample, ValueFacts};
use crate::language::Version;
use crate::source::FileSystem;

/// Its name changes with the form of a pack, so that older ones are not misread.
const CACHE_FOLDER: &str = "providers-1";
const EXTENSION: &str = "facts";

macro_rules! bundled {
    ($($name:literal),+) => { [$(($name, include_bytes!(concat!("bundled/", $name, ".facts")))),+] };
}

/// Written by `scripts/providers/generate.py`.
static BUNDLED: [(&str, &[u8]); 16] = bundled![
    "archive",
    "aws",
    "azuread",
    "azurerm",
    "cloudinit",
    "external",
    "google",
    "google-beta",
    "helm",
    "http",
    "kubernetes",
    "local",
    "null",
    "random",
    "time",
    "tls"
];

/// What is known of the values that the provider `name` takes. The same script writes it.
fn values_of(name: &str) -> Option<ValueFacts> {
    let bytes: &[u8] = match name {
        "aws" => include_bytes!("bundled/aws.values"),
        "azurerm" => include_bytes!("bundled/azurerm.values"),
        "google" | "google-beta" => include_bytes!("bundled/google.values"),
        _ => return None,
    };
    Some(ValueFacts::new(Pack::open(bytes.into())?, name == "google-beta"))
}

/// The provider that is part of Terraform. It has no versions, so one sample stands for all.
fn built_in() -> Option<Cow<'static, [u8]>> {
    let schema = serde_json::from_str(include_str!("built_in.json")).ok()?;
    let sample = Sample { version: Version::ZERO, is_last: true, is_bundled: true };
    Pack::write_release(sample, &schema).ok().map(Cow::Owned)
}

/// Where `tfsift fetch` keeps one release.
pub fn cache_path(cache: &Path, address: &ProviderAddress, version: Version) -> PathBuf {
    cache_dir(cache, address).join(format!("{}.{EXTENSION}", version.in_full()))
}

fn cache_dir(cache: &Path, address: &ProviderAddress) -> PathBuf {
    cache.join(CACHE_FOLDER).join(address.as_path())
}

fn fetched(
    files: &dyn FileSystem,
    cache: Option<&Path>,
    address: &ProviderAddress,
) -> Vec<PathBuf> {
    let entries = cache.into_iter().flat_map(|cache| files.list(&cache_dir(cache, address)));
    entries
        .map(|entry| entry.path)
        .filter(|it| it.extension() == Some(EXTENSION.as_ref()))
        .collect()
}

#[derive(Default)]
pub struct Catalog {
    cache: Option<PathBuf>,
    opened: FrozenMap<ProviderAddress, Box<Opened>>,
}

struct Opened {
    /// The files in the cache that it was made from.
    fetched: Vec<PathBuf>,
    facts: Arc<ProviderFacts>,
    any_version: Option<Arc<Provision>>,
}

impl Catalog {
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self { cache, ..Self::default() }
    }

    /// Forgets what is not the same with what `cache` holds now.
    pub fn refresh(&mut self, files: &dyn FileSystem, cache: Option<&Path>) {
        self.cache = cache.map(Path::to_owned);
        self.opened.as_mut().retain(|address, it| it.fetched == fetched(files, cache, address));
    }

    /// The provider as if each of its releases were the one that some root gets.
    pub fn any_version(
        &self,
        files: &dyn FileSystem,
        address: &ProviderAddress,
    ) -> Option<&Arc<Provision>> {
        self.open(files, address).any_version.as_ref()
    }

    /// They may be of no release at all.
    pub fn facts(&self, files: &dyn FileSystem, address: &ProviderAddress) -> &Arc<ProviderFacts> {
        &self.open(files, address).facts
    }

    fn open(&self, files: &dyn FileSystem, address: &ProviderAddress) -> &Opened {
        self.opened.get(address).unwrap_or_else(|| {
            let bundled =
                BUNDLED.iter().filter(|(name, _)| address.is_official() && *name == address.name());
            let fetched = fetched(files, self.cache.as_deref(), address);
            let packs = bundled
                .map(|(_, bytes)| Cow::Borrowed(*bytes))
                .chain(fetched.iter().filter_map(|path| files.read(path).ok()).map(Cow::Owned))
                .chain(address.is_built_in().then(built_in).flatten())
                .filter_map(Pack::open);
            let values = address.is_official().then(|| values_of(address.name())).flatten();
            let facts = Arc::new(ProviderFacts::new(packs.collect(), values));
            let any_version = Provision::of_all(address.clone(), Arc::clone(&facts)).map(Arc::new);
            self.opened.insert(address.clone(), Box::new(Opened { fetched, facts, any_version }))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Disk;

    #[test]
    fn the_bundled_facts_are_small_and_whole() {
        assert!(BUNDLED.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() < 8_000_000);
        let catalog = Catalog::default();
        for (name, bytes) in BUNDLED {
            let pack = Pack::open(bytes.into()).unwrap();
            assert!(pack.types().all(|(kind, name)| pack.schema(kind, name).is_some()), "{name}");
            assert!(
                catalog.facts(&Disk, &ProviderAddress::parse(name).unwrap()).samples.len() > 2,
                "{name}"
            );
        }
        for name in ["aws", "azurerm", "google"] {
            assert!(values_of(name).unwrap().is_whole(), "{name}");
        }
    }
}
