use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use elsa::sync::FrozenMap;
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::demands::Provisions;
use super::graph::components;
use super::{
    Completeness, Decl, DeclId, Folder, Foreign, Generated, Module, Origin, Resolver, git_ignores,
};
use crate::language::DeclKind;
use crate::source::{FileId, FileKind, FileSystem, Sources, Span, paths};
use crate::syntax::skim::{Outline, Word};
use crate::syntax::{Block, Documents};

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
    pub origin: Origin,
}

impl Callee {
    /// Whether its files are surely those that Terraform would use.
    pub fn is_exact(self) -> bool {
        matches!(self.origin, Origin::Path | Origin::Download)
    }

    /// Whether they are some revision that has been fetched, and so are worth evaluating.
    pub fn is_whole_copy(self) -> bool {
        self.origin != Origin::Checkout
    }
}

/// What is worked out about a module when it is first asked for.
#[derive(Default)]
struct Slot<'a> {
    module: OnceLock<Module<'a>>,
    callees: OnceLock<FxHashMap<DeclId, Callee>>,
    callers: OnceLock<Vec<Site>>,
    has_backend: OnceLock<bool>,
    is_library: OnceLock<bool>,
    completeness: OnceLock<Completeness>,
    foreignness: OnceLock<Option<Foreign>>,
    provisions: Provisions<'a>,
    may_be_called_by: Vec<ModuleId>,
    /// Shared by modules that call each other.
    group: usize,
}

/// The modules of one run, and the calls between them.
pub struct Project<'a> {
    pub root: PathBuf,
    pub resolver: &'a Resolver<'a>,
    pub documents: &'a Documents,
    pub generated: &'a Generated,
    /// Inner ones first.
    ignore_files: &'a [Gitignore],
    folders: &'a [Folder<'a>],
    slots: Vec<Slot<'a>>,
    by_dir: FxHashMap<&'a OsStr, Vec<ModuleId>>,
    by_file: FxHashMap<FileId, Vec<ModuleId>>,
    pub(super) output_inputs: FrozenMap<Site, Vec<&'a str>>,
}

