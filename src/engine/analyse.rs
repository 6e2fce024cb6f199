//! Analyses modules on all threads, and runs the rules on them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Report, conceal};
use crate::analysis::Analysis;
use crate::config::Progress;
use crate::model::{ModuleId, Project};
use crate::rules::{Checker, Finding};
use crate::syntax::Problem;

/// Earlier releases of Terraform had another language.
const CURRENT_LANGUAGE_SINCE: [u64; 3] = [0, 12, 0];

const PANIC: &str = "tfsift failed here; please report that as a bug";

/// All that the rules find in the modules that are wanted, and the modules that were skipped, for a
/// reason that `report` gets. The checker's other modules are those that the wanted ones call.
pub(super) fn findings(
    checker: &Checker,
    is_wanted: impl Fn(ModuleId) -> bool,
    progress: &Progress,
    report: &mut Report,
) -> (Vec<Finding>, FxHashSet<ModuleId>) {
    let (project, modules) = (checker.program.project, checker.modules);
    modules.par_iter().for_each(|&id| conceal::secrets(project, checker.inputs, id));
    let (current, outdated): (Vec<_>, Vec<_>) =
        modules.iter().partition(|id| project.admits_since(**id, CURRENT_LANGUAGE_SINCE));
    let note = |id: &_| about(project, *id, "skipped, as it requires a Terraform before 0.12");
    report.notes.extend(outdated.iter().map(note));
    let mut skipped = outdated.into_iter().collect();
    add_unread_files(checker, &current, report);

    let (wanted, mut callees): (Vec<_>, Vec<_>) =
        current.into_iter().partition(|id| is_wanted(*id));
    let (shared, mut findings) = rayon::join(
        || catch_unwind(AssertUnwindSafe(|| checker.check_project())),
        || in_modules(checker, &wanted, progress, report, &mut skipped),
    );
    report.failures.extend(shared.is_err().then(|| (project.root.clone(), PANIC.to_owned())));

    // What shows through a call may be the callee's own fault, which only its own analysis tells.
    let calls: FxHashSet<_> = findings.iter().flat_map(|it| &it.callers).collect();
    let involved: FxHashSet<_> =
        calls.into_iter().filter_map(|call| project.exact_callee(*call)).collect();
    callees.retain(|id| involved.contains(id));
    findings.extend(in_modules(checker, &callees, progress, report, &mut skipped));
    findings.sort_by_key(|it| it.module);
    (shared.unwrap_or_default().into_iter().chain(findings).collect(), skipped)
}

fn about(project: &Project, id: ModuleId, text: &str) -> (PathBuf, String) {
    (project.folder(id).dir.to_path_buf(), text.to_owned())
}

fn in_modules(
    checker: &Checker,
    modules: &[ModuleId],
    progress: &Progress,
    report: &mut Report,
    skipped: &mut FxHashSet<ModuleId>,
) -> Vec<Finding> {
    let (Checker { program, inputs, .. }, project) = (*checker, checker.program.project);
    progress.modules.fetch_add(modules.len(), Ordering::Relaxed);
    let check_module = |id| {
        if progress.is_cancelled.load(Ordering::Relaxed) {
            return (Vec::new(), Vec::new());
        }
        let analysis = Analysis::of(program, inputs, id);
        progress.done.fetch_add(1, Ordering::Relaxed);
        (checker.check_module(id, &analysis), analysis.exhausted)
    };
    let isolated = |id: &ModuleId| catch_unwind(AssertUnwindSafe(|| check_module(*id)));
    let results: Vec<_> = modules.par_iter().with_max_len(1).map(isolated).collect();
    let mut findings = Vec::new();
    for (&id, result) in modules.iter().zip(results) {
        let Ok((found, exhausted)) = result else {
            report.failures.push(about(project, id, PANIC));
            skipped.insert(id);
            continue;
        };
        findings.extend(found);
        report.notes.extend(exhausted.into_iter().map(|site| {
            let address = project.decl(site).address;
            about(project, id, &format!("`{address}` was too much work to evaluate in full"))
        }));
    }
    findings
}

/// Adds the files whose real text the checkout does not hold, and those that the parser failed on.
fn add_unread_files(checker: &Checker, modules: &[ModuleId], report: &mut Report) {
    let project = checker.program.project;
    let own = modules.iter().flat_map(|id| &project.module(*id).files).map(|it| it.document);
    let errors = own.chain(checker.inputs.variable_files.iter().copied()).flat_map(|it| &it.errors);
    for error in errors {
        let path = || project.sources().file(error.span.file).path.clone();
        match error.problem {
            Problem::Sealed(_) => {
                report.notes.push((path(), format!("skipped, as {}", error.problem)));
            }
            Problem::Panic => report.failures.push((path(), PANIC.to_owned())),
            _ => {}
        }
    }
}
