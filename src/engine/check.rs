//! One check, from paths to findings.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use rayon::prelude::*;

use super::fix::{Errors, Identity};
use super::selection::Selection;
use super::workspace::Loaded;
use super::{Error, Report, Workspace, conceal, merge, walk};
use crate::analysis::Analysis;
use crate::config::Settings;
use crate::diag::{Severity, wording};
use crate::model::ModuleId;
use crate::rules::{Checker, Finding, Rule};
use crate::syntax::Problem;

/// Earlier releases of Terraform had another language.
const CURRENT_LANGUAGE_SINCE: [u64; 3] = [0, 12, 0];

impl Workspace {
    pub fn check(&mut self, settings: &Settings, paths: &[PathBuf]) -> Result<Report, Error> {
        let mut report = Report::default();
        self.for_each_project(settings, paths, |loaded, selection| {
            check_project(loaded, settings, selection, &mut report);
        })?;
        if report.files == 0 && report.findings.is_empty() && report.failures.is_empty() {
            return Err(Error::NothingToCheck(wording::names(paths.iter().map(|it| it.display()))));
        }
        merge::sort(self.sources(), &mut report.findings);
        Ok(report)
    }

    /// Every error in the modules that `paths` bear on, whichever rules are chosen or silenced.
    pub(super) fn errors(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
    ) -> Result<Errors, Error> {
        let rules: Vec<_> =
            Rule::all().iter().copied().filter(|it| it.group.is_default()).collect();
        let mut errors = Errors::default();
        self.for_each_project(settings, paths, |loaded, selection| {
            let found =
                run_rules(loaded, settings, &rules, &selection.modules, &mut Report::default());
            for finding in found.iter().filter(|it| it.severity == Severity::Error) {
                errors.entry(Identity::of(finding)).or_default().insert(finding.primary.span);
            }
        })?;
        Ok(errors)
    }

    fn for_each_project(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
        mut work: impl FnMut(&Loaded, &Selection) + Send,
    ) -> Result<(), Error> {
        let mut projects = BTreeMap::<_, Vec<_>>::new();
        for path in paths {
            let resolved = self.resolve(settings, path)?;
            let root = walk::project_root(&resolved, &settings.working_dir);
            projects.entry(root).or_default().push(resolved);
        }
        self.run(|this| {
            projects.iter().try_for_each(|(root, targets)| {
                this.with_project(settings, root, targets, |loaded| {
                    work(loaded, &Selection::new(loaded, targets));
                })
            })
        })
    }
}

fn check_project(loaded: &Loaded, settings: &Settings, selection: &Selection, report: &mut Report) {
    let (project, sources) = (loaded.program.project, loaded.program.project.sources());
    let found = run_rules(loaded, settings, &settings.rules, &selection.modules, report);
    for Finding { mut diagnostic, .. } in merge::merge(project, found) {
        if !selection.shows(sources, &diagnostic) {
            continue;
        }
        // Other users of a file outside the project are out of sight.
        let is_ours =
            |file| !selection.hides(file) && sources.file(file).path.starts_with(&project.root);
        diagnostic.fix.take_if(|fix| !fix.edits.iter().all(|it| is_ours(it.span.file)));
        let edited = diagnostic.fix.iter().flat_map(|it| &it.edits).map(|it| it.span.file);
        report.editable.extend(edited.filter(|file| selection.holds(sources, *file)));
        report.findings.push(diagnostic);
    }
    report.notes.extend(loaded.inputs.notes.iter().cloned());
    report.notes.dedup();
    let unreadable = loaded.listing.unreadable.iter().filter(|it| selection.covers(&it.0));
    report.failures.extend(unreadable.cloned());
    report.files += selection.file_count;
}

fn run_rules(
    loaded: &Loaded,
    settings: &Settings,
    rules: &[&'static Rule],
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

    let checker = Checker { rules, program, inputs, options: &settings.options, modules };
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
