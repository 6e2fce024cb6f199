//! One check, from paths to findings.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use rayon::prelude::*;

use super::selection::Selection;
use super::workspace::Loaded;
use super::{Error, Workspace, conceal, merge, walk};
use crate::analysis::Analysis;
use crate::config::Settings;
use crate::diag::{Diagnostic, Severity, wording};
use crate::model::ModuleId;
use crate::rules::{Checker, Finding};
use crate::syntax::Problem;

/// Earlier releases of Terraform had another language.
const CURRENT_LANGUAGE_SINCE: [u64; 3] = [0, 12, 0];

#[derive(Default)]
pub struct Report {
    /// Sorted by place.
    pub findings: Vec<Diagnostic>,
    /// How many files were checked.
    pub files: usize,
    /// What was skipped for a reason that is no fault of the configuration.
    pub notes: Vec<(PathBuf, String)>,
    /// What could not be checked at all.
    pub failures: Vec<(PathBuf, String)>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|it| it.severity == severity).count()
    }
}

impl Workspace {
    pub fn check(&mut self, settings: &Settings, paths: &[PathBuf]) -> Result<Report, Error> {
        let mut projects = BTreeMap::<_, Vec<_>>::new();
        for path in paths {
            let resolved = self.resolve(settings, path)?;
            let root = walk::project_root(&resolved, &settings.working_dir);
            projects.entry(root).or_default().push(resolved);
        }
        let mut report = Report::default();
        self.run(|this| {
            projects.iter().try_for_each(|(root, targets)| {
                this.with_project(settings, root, targets, |loaded| {
                    check_project(loaded, settings, &Selection::new(loaded, targets), &mut report);
                })
            })
        })?;
        if report.files == 0 && report.findings.is_empty() && report.failures.is_empty() {
            return Err(Error::NothingToCheck(wording::names(paths.iter().map(|it| it.display()))));
        }
        merge::sort(self.sources(), &mut report.findings);
        Ok(report)
    }
}

fn check_project(loaded: &Loaded, settings: &Settings, selection: &Selection, report: &mut Report) {
    let project = loaded.program.project;
    let findings = merge::merge(run_rules(loaded, settings, &selection.modules, report));
    report
        .findings
        .extend(findings.into_iter().filter(|it| selection.shows(project.sources(), it)));
    report.notes.extend(loaded.inputs.notes.iter().cloned());
    report.notes.dedup();
    let unreadable = loaded.listing.unreadable.iter().filter(|it| selection.covers(&it.0));
    report.failures.extend(unreadable.cloned());
    report.files += selection.file_count;
}

fn run_rules(
    loaded: &Loaded,
    settings: &Settings,
    modules: &[ModuleId],
    report: &mut Report,
) -> Vec<Finding> {
    let Loaded { program, inputs, .. } = *loaded;
    let project = program.project;
    let about = |id: ModuleId, text: &str| (project.folder(id).dir.to_path_buf(), text.to_owned());
    modules.par_iter().for_each(|&id| conceal::secrets(project, id));
    let (current, outdated): (Vec<_>, Vec<_>) =
        modules.iter().partition(|id| project.admits_since(**id, CURRENT_LANGUAGE_SINCE));
    let skipped = |id| about(id, "skipped, as it requires a Terraform before 0.12");
    report.notes.extend(outdated.into_iter().map(skipped));
    report.notes.extend(sealed_files(loaded, &current));

    let checker =
        Checker { rules: &settings.rules, program, inputs, options: &settings.options, modules };
    let check_module = |id| {
        let analysis = Analysis::of(program, inputs, id);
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
fn sealed_files(loaded: &Loaded, modules: &[ModuleId]) -> Vec<(PathBuf, String)> {
    let project = loaded.program.project;
    let own = modules.iter().flat_map(|id| &project.module(*id).files).map(|it| it.document);
    let errors = own.chain(loaded.inputs.variable_files.iter().copied()).flat_map(|it| &it.errors);
    let sealed = errors.filter(|it| matches!(it.problem, Problem::Sealed(_)));
    let path = |file| project.sources().file(file).path.clone();
    sealed.map(|it| (path(it.span.file), format!("skipped, as {}", it.problem))).collect()
}