impl<'a> Project<'a> {
    pub fn new(
        resolver: &'a Resolver<'a>,
        documents: &'a Documents,
        generated: &'a Generated,
        folders: &'a [Folder<'a>],
        ignore_files: &'a [Gitignore],
    ) -> Self {
        let mut project = Self {
            root: resolver.repository.root.clone(),
            resolver,
            documents,
            generated,
            ignore_files,
            folders,
            slots: folders.iter().map(|_| Slot::default()).collect(),
            by_dir: FxHashMap::default(),
            by_file: FxHashMap::default(),
            output_inputs: FrozenMap::new(),
        };
        for (index, folder) in folders.iter().enumerate() {
            project.by_dir.entry(folder.dir.as_os_str()).or_default().push(ModuleId(index));
        }
        // A fragment speaks only for those of its files that no other module has.
        for of_fragments in [false, true] {
            for (index, folder) in folders
                .iter()
                .enumerate()
                .filter(|(_, folder)| folder.is_fragment() == of_fragments)
            {
                for file in &folder.files {
                    let holders = project.by_file.entry(file.source.id).or_default();
                    holders
                        .extend((!of_fragments || holders.is_empty()).then_some(ModuleId(index)));
                }
            }
        }
        project.link();
        project
    }

    fn link(&mut self) {
        let may_call = |folder: &Folder| {
            let callees = folder.may_call.iter().flat_map(|dir| self.modules_in(dir));
            callees.map(|id| id.0).collect()
        };
        let mut edges: Vec<Vec<usize>> = self.folders.iter().map(may_call).collect();
        // Only real calls make a cycle.
        for &member in components(&edges).iter().filter(|it| it.len() > 1).flatten() {
            edges[member] = self.calls(ModuleId(member)).map(|it| it.1.module.0).collect();
        }
        for (group, members) in components(&edges).iter().enumerate() {
            members.iter().for_each(|&member| self.slots[member].group = group);
        }
        for (caller, callees) in edges.iter().enumerate() {
            for &callee in callees {
                let callers = &mut self.slots[callee].may_be_called_by;
                callers.extend(Some(ModuleId(caller)).filter(|it| callers.last() != Some(it)));
            }
        }
    }

    fn calls(&self, id: ModuleId) -> impl Iterator<Item = (DeclId, Callee)> {
        let module = self.module(id);
        module.all(DeclKind::Module).filter_map(move |call| {
            let is_known = |dir: &Path| self.module_in(dir).is_some();
            let resolved = self.resolver.call(module, call, &is_known)?;
            Some((
                call.id,
                Callee { module: self.twin_for(call, &resolved.dir)?, origin: resolved.origin },
            ))
        })
    }

    /// The module in `dir`. If the two tools see different files there, it is the one that `call` fits
    /// better, or else that of the tool whose file `call` is in.
    fn twin_for(&self, call: &Decl, dir: &Path) -> Option<ModuleId> {
        let &[opentofu, terraform] = self.modules_in(dir) else { return self.module_in(dir) };
        let is_tofu = matches!(
            self.sources().file(call.span.file).kind,
            FileKind::Configuration { is_tofu: true, .. }
        );
        let misfits = |id: &ModuleId| {
            call.arguments()
                .filter(|argument| self.module(*id).variable(argument.name()).is_none())
                .count()
        };
        if is_tofu { Some(opentofu) } else { [terraform, opentofu].into_iter().min_by_key(misfits) }
    }

    pub fn sources(&self) -> &'a Sources {
        &self.documents.sources
    }

    /// Whether git would leave a file at `path` out, so that a checkout may lack it for now.
    pub fn is_ignored(&self, path: &Path) -> bool {
        path.ancestors().take_while(|part| *part != self.root).any(|part| {
            let above = self
                .ignore_files
                .iter()
                .filter(|file| paths::parent(part).starts_with(file.path()));
            git_ignores(above, part, part != path)
        })
    }

    /// Whether git ignores `path`, as it does what a build writes, or it lies in a submodule that
    /// is not checked out.
    pub fn is_outside_checkout(&self, path: &Path) -> bool {
        !path.starts_with(&self.root)
            || self.is_ignored(path)
            || self.sources().fs().is_in_empty_dir(path)
            || self.resolver.repository.lacks_submodule_of(self.sources().fs(), path)
    }

    /// Whether `file` is a link to something that each user has yet to put in place.
    pub fn awaits_link_target(&self, file: FileId) -> bool {
        let (files, path) = (self.sources().fs(), &*self.sources().file(file).path);
        let target = files.link_target(path).filter(|_| !files.exists(path));
        target.is_some_and(|target| {
            self.is_outside_checkout(&paths::normalize(&paths::parent(path).join(target)))
        })
    }

    /// A place that stands for a whole file, or for the module in a directory.
    pub fn start_of(&self, path: &Path) -> Span {
        let first = self.module_in(path).and_then(|id| self.folder(id).files.first());
        let file = first.map_or_else(|| self.sources().open(path), |file| Ok(file.source));
        let file = file.unwrap_or_else(|error| self.documents.unreadable(path, error));
        file.span(file.content_start()..file.content_start())
    }

    pub fn module_ids(&self) -> impl ExactSizeIterator<Item = ModuleId> + Clone + use<> {
        (0..self.folders.len()).map(ModuleId)
    }

    pub fn folder(&self, id: ModuleId) -> &'a Folder<'a> {
        &self.folders[id.0]
    }

    /// Parses the module, if nothing has asked for it yet.
    pub fn module(&self, id: ModuleId) -> &Module<'a> {
        self.slots[id.0]
            .module
            .get_or_init(|| self.folder(id).parse(self.documents, self.generated))
    }

    /// Parses these modules on all threads.
    pub fn prepare(&self, ids: &[ModuleId]) {
        ids.par_iter().for_each(|&id| {
            self.folder(id).files.par_iter().for_each(|it| _ = self.documents.parse(it.source));
            self.callees(id);
        });
    }

    pub(super) fn provisions(&self, id: ModuleId) -> &Provisions<'a> {
        &self.slots[id.0].provisions
    }

    pub fn decl(&self, site: Site) -> &Decl<'a> {
        self.module(site.module).decl(site.decl)
    }

    /// A module's variable. The module stays unparsed if its text does not have the name.
    pub fn variable(&self, id: ModuleId, name: &str) -> Option<&Decl<'a>> {
        let may_declare = self.slots[id.0].module.get().is_some()
            || self
                .generated
                .additions(&self.folder(id).dir)
                .any(|added| added.words.contains(name))
            || self.folder(id).may_name(&Word::new(name));
        may_declare.then(|| self.module(id).variable(name)).flatten()
    }

    /// Whether a module besides `reader` has a resource with a `filename` that ends in `name`.
    pub fn is_written_elsewhere(&self, reader: ModuleId, name: &str) -> bool {
        let (word, ending) = (Word::new(name), format!("{name}\""));
        let writes = |resource: &Decl| {
            let path = resource.value("filename").map(|path| path.span);
            path.is_some_and(|path| {
                self.sources().file(path.file).text[path.range()].ends_with(&ending)
            })
        };
        self.module_ids()
            .filter(|id| *id != reader && self.folder(*id).may_name(&word))
            .any(|id| self.module(id).all(DeclKind::Resource).any(writes))
    }

    /// The names of the sensitive and ephemeral variables of all modules.
    pub fn secret_names(&self) -> FxHashSet<&'a str> {
        const FLAGS: [&str; 2] = ["sensitive", "ephemeral"];
        let may_declare = |it: &Outline| it.may_have_secret_variable;
        let blocks = self
            .folders
            .par_iter()
            .flat_map_iter(|it| it.blocks_where(self.documents, may_declare));
        let secrets = blocks.filter(|block| {
            let is_flagged = |flag: &&str| {
                block.flag(flag) == Some(true)
                    || block.broken.iter().flatten().any(|word| word.name == *flag)
            };
            block.kind() == "variable" && FLAGS.iter().any(is_flagged)
        });
        secrets.filter_map(|block| block.label(0)).collect()
    }

    /// The module in `dir`, which must have its links resolved.
    pub fn module_in(&self, dir: &Path) -> Option<ModuleId> {
        self.modules_in(dir).first().copied()
    }

    /// The same with its twin, if the two tools see different files there.
    pub fn modules_in(&self, dir: &Path) -> &[ModuleId] {
        self.by_dir.get(dir.as_os_str()).map_or(&[], Vec::as_slice)
    }

    /// The nearest module at or above `path`.
    pub fn module_around(&self, path: &Path) -> Option<ModuleId> {
        path.ancestors().find_map(|dir| self.module_in(dir))
    }

    /// The modules that hold `file`, directly or through a link.
    pub fn modules_with(&self, file: FileId) -> &[ModuleId] {
        self.by_file.get(&file).map_or(&[], Vec::as_slice)
    }

    /// Calls among modules that call each other are left unresolved, so that nothing recurses.
    fn callees(&self, id: ModuleId) -> &FxHashMap<DeclId, Callee> {
        let slot = &self.slots[id.0];
        slot.callees.get_or_init(|| {
            self.calls(id).filter(|it| self.slots[it.1.module.0].group != slot.group).collect()
        })
    }

    /// Whether a call's own module is among those that it leads to.
    pub fn is_recursive(&self, call: Site) -> bool {
        let module = self.module(call.module);
        let resolved =
            self.resolver.call(module, self.decl(call), &|dir| self.module_in(dir).is_some());
        let callee =
            resolved.filter(|it| it.origin == Origin::Path).and_then(|it| self.module_in(&it.dir));
        callee.is_some_and(|callee| self.slots[callee.0].group == self.slots[call.module.0].group)
    }

    /// Whether each of its callers may give the module no instance.
    pub fn may_be_switched_off(&self, id: ModuleId) -> bool {
        let callers = self.callers(id);
        !callers.is_empty() && callers.iter().all(|call| self.decl(*call).repetition().is_some())
    }

    pub fn callee(&self, call: Site) -> Option<Callee> {
        self.callees(call.module).get(&call.decl).copied()
    }

    pub fn exact_callee(&self, call: Site) -> Option<ModuleId> {
        self.callee(call).filter(|callee| callee.is_exact()).map(|callee| callee.module)
    }

    /// The same if it may be another revision than Terraform would get.
    pub fn evaluated_callee(&self, call: Site) -> Option<ModuleId> {
        self.callee(call).filter(|callee| callee.is_whole_copy()).map(|callee| callee.module)
    }

    /// The modules that call this one, and perhaps others. It takes no parsing.
    pub fn possible_callers(&self, id: ModuleId) -> &[ModuleId] {
        &self.slots[id.0].may_be_called_by
    }

    /// Each module that calls this one, parsed only when it is reached. Those parsed already lead.
    pub fn calling_modules(&self, id: ModuleId) -> impl Iterator<Item = ModuleId> {
        let mut possible = self.possible_callers(id).to_vec();
        possible.sort_by_key(|it| self.slots[it.0].module.get().is_none());
        possible
            .into_iter()
            .filter(move |caller| self.callees(*caller).values().any(|it| it.module == id))
    }

    pub fn callers(&self, id: ModuleId) -> &[Site] {
        self.slots[id.0].callers.get_or_init(|| {
            let calls = self.possible_callers(id).iter().flat_map(|&module| {
                let calls = self.module(module).all(DeclKind::Module);
                calls.map(move |call| Site { module, decl: call.id })
            });
            calls.filter(|call| self.callee(*call).is_some_and(|it| it.module == id)).collect()
        })
    }

    /// Whether the module says where to keep its state, as only a root module can.
    pub fn has_backend(&self, id: ModuleId) -> bool {
        *self.slots[id.0].has_backend.get_or_init(|| self.backends(id).next().is_some())
    }

    /// Whether a remote workspace runs it, and adds its own variables.
    pub fn runs_remotely(&self, id: ModuleId) -> bool {
        self.backends(id).any(|block| block.kind() == "cloud" || block.label(0) == Some("remote"))
    }

    /// Whether it is a part of a library or of a root with a backend, and no example calls it.
    pub fn is_internal(&self, id: ModuleId) -> bool {
        let is_local =
            |call: &&Site| self.callee(**call).is_some_and(|it| it.origin == Origin::Path);
        let mut callers = self.callers(id).iter().filter(is_local).map(|call| call.module);
        !callers.clone().any(|caller| self.is_throwaway(caller))
            && callers.any(|caller| self.has_backend(caller) || self.is_library(caller))
    }

    pub fn backends(&self, id: ModuleId) -> impl Iterator<Item = &'a Block> {
        self.folder(id).backends(self.documents)
    }

    pub fn completeness(&self, id: ModuleId) -> Completeness {
        *self.slots[id.0].completeness.get_or_init(|| self.find_completeness(id))
    }

    /// Why the module is not in the language that tfsift checks, if it is not.
    pub fn foreignness(&self, id: ModuleId) -> Option<Foreign> {
        *self.slots[id.0].foreignness.get_or_init(|| self.find_foreignness(id))
    }

    /// Whether the module is meant to be called, rather than run.
    pub fn is_library(&self, id: ModuleId) -> bool {
        *self.slots[id.0].is_library.get_or_init(|| {
            let Folder { dir, has_examples, .. } = self.folder(id);
            let inside = dir.strip_prefix(&self.root).unwrap_or(Path::new(""));
            let folder = inside.iter().rev().filter_map(|it| it.to_str()).find(|it| {
                it.ends_with("modules")
                    || matches!(*it, "module" | "examples" | "example" | "test" | "tests")
            });
            let looks_like_one = self.folder(id).is_fragment()
                || folder.is_some_and(|it| it.contains("module"))
                || *has_examples
                || self.resolver.cache.holds(dir)
                || self.calling_modules(id).next().is_some();
            looks_like_one && !self.has_backend(id)
        })
    }
}
