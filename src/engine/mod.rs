//! Runs a check from paths to findings. It never prints or writes.

mod conceal;
mod inspect;
mod load;
mod locate;
mod merge;
mod selection;
mod walk;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

pub use inspect::inspect;
use rayon::prelude::*;
use selection::Selection;

use crate::analysis::Analysis;
use crate::config::Settings;
use crate::diag::{Diagnostic, Severity};
use crate::eval::Program;
use crate::inputs::{self, Given, Inputs};
use crate::model::{ModuleId, Project};
use crate::rules::{self, Finding};
use crate::syntax::{Documents, Problem};

/// hcl-edit and the evaluator recurse as deep as the text nests.
const STACK_BYTES: usize = 256 << 20;

/// Earlier releases of Terraform had another language.
const CURRENT_LANGUAGE_SINCE: [u64; 3] = [0, 12, 0];

/// Why tfsift could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open `{}`: {source}", path.display())]
    Path { path: PathBuf, source: crate::source::ReadError },
    #[error("found no Terraform file in {0}")]
    NothingToCheck(String),
    #[error("cannot start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("{0}")]
    Expression(String),
}

#[derive(Default)]
pub struct Report {
    /// Sorted by place.
    pub findings: Vec<Diagnostic>,
    /// How many Terraform files were checked.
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

fn on_workers<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?.install(work)
}

fn resolve(settings: &Settings, path: &Path) -> Result<PathBuf, Error> {
    settings
        .working_dir
        .join(path)
        .canonicalize()
        .map_err(|error| Error::Path { path: path.to_owned(), source: error.into() })
}

pub fn check(
    documents: &Documents,
    settings: &Settings,
    paths: &[PathBuf],
) -> Result<Report, Error> {
    let mut projects = BTreeMap::<_, Vec<_>>::new();
    for path in paths {
        let resolved = resolve(settings, path)?;
        projects
            .entry(walk::project_root(&resolved, &settings.working_dir))
            .or_default()
            .push(resolved);
    }
    on_workers(|| {
        let mut report = Report::default();
        for (root, targets) in &projects {
            with_project(documents, settings, root, targets, |program, inputs, listing| {
                check_project(
                    program,
                    inputs,
                    settings,
                    &Selection::new(program, inputs, listing, targets),
                    &mut report,
                );
                report.failures.extend(
                    listing
                        .unreadable
                        .iter()
                        .filter(|it| targets.iter().any(|target| it.0.starts_with(target)))
                        .cloned(),
                );
            })?;
        }
        if report.files == 0 && report.findings.is_empty() && report.failures.is_empty() {
            return Err(Error::NothingToCheck(crate::diag::wording::names(
                paths.iter().map(|it| it.display()),
            )));
        }
        merge::sort(&documents.sources, &mut report.findings);
        Ok(report)
    })
}

/// Reads the whole project, so that a file's findings do not depend on how it was reached.
fn with_project<T>(
    documents: &Documents,
    settings: &Settings,
    root: &Path,
    targets: &[PathBuf],
    work: impl for<'a> FnOnce(&Program<'a>, &Inputs<'a>, &walk::Listing) -> T,
) -> Result<T, Error> {
    let given = Given {
        environment: settings.environment.clone(),
        variables: settings.variables.clone(),
        variable_files: settings
            .variable_files
            .iter()
            .map(|path| resolve(settings, path))
            .collect::<Result<_, _>>()?,
        dirs: targets
            .iter()
            .map(|it| if it.is_dir() { it } else { crate::source::paths::parent(it) }.to_owned())
            .collect(),
    };
    let listing = walk::Listing::of(root, targets);
    let generated = inputs::generated(documents, &listing.sources);
    let project = load::project(root, documents, &generated, &listing);
    conceal::secrets(&project);
    let program =
        Program::new(&project, settings.budget, rules::watched_functions(&settings.rules));
    let inputs = Inputs::read(&program, &listing.sources, &given);
    Ok(work(&program, &inputs, &listing))
}

fn check_project<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    settings: &Settings,
    selection: &Selection,
    report: &mut Report,
) {
    let project = program.project;
    let check_module = |id: &ModuleId| {
        let analysis = Analysis::of(program, inputs, *id);
        (
            rules::check_module(
                &settings.rules,
                program,
                inputs,
                &settings.options,
                *id,
                &analysis,
            ),
            analysis.exhausted,
        )
    };
    let (modules, outdated): (Vec<_>, Vec<_>) =
        selection.modules.iter().partition(|id| project.admits_since(**id, CURRENT_LANGUAGE_SINCE));
    let skipped = |id: ModuleId| {
        (
            project.module(id).dir.clone(),
            "skipped, as it requires a Terraform before 0.12".to_owned(),
        )
    };
    report.notes.extend(outdated.into_iter().map(skipped));
    report.notes.extend(sealed_files(project, inputs, &modules));
    let results: Vec<_> =
        modules.par_iter().map(|id| catch_unwind(AssertUnwindSafe(|| check_module(id)))).collect();
    let mut findings: Vec<Finding> =
        rules::check_project(&settings.rules, program, inputs, &settings.options);
    for (id, result) in modules.iter().zip(results) {
        let Ok((found, exhausted)) = result else {
            report.failures.push((
                project.module(*id).dir.clone(),
                "tfsift failed on this module; please report that as a bug".to_owned(),
            ));
            continue;
        };
        findings.extend(found);
        let note = |site| {
            (
                project.module(*id).dir.clone(),
                format!("`{}` was too much work to evaluate in full", project.decl(site).address),
            )
        };
        report.notes.extend(exhausted.into_iter().map(note));
    }
    report.findings.extend(
        merge::merge(findings).into_iter().filter(|it| selection.shows(project.sources(), it)),
    );
    report.notes.extend(inputs.notes.iter().cloned());
    report.notes.dedup();
    report.files += selection.file_count;
}

/// The files that were passed over because the checkout does not hold their real text.
fn sealed_files(
    project: &Project,
    inputs: &Inputs,
    modules: &[ModuleId],
) -> Vec<(PathBuf, String)> {
    let own = modules.iter().flat_map(|id| &project.module(*id).files).map(|it| it.document);
    let errors = own.chain(inputs.variable_files.iter().copied()).flat_map(|it| &it.errors);
    errors
        .filter(|it| matches!(it.problem, Problem::Sealed(_)))
        .map(|it| {
            (
                project.sources().file(it.span.file).path.clone(),
                format!("skipped, as {}", it.problem),
            )
        })
        .collect()
}
