//! The remote modules that `tfsift fetch` has kept.
//!
//! `modules/DIGEST/VERSION` holds one package in `files`, and in `top` the path of the module's own
//! directory within those, as a registry may point into a larger repository.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::{Origin, Package, Request, Resolved};
use crate::language::Version;
use crate::source::{FileSystem, paths};

pub struct ModuleCache {
    /// With its links resolved.
    dir: Option<PathBuf>,
    digests: OnceLock<FxHashSet<String>>,
}

impl ModuleCache {
    pub const DIR: &str = "modules";
    pub const FILES: &str = "files";
    pub const TOP: &str = "top";
    /// What stands for the version of a package that is in no registry.
    pub const UNVERSIONED: &str = "copy";

    pub fn new(files: &dyn FileSystem, cache: Option<&Path>) -> Self {
        let dir = cache.and_then(|cache| files.canonicalize(&cache.join(Self::DIR)).ok());
        Self { dir, digests: OnceLock::new() }
    }

    pub fn is_in_use(&self) -> bool {
        self.dir.is_some()
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.dir.as_ref().is_some_and(|dir| path.starts_with(dir))
    }

    /// Whether it has any version of `package`.
    pub fn has(&self, files: &dyn FileSystem, package: &Package) -> bool {
        self.dir.as_ref().is_some_and(|dir| {
            let names = || {
                files
                    .list(dir)
                    .iter()
                    .map(|entry| paths::file_name(&entry.path).to_owned())
                    .collect()
            };
            self.digests.get_or_init(names).contains(&package.digest())
        })
    }

    /// The newest copy that will do.
    pub fn find(&self, files: &dyn FileSystem, request: &Request) -> Option<Resolved> {
        let dir = self.dir.as_ref().filter(|_| self.has(files, &request.package))?;
        let copies =
            files.list(&dir.join(request.package.digest())).into_iter().map(|entry| entry.path);
        let fitting = copies.filter(|copy| request.admits(paths::file_name(copy)));
        let (version, copy) =
            fitting.map(|copy| (Version::parse(paths::file_name(&copy)), copy)).max()?;

        let top = String::from_utf8(files.read(&copy.join(Self::TOP)).ok()?).ok()?;
        let dir = files
            .canonicalize(&copy.join(Self::FILES).join(top).join(request.subdirectory()))
            .ok()?;
        let origin = if request.is_pinned() { Origin::Download } else { Origin::Copy(version) };
        dir.starts_with(&copy).then_some(Resolved { dir, origin })
    }
}
