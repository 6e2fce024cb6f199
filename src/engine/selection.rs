//! Which modules have to be evaluated, and which findings shown, for the paths that were named.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::load::Loaded;
use crate::diag::{Reason, Unchecked};
use crate::eval::Focus;
use crate::language::DeclKind;
use crate::limits::Limit;
use crate::model::{ModuleId, Project, Site};
use crate::rules::Finding;
use crate::source::{FileId, FileKind, FileSystem, Sources, is_configuration};

/// Some paths, each with all below it.
#[derive(Default)]
pub(super) struct Targets(FxHashSet<OsString>);

impl Targets {
    pub fn new(paths: &[PathBuf]) -> Self {
        Self(paths.iter().map(OsString::from).collect())
    }

    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.0.contains(it.as_os_str()))
    }
}

#[derive(Default)]
pub(super) struct Selection {
    pub targets: Targets,
    /// The files at the targets, also those that are only linked from there.
    pub files: FxHashSet<FileId>,
    /// Files that are read, but are nobody's concern: ignored, excluded or downloaded ones.
    hidden: FxHashSet<FileId>,
    pub file_count: usize,
    /// How many files were named one by one, but are excluded.
    pub excluded: usize,
    /// The modules to analyse. At first, those at the targets.
    pub modules: BTreeSet<ModuleId>,
    /// Those that are there only as callers, and what they are limited to if one has many environments.
    callers: Option<(BTreeSet<ModuleId>, Focus)>,
    pub unchecked: Vec<Unchecked>,
}

impl Selection {
    pub fn new(loaded: &Loaded, targets: &[PathBuf]) -> Self {
        let project = loaded.project;
        let (dirs, files): (Vec<_>, Vec<_>) =
            targets.iter().partition(|path| project.sources().fs().is_dir(path));
        let (excluded, files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| loaded.policies.excludes(it));
        let mut selection =
            Self { targets: Targets::new(targets), excluded: excluded.len(), ..Self::default() };
        selection.choose_configuration(loaded);
        selection.file_count = selection.files.len();

        let holders = selection.files.iter().flat_map(|id| project.modules_with(*id)).copied();
        let nearest = dirs.iter().chain(&files).filter_map(|it| project.module_around(it));
        selection.modules = holders.chain(nearest).collect();
        let others: Vec<_> = files.into_iter().filter(|it| !is_configuration(it)).collect();
        if !others.is_empty() || !dirs.is_empty() {
            let paths = others
                .iter()
                .chain(dirs.iter().filter(|dir| !loaded.policies.excludes_dir(dir)))
                .map(|path| (*path).clone());
            selection.modules.extend(loaded.readers(paths).modules);
            selection.choose_others(loaded, &others);
        }
        // A file that is linked into modules is checked as part of those.
        selection.modules.retain(|id| {
            project
                .folder(*id)
                .files
                .iter()
                .any(|file| project.modules_with(file.source.id).contains(id))
        });
        selection
    }

    pub fn add_callers(&mut self, Loaded { project, inputs, settings, .. }: &Loaded) {
        let all = with_callers(project, self.modules.clone());
        let callers = &all - &self.modules;
        let past_limit = |id: &ModuleId| {
            let limit = Limit::CallerEnvironments.admit(inputs.tied_to(*id).count()).err()?;
            Some(Reason::from(limit).at(&*project.folder(*id).dir))
        };
        // A fix is undone for a failure anywhere.
        if !settings.traces_failures {
            self.unchecked = callers.iter().filter_map(past_limit).collect();
        }
        if !self.unchecked.is_empty() {
            let tree = with_callees(project, callers.clone());
            self.callers = Some((callers, Focus::on(project, &self.modules, &tree)));
        }
        self.modules = all;
    }

    pub fn focus_of(&self, id: ModuleId) -> Option<&Focus> {
        self.callers.as_ref().filter(|(callers, _)| callers.contains(&id)).map(|(_, focus)| focus)
    }

