//! Finds the directory behind a module's `source`, and the facts behind a provider's.

use std::path::{Path, PathBuf};

use super::{Decl, Downloads, Module, ModuleCache, ModuleSource, Repository, Request};
use crate::language::Version;
use crate::providers::Catalog;
use crate::source::{Extent, FileSystem, Reads, Sources, Tracked, paths};

/// Where the files of a module come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Path,
    /// An earlier `terraform init` or `tfsift fetch`, for what Terraform would use.
    Download,
    /// The same, if Terraform may get another version or revision.
    Copy(Option<Version>),
    /// The checkout, for a URL of this same repository. Terraform may get another revision.
    Checkout,
}

impl Origin {
    /// What a finding has to add if it rests on such files.
    pub fn caveat(self) -> Option<String> {
        match self {
            Self::Path | Self::Download => None,
            Self::Copy(Some(version)) => {
                Some(format!("in version {}, which was fetched", version.in_full()))
            }
            Self::Copy(None) => Some("as it stood when it was fetched".to_owned()),
            Self::Checkout => Some("as it stands in this checkout".to_owned()),
        }
    }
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
    pub catalog: &'r Catalog,
    pub downloads: Downloads,
    pub cache: ModuleCache,
}

impl<'r> Resolver<'r> {
    /// The files, as the module or file at `reader` sees them.
    pub fn files<'t>(&'t self, reader: &'t Path) -> Tracked<'t, 'r> {
        Tracked { sources: self.sources, reads: self.reads, reader }
    }

    /// Whether the file is somebody else's code, which `init` or `tfsift fetch` has brought.
    pub fn is_fetched(&self, path: &Path) -> bool {
        self.cache.holds(path) || path.iter().any(|part| part == super::Manifest::DATA_DIR)
    }

    pub fn call<'a>(
        &self,
        module: &Module<'a>,
        call: &Decl<'a>,
        is_resolved: IsResolved,
    ) -> Option<Resolved> {
        let (source, files) = (module.source_of(call)?, self.sources.fs());
        self.downloads
            .find(files, module, call)
            .or_else(|| self.source(&module.dir, source, is_resolved))
            .or_else(|| self.cache.find(files, &Request::of_call(module, call)?))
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
        let fetched =
            Request::of_unit(text).and_then(|request| self.cache.find(self.sources.fs(), &request));
        if fetched.as_ref().is_some_and(|copy| copy.origin == Origin::Download) {
            return fetched;
        }
        // To terragrunt a path needs no leading dot.
        locate(ModuleSource::parse(text)).or(fetched).or_else(|| locate(ModuleSource::Path(text)))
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

    /// The same as [`Self::dangling`] for a unit.
    pub fn dangling_for_unit(&self, unit: &Path, text: &str) -> Option<PathBuf> {
        let (ModuleSource::Local(path) | ModuleSource::Path(path)) = ModuleSource::parse(text)
        else {
            return None;
        };
        let written =
            paths::normalize(&paths::parent(unit).join(path.split('?').next()?.replace('\\', "/")));
        (!self.files(unit).exists(&written)).then_some(written)
    }

    /// The directory that a call's local `source` names, if there is none.
    pub fn dangling(&self, module: &Module, call: &Decl) -> Option<PathBuf> {
        let ModuleSource::Local(path) = module.source_of(call)? else { return None };
        let (files, written) = (self.sources.fs(), module.dir.join(path.replace('\\', "/")));
        (!files.is_dir(&written)).then(|| paths::normalize(&written))
    }
}
