use std::path::{Path, PathBuf};

use elsa::sync::FrozenMap;
use ignore::gitignore::Gitignore;
use rustc_hash::FxHashMap;

use super::graph::components;
use super::{Decl, DeclId, Generated, Module, Repository};
use crate::source::{FileId, Sources};
use crate::syntax::Documents;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleId(pub usize);

/// A declaration of some module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub module: ModuleId,
    pub decl: DeclId,
}

/// The module behind a call.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    pub module: ModuleId,
    /// False when the call pins a revision of this repository, which may differ from the files.
    pub is_exact: bool,
}

/// The modules of one run, and the calls between them.
pub struct Project<'a> {
    pub root: PathBuf,
    pub repository: Repository,
    pub documents: &'a Documents,
    pub generated: &'a Generated,
    ignore_files: Vec<Gitignore>,
    modules: Vec<Module<'a>>,
    by_dir: FxHashMap<PathBuf, ModuleId>,
    by_file: FxHashMap<FileId, Vec<ModuleId>>,
    callees: FxHashMap<Site, Callee>,
    callers: Vec<Vec<Site>>,
    pub(super) output_inputs: FrozenMap<Site, Vec<&'a str>>,
}

impl<'a> Project<'a> {
    /// `locate` gives the directory that a call's `source` means, and whether exactly so.
    pub fn new(
        root: PathBuf,
        documents: &'a Documents,
        generated: &'a Generated,
        modules: Vec<Module<'a>>,
        ignore_files: Vec<Gitignore>,
        locate: impl Fn(ModuleId, DeclId) -> Option<(PathBuf, bool)>,
    ) -> Self {
        let mut by_dir = FxHashMap::default();
        let mut by_file = FxHashMap::<_, Vec<_>>::default();
        for (index, module) in modules.iter().enumerate() {
            by_dir.entry(module.dir.clone()).or_insert(ModuleId(index));
            for file in module.files.iter().filter(|_| !module.is_fragment) {
                by_file.entry(file.document.file).or_default().push(ModuleId(index));
            }
        }
        let mut calls = Vec::new();
        let mut edges = vec![Vec::new(); modules.len()];
        for (index, module) in modules.iter().enumerate() {
            for call in module.all(super::DeclKind::Module) {
                let Some((dir, is_exact)) = locate(ModuleId(index), call.id) else { continue };
                let Some(&callee) = by_dir.get(&dir) else { continue };
                calls.push((
                    Site { module: ModuleId(index), decl: call.id },
                    Callee { module: callee, is_exact },
                ));
                edges[index].push(callee.0);
            }
        }
        // Calls among modules that call each other are left unresolved, so that nothing recurses.
        let mut group = vec![0; modules.len()];
        for (number, members) in components(&edges).iter().enumerate() {
            for &member in members {
                group[member] = number;
            }
        }
        calls.retain(|(site, callee)| group[site.module.0] != group[callee.module.0]);
        let mut callers = vec![Vec::new(); modules.len()];
        for (site, callee) in &calls {
            callers[callee.module.0].push(*site);
        }
        let callees = calls.into_iter().collect();
        let repository = Repository::at(&root);
        Self {
            root,
            repository,
            documents,
            generated,
            ignore_files,
            modules,
            by_dir,
            by_file,
            callees,
            callers,
            output_inputs: FrozenMap::new(),
        }
    }

    pub fn sources(&self) -> &'a Sources {
        &self.documents.sources
    }

    /// Whether git would leave a file at `path` out, so that a checkout may lack it for now.
    pub fn is_ignored(&self, path: &Path) -> bool {
        let mut above = self.ignore_files.iter().filter(|it| path.starts_with(it.path()));
        above.any(|it| it.matched_path_or_any_parents(path, false).is_ignore())
    }

    pub fn module_ids(&self) -> impl ExactSizeIterator<Item = ModuleId> + Clone + use<> {
        (0..self.modules.len()).map(ModuleId)
    }

    pub fn module(&self, id: ModuleId) -> &Module<'a> {
        &self.modules[id.0]
    }

    pub fn decl(&self, site: Site) -> &Decl<'a> {
        self.module(site.module).decl(site.decl)
    }

    pub fn module_in(&self, dir: &Path) -> Option<ModuleId> {
        self.by_dir.get(dir).copied()
    }

    /// The modules that hold `file`, directly or through a link.
    pub fn modules_with(&self, file: FileId) -> &[ModuleId] {
        self.by_file.get(&file).map_or(&[], Vec::as_slice)
    }

    pub fn callee(&self, call: Site) -> Option<Callee> {
        self.callees.get(&call).copied()
    }

    pub fn exact_callee(&self, call: Site) -> Option<ModuleId> {
        self.callee(call).filter(|callee| callee.is_exact).map(|callee| callee.module)
    }

    pub fn callers(&self, id: ModuleId) -> &[Site] {
        &self.callers[id.0]
    }

    /// Whether the module is meant to be called, rather than run.
    pub fn is_library(&self, id: ModuleId) -> bool {
        let module = self.module(id);
        let inside = module.dir.strip_prefix(&self.root).unwrap_or(Path::new(""));
        let folder = inside.iter().rev().filter_map(|it| it.to_str()).find(|it| {
            it.ends_with("modules")
                || matches!(*it, "module" | "examples" | "example" | "test" | "tests")
        });
        !module.has_backend()
            && (!self.callers(id).is_empty()
                || module.is_fragment
                || folder.is_some_and(|it| it.contains("module"))
                || module.dir.join("examples").is_dir())
    }
}
