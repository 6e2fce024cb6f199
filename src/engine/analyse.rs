//! Analyses modules on all threads, and runs the rules on them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::{Report, conceal};
use crate::analysis::Analysis;
use crate::config::Progress;
use crate::model::ModuleId;
use crate::rules::{Checker, Finding};
use crate::syntax::Problem;

/// Earlier releases of Terraform had another language.
const CURRENT_LANGUAGE_SINCE: [u64; 3] = [0, 12, 0];

const PANIC: &str = "tfsift failed here; please report that as a bug";

/// All that the rules find. What could not be checked is added to `report`.
pub(super) fn findings(
    checker: &Checker,
    progress: &Progress,
    report: &mut Report,
) -> Vec<Finding> {
    let Checker { program, inputs, modules, .. } = *checker;
    let project = program.project;
    let about = |id: ModuleId, text: &str| (project.folder(id).dir.to_path_buf(), text.to_owned());
    modules.par_iter().for_each(|&id| conceal::secrets(project, id));
    let (current, outdated): (Vec<_>, Vec<_>) =
        modules.iter().partition(|id| project.admits_since(**id, CURRENT_LANGUAGE_SINCE));
    let skipped = |id| about(id, "skipped, as it requires a Terraform before 0.12");
    report.notes.extend(outdated.into_iter().map(skipped));
    add_unread_files(checker, &current, report);

    progress.modules.fetch_add(current.len(), Ordering::Relaxed);
    let check_module = |id| {
        if progress.is_cancelled.load(Ordering::Relaxed) {
            return (Vec::new(), Vec::new());
        }
        let analysis = Analysis::of(program, inputs, id);
        progress.done.fetch_add(1, Ordering::Relaxed);
        (checker.check_module(id, &analysis), analysis.exhausted)
    };
    let isolated = |id: &ModuleId| catch_unwind(AssertUnwindSafe(|| check_module(*id)));
    let (findings, results): (_, Vec<_>) = rayon::join(
        || catch_unwind(AssertUnwindSafe(|| checker.check_project())),
        || current.par_iter().with_max_len(1).map(isolated).collect(),
    );
    report.failures.extend(findings.is_err().then(|| (project.root.clone(), PANIC.to_owned())));
    let mut findings = findings.unwrap_or_default();
    for (&id, result) in current.iter().zip(results) {
        let Ok((found, exhausted)) = result else {
            report.failures.push(about(id, PANIC));
            continue;
        };
        findings.extend(found);
        report.notes.extend(exhausted.into_iter().map(|site| {
            let address = project.decl(site).address;
            about(id, &format!("`{address}` was too much work to evaluate in full"))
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
