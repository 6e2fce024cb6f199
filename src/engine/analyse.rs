//! Analyses modules on all threads, and runs the rules on them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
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
    report.notes.extend(sealed_files(checker, &current));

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
    let (mut findings, results): (_, Vec<_>) = rayon::join(
        || checker.check_project(),
        || current.par_iter().with_max_len(1).map(isolated).collect(),
    );
    for (&id, result) in current.iter().zip(results) {
        let Ok((found, exhausted)) = result else {
            let failure = "tfsift failed on this module; please report that as a bug";
            report.failures.push(about(id, failure));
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

/// The files that were passed over because the checkout does not hold their real text.
fn sealed_files(checker: &Checker, modules: &[ModuleId]) -> Vec<(PathBuf, String)> {
    let project = checker.program.project;
    let own = modules.iter().flat_map(|id| &project.module(*id).files).map(|it| it.document);
    let errors = own.chain(checker.inputs.variable_files.iter().copied()).flat_map(|it| &it.errors);
    let sealed = errors.filter(|it| matches!(it.problem, Problem::Sealed(_)));
    let path = |file| project.sources().file(file).path.clone();
    sealed.map(|it| (path(it.span.file), format!("skipped, as {}", it.problem))).collect()
}