    /// Adds the files that are no configuration: those `named`, and the sources at the targets.
    fn choose_others(&mut self, loaded: &Loaded, named: &[&PathBuf]) {
        let (project, listed) = (loaded.project, &loaded.listing.sources);
        let matters = |path: &&PathBuf| {
            listed.binary_search(path).is_ok()
                || project.module_around(path).is_some()
                || !loaded.readers([(*path).clone()]).modules.is_empty()
        };
        let mut counted: FxHashSet<_> = named.iter().copied().filter(matters).collect();
        for path in
            listed.iter().filter(|it| self.targets.covers(it) && !loaded.policies.excludes(it))
        {
            let kind = FileKind::of(path);
            counted.extend((kind == FileKind::Unit || kind.is_test_or_mock()).then_some(path));
            self.files.extend(project.sources().find(path).map(|it| it.id));
        }
        self.file_count += counted.len();
    }

    fn choose_configuration(&mut self, loaded: &Loaded) {
        let project = loaded.project;
        let mut listed = FxHashSet::default();
        for folder in project.module_ids().map(|id| project.folder(id)) {
            let is_covered = self.targets.covers(&folder.dir);
            for file in &folder.files {
                let (id, path) = (file.source.id, &file.source.path);
                let is_named = self.targets.0.contains(path.as_os_str());
                let is_target =
                    is_covered || is_named || (file.is_link && self.targets.covers(path));
                if !file.is_listed && !is_named {
                    self.hidden.insert(id);
                    continue;
                }
                listed.insert(id);
                self.files.extend((is_target && !loaded.policies.excludes(path)).then_some(id));
            }
        }
        self.hidden.retain(|id| !listed.contains(id));
    }

    /// Whether a file is a target, lies below one, or is linked from there.
    pub fn holds(&self, sources: &Sources, file: FileId) -> bool {
        self.files.contains(&file) || self.targets.covers(&sources.file(file).path)
    }

    pub fn hides(&self, loaded: &Loaded, file: FileId) -> bool {
        let is_excluded = || loaded.policies.excludes(&loaded.project.sources().file(file).path);
        !self.files.contains(&file) && (self.hidden.contains(&file) || is_excluded())
    }

    pub fn is_concerned(&self, loaded: &Loaded, Unchecked { why, at }: &Unchecked) -> bool {
        let (project, path) = (loaded.project, at.path(loaded.project.sources()));
        let is_analysed =
            || project.module_around(path).is_some_and(|id| self.modules.contains(&id));
        match at.span() {
            // A limit in a called module may cost a finding in the caller.
            Some(_) if matches!(why, Reason::Limit(_)) => !loaded.policies.excludes(path),
            Some(span) => {
                self.holds(project.sources(), span.file) && !self.hides(loaded, span.file)
            }
            None => !loaded.policies.excludes(path) && (self.targets.covers(path) || is_analysed()),
        }
    }

    pub fn shows(&self, loaded: &Loaded, finding: &Finding) -> bool {
        finding.spans().any(|span| self.holds(loaded.project.sources(), span.file))
            && !self.hides(loaded, finding.primary.span.file)
    }
}

/// Adds all that `next` leads to. Each module gets parsed on the way.
fn closure(
    project: &Project,
    mut modules: BTreeSet<ModuleId>,
    next: impl Fn(ModuleId) -> Vec<ModuleId>,
) -> BTreeSet<ModuleId> {
    let mut added: Vec<_> = modules.iter().copied().collect();
    while !added.is_empty() {
        project.prepare(&added);
        added = added.into_iter().flat_map(&next).filter(|it| modules.insert(*it)).collect();
    }
    modules
}

pub(super) fn with_callers(project: &Project, modules: BTreeSet<ModuleId>) -> BTreeSet<ModuleId> {
    closure(project, modules, |id| {
        project.prepare(project.possible_callers(id));
        project.callers(id).iter().map(|it| it.module).collect()
    })
}

pub(super) fn with_callees(project: &Project, modules: BTreeSet<ModuleId>) -> Vec<ModuleId> {
    let callees = |id: ModuleId| {
        let calls = project.module(id).all(DeclKind::Module);
        calls.filter_map(|it| project.evaluated_callee(Site { module: id, decl: it.id })).collect()
    };
    closure(project, modules, callees).into_iter().collect()
}
