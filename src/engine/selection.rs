//! Which modules have to be evaluated, and which findings shown, for the paths that were named.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::walk::Listing;
use crate::diag::Diagnostic;
use crate::eval::Program;
use crate::inputs::Inputs;
use crate::model::{DeclKind, ModuleId, Project, Site};
use crate::source::{FileId, Sources, Span};

pub(super) struct Selection<'s> {
    targets: &'s [PathBuf],
    /// The configuration files at the targets, also those that are only linked from there.
    files: FxHashSet<FileId>,
    /// Configuration files that are read, but are nobody's concern: ignored or downloaded ones.
    hidden: FxHashSet<FileId>,
    pub file_count: usize,
    pub modules: Vec<ModuleId>,
}

impl<'s> Selection<'s> {
    pub fn new(
        program: &Program,
        inputs: &Inputs,
        listing: &Listing,
        targets: &'s [PathBuf],
    ) -> Self {
        let project = program.project;
        let is_target = |path: &Path| targets.iter().any(|target| path.starts_with(target));
        let (mut files, mut hidden, mut listed) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for module in project.module_ids().map(|id| project.module(id)) {
            for file in &module.files {
                let is_listed = listing.modules.contains_key(&module.dir)
                    && !listing.ignored.contains(&file.path);
                let id = file.document.file;
                if is_listed { &mut listed } else { &mut hidden }.insert(id);
                files.extend(
                    (is_listed
                        && (is_target(&file.path) || is_target(&project.sources().file(id).path)))
                    .then_some(id),
                );
            }
        }
        hidden.retain(|id| !listed.contains(id));
        let mut wanted: BTreeSet<_> =
            files.iter().flat_map(|id| project.modules_with(*id)).copied().collect();
        // Any module may read a template or a data file; those of its own directory most likely do.
        let is_source = |span: Span| {
            span != Span::NOWHERE && is_target(&project.sources().file(span.file).path)
        };
        let fed = inputs.environments.iter().filter(|it| {
            it.assignments.iter().any(|it| is_source(it.span))
                || it.source.as_deref().is_some_and(is_target)
        });
        wanted.extend(fed.map(|it| it.root));
        wanted.extend(
            targets.iter().filter_map(|it| it.ancestors().find_map(|dir| project.module_in(dir))),
        );
        let others = targets.iter().filter(|it| {
            listing.sources.contains(it)
                || (it.is_file()
                    && it.ancestors().any(|it| project.module_in(it).is_some())
                    && !super::walk::is_configuration(crate::source::paths::file_name(it)))
        });
        let units =
            listing.sources.iter().filter(|it| is_target(it) && it.ends_with("terragrunt.hcl"));
        let file_count = files.len() + others.chain(units).collect::<FxHashSet<_>>().len();
        Self { targets, files, hidden, file_count, modules: with_relatives(project, wanted) }
    }

    pub fn shows(&self, sources: &Sources, finding: &Diagnostic) -> bool {
        let touches = |span: Span| {
            self.files.contains(&span.file)
                || self.targets.iter().any(|it| sources.file(span.file).path.starts_with(it))
        };
        finding.primary.span != Span::NOWHERE
            && !self.hidden.contains(&finding.primary.span.file)
            && finding.spans().any(touches)
    }
}

/// Adds the callers, whose arguments matter, and then all callees, whose own faults are not the callers'.
fn with_relatives(project: &Project, mut modules: BTreeSet<ModuleId>) -> Vec<ModuleId> {
    let callers = |id: ModuleId| project.callers(id).iter().map(|it| it.module).collect::<Vec<_>>();
    let callees = |id: ModuleId| {
        project
            .module(id)
            .all(DeclKind::Module)
            .filter_map(|it| project.exact_callee(Site { module: id, decl: it.id }))
            .collect()
    };
    for relatives in [&callers as &dyn Fn(ModuleId) -> Vec<ModuleId>, &callees] {
        let mut pending: Vec<_> = modules.iter().copied().collect();
        while let Some(id) = pending.pop() {
            pending.extend(relatives(id).into_iter().filter(|it| modules.insert(*it)));
        }
    }
    modules.into_iter().collect()
}
