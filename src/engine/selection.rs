//! Which modules have to be evaluated, and which findings shown, for the paths that were named.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::walk::is_configuration;
use super::workspace::Loaded;
use crate::diag::Diagnostic;
use crate::inputs::UNIT_FILE;
use crate::model::{DeclKind, ModuleId, Project, Site};
use crate::source::{FileId, Sources, Span, paths};

#[derive(Default)]
pub(super) struct Selection<'s> {
    targets: FxHashSet<&'s OsStr>,
    /// The configuration files at the targets, also those that are only linked from there.
    files: FxHashSet<FileId>,
    /// Configuration files that are read, but are nobody's concern: ignored or downloaded ones.
    hidden: FxHashSet<FileId>,
    pub file_count: usize,
    pub modules: Vec<ModuleId>,
}

impl<'s> Selection<'s> {
    pub fn new(loaded: &Loaded, targets: &'s [PathBuf]) -> Self {
        let project = loaded.program.project;
        let mut selection =
            Self { targets: targets.iter().map(|it| it.as_os_str()).collect(), ..Self::default() };
        selection.choose_files(project);

        let mut wanted: BTreeSet<_> =
            selection.files.iter().flat_map(|id| project.modules_with(*id)).copied().collect();
        let nearest = |path: &Path| path.ancestors().find_map(|dir| project.module_in(dir));
        wanted.extend(targets.iter().filter_map(|it| nearest(it)));
        let others = targets.iter().filter(|it| !it.is_dir());
        let others: Vec<_> = others.filter(|it| !is_configuration(paths::file_name(it))).collect();
        if !others.is_empty() || targets.iter().any(|it| it.is_dir()) {
            wanted.extend(selection.fed_modules(loaded));
        }

        let sources = &loaded.listing.sources;
        let others = others.into_iter().filter(|it| sources.contains(it) || nearest(it).is_some());
        let units = sources.iter().filter(|it| it.ends_with(UNIT_FILE) && selection.covers(it));
        selection.file_count =
            selection.files.len() + others.chain(units).collect::<FxHashSet<_>>().len();
        selection.modules = with_relatives(project, wanted);
        selection
    }

    /// Whether `path` is a target, or lies below one.
    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.targets.contains(it.as_os_str()))
    }

    fn choose_files(&mut self, project: &Project) {
        let mut listed = FxHashSet::default();
        for folder in project.module_ids().map(|id| project.folder(id)) {
            let is_covered = self.covers(&folder.dir);
            for file in &folder.files {
                let is_named = self.targets.contains(file.source.path.as_os_str());
                if !file.is_listed && !is_named {
                    self.hidden.insert(file.source.id);
                    continue;
                }
                listed.insert(file.source.id);
                if is_covered || is_named || (file.is_link && self.covers(&file.source.path)) {
                    self.files.insert(file.source.id);
                }
            }
        }
        self.hidden.retain(|id| !listed.contains(id));
    }

    /// The root modules that get values from the targets.
    fn fed_modules(&self, loaded: &Loaded) -> Vec<ModuleId> {
        let (sources, environments) =
            (loaded.program.project.sources(), &loaded.inputs.environments);
        let spans = environments.iter().flat_map(|it| &it.assignments).map(|it| it.span);
        let mut files: FxHashSet<_> =
            spans.filter(|it| *it != Span::NOWHERE).map(|it| it.file).collect();
        files.retain(|id| self.covers(&sources.file(*id).path));
        let fed = environments.iter().filter(|it| {
            it.assignments.iter().any(|it| files.contains(&it.span.file))
                || it.source.as_deref().is_some_and(|it| self.covers(it))
        });
        fed.map(|it| it.root).collect()
    }

    /// Whether a file is a target, lies below one, or is linked from there.
    pub fn holds(&self, sources: &Sources, file: FileId) -> bool {
        self.files.contains(&file) || self.covers(&sources.file(file).path)
    }

    pub fn hides(&self, file: FileId) -> bool {
        self.hidden.contains(&file)
    }

    pub fn shows(&self, sources: &Sources, finding: &Diagnostic) -> bool {
        let touches = |span: Span| self.holds(sources, span.file);
        finding.primary.span != Span::NOWHERE
            && !self.hidden.contains(&finding.primary.span.file)
            && finding.spans().any(touches)
    }
}

/// Adds the callers, whose arguments matter, and then all callees, whose own faults are not the
/// callers'. All of them get parsed on the way.
pub(super) fn with_relatives(project: &Project, mut modules: BTreeSet<ModuleId>) -> Vec<ModuleId> {
    let callers = |id: ModuleId| {
        project.prepare(project.possible_callers(id));
        project.callers(id).iter().map(|it| it.module).collect::<Vec<_>>()
    };
    let callees = |id: ModuleId| {
        let calls = project.module(id).all(DeclKind::Module);
        calls.filter_map(|it| project.exact_callee(Site { module: id, decl: it.id })).collect()
    };
    for relatives in [&callers as &dyn Fn(ModuleId) -> Vec<ModuleId>, &callees] {
        let mut added: Vec<_> = modules.iter().copied().collect();
        while !added.is_empty() {
            project.prepare(&added);
            added =
                added.into_iter().flat_map(relatives).filter(|it| modules.insert(*it)).collect();
        }
    }
    modules.into_iter().collect()
}
