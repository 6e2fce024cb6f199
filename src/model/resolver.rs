//! Finds the directory behind a module's `source`, and the facts behind a provider's.

use std::path::{Path, PathBuf};

use elsa::sync::FrozenMap;
use serde::Deserialize;

use super::{Decl, Module, ModuleSource, Repository};
use crate::language::{Version, Versions};
use crate::providers::Catalog;
use crate::source::{Extent, FileSystem, Reads, Sources, Tracked, paths};

/// Where `terraform init` records the modules that it downloaded.
const MANIFEST: &str = ".terraform/modules/modules.json";

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Download>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Download {
    key: String,
    source: String,
    #[serde(default)]
    version: String,
    dir: PathBuf,
}

/// Where the files of a module come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Path,
    /// An earlier `terraform init`.
    Download,
    /// The checkout, for a URL of this same repository. Terraform may get another revision.
    Checkout,
}

pub struct Resolved {
    /// With its links resolved.
    pub dir: PathBuf,
    pub origin: Origin,
}

/// Whether a directory is known to have no link in its path, which spares a look at it.
pub type IsResolved<'f> = &'f dyn Fn(&Path) -> bool;

pub struct Resolver<'r> {
    pub repository: &'r Repository,
    pub sources: &'r Sources,
    pub reads: &'r Reads,
    pub catalog: Catalog,
    manifests: FrozenMap<PathBuf, Box<Manifest>>,
}

impl<'r> Resolver<'r> {
    pub fn new(
        repository: &'r Repository,
        sources: &'r Sources,
        reads: &'r Reads,
        catalog: Catalog,
    ) -> Self {
        Self { repository, sources, reads, catalog, manifests: FrozenMap::new() }
    }

    /// The files, as the module or file at `reader` sees them.
    pub fn files<'t>(&'t self, reader: &'t Path) -> Tracked<'t, 'r> {
        Tracked { sources: self.sources, reads: self.reads, reader }
    }

    pub fn call(&self, module: &Module, call: &Decl, is_resolved: IsResolved) -> Option<Resolved> {
        let source = module.source_of(call)?;
        self.download(&module.dir, call, source)
            .or_else(|| self.source(&module.dir, source, is_resolved))
    }

    /// As [`Self::call`] for a call in `dir`, without regard to downloads.
    pub fn source(
        &self,
        dir: &Path,
        source: ModuleSource,
        is_resolved: IsResolved,
    ) -> Option<Resolved> {
        match source {
            ModuleSource::Path(_) => None,
            // A pinned revision is meant to differ from the checkout.
            ModuleSource::Remote(remote) if remote.revision().is_some() => None,
            _ => self.locate(dir, dir, source, is_resolved),
        }
    }

    /// The module of the terragrunt unit whose file is `unit`.
    pub fn unit_source(&self, unit: &Path, text: &str) -> Option<Resolved> {
        let locate = |source| self.locate(unit, paths::parent(unit), source, &|_| false);
        // To terragrunt a path needs no leading dot.
        locate(ModuleSource::parse(text)).or_else(|| locate(ModuleSource::Path(text)))
    }

    fn locate(
        &self,
        reader: &Path,
        base: &Path,
        source: ModuleSource,
        is_resolved: IsResolved,
    ) -> Option<Resolved> {
        let (base, path, origin) = match source {
            ModuleSource::Local(path) | ModuleSource::Path(path) => (base, path, Origin::Path),
            ModuleSource::Remote(remote) if self.repository.is_behind(remote) => {
                (&*self.repository.top, remote.subdirectory, Origin::Checkout)
            }
            ModuleSource::Remote(_) | ModuleSource::Registry(_) => return None,
        };
        let written = base.join(path.replace('\\', "/"));
        let normal = paths::normalize(&written);
        self.reads.record(reader, &normal, Extent::Entries);
        // A `..` after a link leads elsewhere than it reads.
        let is_plain = !path.trim_start_matches(['.', '/']).contains("..");
        if is_plain && is_resolved(&normal) {
            return Some(Resolved { dir: normal, origin });
        }
        Some(Resolved { dir: self.sources.fs().canonicalize(&written).ok()?, origin })
    }

    /// The directory that a call's local `source` names, if there is none.
    pub fn dangling(&self, module: &Module, call: &Decl) -> Option<PathBuf> {
        let ModuleSource::Local(path) = module.source_of(call)? else { return None };
        let (files, written) = (self.sources.fs(), module.dir.join(path.replace('\\', "/")));
        (!files.is_dir(&written)).then(|| paths::normalize(&written))
    }

    /// What a past `init` in `dir` downloaded for `call`, unless the call has changed since.
    fn download(&self, dir: &Path, call: &Decl, source: ModuleSource) -> Option<Resolved> {
        if source.is_local() {
            return None;
        }
        let download = self.manifest(dir).modules.iter().find(|entry| entry.key == call.name())?;
        let is_same_version = call.value("version").is_none_or(|wanted| {
            let wanted = wanted.as_text().and_then(Versions::parse);
            wanted
                .zip(Version::parse(&download.version))
                .is_some_and(|(wanted, found)| wanted.contains(found))
        });
        if !is_same_version || !source.is_recorded_as(ModuleSource::parse(&download.source)) {
            return None;
        }
        let dir = self.files(dir).canonicalize(&dir.join(&download.dir)).ok()?;
        Some(Resolved { dir, origin: Origin::Download })
    }

    fn manifest(&self, dir: &Path) -> &Manifest {
        self.manifests.get(dir).unwrap_or_else(|| {
            let bytes = self.files(dir).read(&dir.join(MANIFEST)).ok();
            let manifest = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
            self.manifests.insert(dir.to_owned(), Box::new(manifest.unwrap_or_default()))
        })
    }
}
