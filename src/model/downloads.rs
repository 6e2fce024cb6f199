//! The modules that an earlier `terraform init` has left in its data directory.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Decl, Module, ModuleSource, Origin, Request, Resolved};
use crate::language::Version;
use crate::source::{FileSystem, paths};

/// What `init` and `get` record of the modules of one root.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Manifest {
    pub modules: Vec<Download>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Download {
    /// The names of the calls that lead to it, joined with dots.
    pub key: String,
    pub source: String,
    #[serde(default)]
    pub version: String,
    /// From the root.
    pub dir: PathBuf,
}

/// Each download, by the directory of the module that calls it.
#[derive(Default)]
pub struct Downloads {
    by_caller: FxHashMap<PathBuf, Vec<Download>>,
    /// Whether all roots use one data directory, so that it is not known whose they are.
    is_shared: bool,
}

impl Manifest {
    pub const DATA_DIR: &str = ".terraform";
    pub const DIR: &str = "modules";
    const NAME: &str = "modules.json";

    /// That of the downloads in `dir`.
    pub fn read(files: &dyn FileSystem, dir: &Path) -> Option<Self> {
        serde_json::from_slice(&files.read(&dir.join(Self::NAME)).ok()?).ok()
    }
}

impl Downloads {
    /// `data_dir` starts at each of the `roots`.
    pub fn read<'r>(
        files: &dyn FileSystem,
        roots: impl Iterator<Item = &'r Path>,
        data_dir: &Path,
    ) -> Self {
        let mut by_caller = FxHashMap::<_, Vec<_>>::default();
        for root in roots {
            let Some(Manifest { modules }) =
                Manifest::read(files, &root.join(data_dir).join(Manifest::DIR))
            else {
                continue;
            };
            let dirs: FxHashMap<_, _> =
                modules.iter().map(|entry| (&*entry.key, &*entry.dir)).collect();
            for entry in modules.iter().filter(|entry| {
                !entry.key.is_empty() && !ModuleSource::parse(&entry.source).is_local()
            }) {
                let (caller, name) = match entry.key.rsplit_once('.') {
                    Some((outer, name)) => (
                        dirs.get(outer)
                            .map(|dir| files.resolve(&paths::normalize(&root.join(dir)))),
                        name,
                    ),
                    None => (Some(root.to_owned()), &*entry.key),
                };
                let download =
                    Download { key: name.to_owned(), dir: root.join(&entry.dir), ..entry.clone() };
                caller
                    .into_iter()
                    .for_each(|caller| by_caller.entry(caller).or_default().push(download.clone()));
            }
        }
        Self { by_caller, is_shared: data_dir.is_absolute() }
    }

    pub fn has_any_for(&self, caller: &Path) -> bool {
        self.by_caller.contains_key(caller)
    }

    /// What was downloaded for `call`, unless the call has changed since.
    pub fn find<'a>(
        &self,
        files: &dyn FileSystem,
        module: &Module<'a>,
        call: &Decl<'a>,
    ) -> Option<Resolved> {
        let (entries, source) = (self.by_caller.get(&module.dir)?, module.source_of(call)?);
        let request = Request::of_call(module, call);
        let mut fitting = entries.iter().filter(|entry| {
            entry.key == call.name()
                && source.is_recorded_as(ModuleSource::parse(&entry.source))
                && request.as_ref().map_or(call.value("version").is_none(), |request| {
                    request.admits(&entry.version)
                })
        });
        let (first, dir) =
            fitting.find_map(|entry| Some((entry, files.canonicalize(&entry.dir).ok()?)))?;
        let is_exact = request.as_ref().is_some_and(Request::is_pinned)
            || (!self.is_shared && fitting.all(|other| other.version == first.version));
        let origin =
            if is_exact { Origin::Download } else { Origin::Copy(Version::parse(&first.version)) };
        Some(Resolved { dir, origin })
    }
}
