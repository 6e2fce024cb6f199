//! Analyses modules on all threads, and runs the rules on them.

use std::sync::atomic::Ordering;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::selection::Selection;
use crate::config::Progress;
use crate::diag::{Reason, Unchecked, contain};
use crate::language::DeclKind;
use crate::limits::Limit;
use crate::model::{ModuleId, ModuleSource, Project, Request, Site};
use crate::rules::{Checker, Finding};
use crate::syntax::Problem;

#[derive(Default)]
pub(super) struct Analysed {
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// The modules on which the rules have not run, for a reason that is among `unchecked`.
    pub skipped: FxHashSet<ModuleId>,
}

/// All that the rules find in the modules of `selection`. The checker's other modules are those
/// that these call.
pub(super) fn analyse(checker: &Checker, selection: &Selection, progress: &Progress) -> Analysed {
    let (project, mut analysed) = (checker.program.project, Analysed::default());
    let foreignness: Vec<_> =
        checker.modules.par_iter().map(|id| (*id, project.foreignness(*id))).collect();
    let mut current = Vec::new();
    for (id, foreign) in foreignness {
        match foreign {
            Some(foreign) => {
                analysed.skip(id, Reason::unread(foreign.why).at(&*project.folder(id).dir));
            }
            None => current.push(id),
        }
    }
    analysed.add_unread(checker);

    let (wanted, mut callees): (Vec<_>, Vec<_>) =
        current.into_iter().partition(|id| selection.modules.contains(id));
    analysed.unchecked.extend(wanted.iter().flat_map(|id| unfollowed_calls(project, *id)));
    let without_facts: Vec<_> =
        wanted.par_iter().flat_map_iter(|id| without_facts(project, *id)).collect();
    analysed.unchecked.extend(without_facts);
    let (shared, ()) = rayon::join(
        || contain(&project.root, || checker.check_project()),
        || analysed.add_modules(checker, selection, &wanted, progress),
    );

    // What shows through a call may be the callee's own fault, which only its own analysis tells.
    let calls: FxHashSet<_> =
        analysed.findings.iter().flat_map(|finding| &finding.occasion.callers).collect();
    let involved: FxHashSet<_> =
        calls.into_iter().filter_map(|call| project.evaluated_callee(*call)).collect();
    callees.retain(|id| involved.contains(id));
    analysed.add_modules(checker, selection, &callees, progress);

    analysed.findings.sort_by_key(|finding| finding.module);
    match shared {
        Ok(findings) => drop(analysed.findings.splice(..0, findings)),
        Err(bug) => analysed.unchecked.push(bug),
    }
    analysed
}

fn unfollowed_calls(project: &Project, id: ModuleId) -> impl Iterator<Item = Unchecked> {
    let calls =
        project.module(id).all(DeclKind::Module).filter(|call| call.value("source").is_some());
    calls
        .filter(move |call| project.evaluated_callee(Site { module: id, decl: call.id }).is_none())
        .filter_map(move |call| {
            let why = match project.module(id).source_of(call) {
                Some(ModuleSource::Local(_)) => return None,
                Some(ModuleSource::Path(_)) => {
                    Reason::unread("its `source` is a path that Terraform copies")
                }
                Some(_) => {
                    let request = Request::of_call(project.module(id), call);
                    let is_absent = project.callee(Site { module: id, decl: call.id }).is_none();
                    Reason::RemoteModule(request.filter(|_| is_absent).map(|it| it.to_string()))
                }
                None => Reason::unread("the `source` of the module is not known"),
            };
            Some(why.at(call.span))
        })
}

/// The resources whose provider is not known, or not in the version that they get.
fn without_facts(project: &Project, id: ModuleId) -> impl Iterator<Item = Unchecked> {
    let module = project.module(id);
    let resources =
        module.decls.iter().filter(|decl| decl.kind().is_resource() && decl.is_readable());
    resources
        .filter(move |decl| project.provision(id, Site { module: id, decl: decl.id }).is_none())
        .filter_map(move |decl| {
            let address = module.provider_of(decl.id)?;
            let lead =
                if project.provider_facts(address).is_empty() { "" } else { "this version of " };
            Some(Reason::UnknownProvider(format!("{lead}`{address}`")).at(decl.span))
        })
}

impl Analysed {
    fn skip(&mut self, id: ModuleId, record: Unchecked) {
        self.skipped.insert(id);
        self.unchecked.push(record);
    }

    fn add_modules(
        &mut self,
        checker: &Checker,
        selection: &Selection,
        modules: &[ModuleId],
        progress: &Progress,
    ) {
        let program = checker.program;
        progress.modules.fetch_add(modules.len(), Ordering::Relaxed);
        let check_module = |id| {
            if progress.is_cancelled.load(Ordering::Relaxed) {
                return (Vec::new(), Vec::new());
            }
            let found = checker.check_module(id, selection.focus_of(id));
            progress.done.fetch_add(1, Ordering::Relaxed);
            found
        };
        let isolated =
            |id: &ModuleId| contain(&program.project.folder(*id).dir, || check_module(*id));
        let results: Vec<_> = modules.par_iter().with_max_len(1).map(isolated).collect();
        for (&id, result) in modules.iter().zip(results) {
            match result {
                Ok((findings, unchecked)) => {
                    self.findings.extend(findings);
                    self.unchecked.extend(unchecked);
                }
                Err(bug) => self.skip(id, bug),
            }
        }
    }

    /// Adds the files whose real text the checkout does not hold, and those that tfsift failed on.
    fn add_unread(&mut self, checker: &Checker) {
        let project = checker.program.project;
        self.unchecked
            .extend(checker.modules.iter().filter_map(|id| project.module(*id).bug.clone()));
        for document in checker.documents() {
            let path = &*project.sources().file(document.file).path;
            self.unchecked.extend(document.errors.iter().filter_map(
                |error| match &error.problem {
                    Problem::Limit(limit) => Some(Reason::from(*limit).at(error.span)),
                    Problem::Unreadable(error) => Some(Reason::from(error.clone()).at(path)),
                    Problem::Sealed(_) => Some(Reason::unread(&error.problem).at(path)),
                    Problem::Panic => Some(Reason::Bug.at(path)),
                    _ => None,
                },
            ));
            if document.errors.len() >= Limit::SyntaxErrors.value() {
                self.unchecked.push(Reason::from(Limit::SyntaxErrors).at(path));
            }
        }
    }
}
