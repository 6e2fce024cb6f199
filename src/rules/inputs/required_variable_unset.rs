use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::diag::Doubt;
use crate::diag::wording::related;
use crate::inputs::{Assignment, Command, Environment, Tie};
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::Ctx;
use crate::source::{Span, paths};

rule!("required-variable-unset", Suspicious, Error, [Module(check)]);

/// The variables that have been reported, each with the file that lacks it.
type Reported<'a> = FxHashSet<(&'a str, Option<PathBuf>)>;

fn check(cx: &Ctx) {
    let reported = check_files(cx);
    let mut jobs = FxHashSet::default();
    for command in cx.inputs.commands_in(cx.id) {
        let Some(job) = &command.line.course.job else { continue };
        for environment in
            command.environments.iter().filter(|it| it.root == cx.id && !it.is_open_ended)
        {
            let is_new = |decl: &&Decl| {
                // Another rule tells of a value that does not arrive.
                environment.assignments.iter().all(|assignment| assignment.name != decl.name())
                    && !reported.contains(&(decl.name(), environment.source.clone()))
                    && jobs.insert((job.span, decl.id, environment.source.clone()))
            };
            for decl in
                cx.module.all(DeclKind::Variable).filter(|decl| decl.is_required()).filter(is_new)
            {
                report_job(cx, command, environment, decl);
            }
        }
    }
}

fn report_job(cx: &Ctx, command: &Command, environment: &Environment, decl: &Decl) {
    let (course, name) = (&command.line.course, decl.name());
    let Some(job) = &course.job else { return };
    let elsewhere = cx
        .inputs
        .of(cx.id)
        .filter(|other| other.job.is_some())
        .find_map(|other| other.effective(name));

    let has_other_source = job.host.may_set(name)
        || cx.project.runs_remotely(cx.id)
        || cx.inputs.is_run_by_terragrunt(cx.id);
    let may_be_unseen = has_other_source || course.may_have_written;
    // A job that spells out other values is unlikely to leave this one to a program.
    let has_evidence = elsewhere.is_some()
        || (!has_other_source && environment.assignments.iter().any(Assignment::is_text));
    let mut finding = cx
        .report(command.line.span, format!("the job does not set `{name}`, which has no default"));
    finding
        .about(name)
        .rooted_in(decl.span, "")
        .label(job.span, "this job")
        .label(decl.span, "required")
        .label(elsewhere.and_then(|assignment| assignment.span), "another job sets it here")
        .doubt(command.doubt())
        .doubt(cx.completeness().doubt_of_names())
        .doubt_if(course.may_have_supplied, Doubt::SetEarlier)
        .doubt_if(
            may_be_unseen || environment.tie < Tie::Sure || command.environments.len() > 1,
            Doubt::InputsNotSure,
        )
        .doubt_if(may_be_unseen && !has_evidence, Doubt::SetUnseen)
        .help(format!("set `TF_VAR_{name}` in the job, or give the variable a default"));
    if let Some(stray) = stray_for(cx, environment, decl) {
        finding.caused_by(stray);
    }
}

/// The assignment that misspells the name of `decl`, and has a finding of its own.
fn stray_for(cx: &Ctx, environment: &Environment, decl: &Decl) -> Option<Span> {
    let is_stray = |other: &&Assignment| {
        cx.module.variable(&other.name).is_none() && related(&other.name, [decl.name()]).is_some()
    };
    environment.assignments.iter().find(is_stray)?.span
}

fn check_files<'a>(cx: &Ctx<'_, 'a>) -> Reported<'a> {
    let mut reported = Reported::default();
    let deployments: Vec<_> =
        cx.inputs.of(cx.id).filter(|it| it.is_deployment && it.tie > Tie::Candidate).collect();
    let required: Vec<_> = cx
        .module
        .all(DeclKind::Variable)
        .filter(|it| it.is_required() && !cx.inputs.mentions(it.name()))
        .collect();
    for environment in deployments.iter().filter(|it| !it.is_open_ended) {
        let is_set = |decl: &Decl| environment.effective(decl.name()).is_some();
        let siblings = || deployments.iter().filter(|it| it.source != environment.source);
        let given: Vec<_> = required
            .iter()
            .filter_map(|decl| Some((*decl, siblings().find_map(|it| it.effective(decl.name()))?)))
            .collect();
        // `prod.secrets.tfvars` goes with `prod.tfvars`.
        let is_in_companion = |decl: &Decl| {
            siblings()
                .any(|it| stem(it) == stem(environment) && it.effective(decl.name()).is_some())
        };
        let missing: Vec<_> =
            given.iter().filter(|(decl, _)| !is_set(decl) && !is_in_companion(decl)).collect();
        // A file that shares little with its siblings is a layer, and no environment of its own.
        let is_sibling = |other: &&Environment| {
            shared(environment, other) * 2
                >= other.assignments.len().min(environment.assignments.len()).max(1)
        };
        let places = environment.assignments.iter().filter_map(|assignment| assignment.span);
        let file = places.clone().next_back().map(|last| last.file);
        let Some(first) =
            places.filter(|span| Some(span.file) == file).min_by_key(|span| span.start())
        else {
            continue;
        };
        if !siblings().any(is_sibling) {
            continue;
        }
        for (decl, elsewhere) in missing {
            let source = environment.source.as_deref().map(|it| cx.path(it)).unwrap_or_default();
            let mut finding = cx.report(
                first,
                format!("{source} does not set `{}`, which has no default", decl.name()),
            );
            finding
                .about_each([decl.name(), &source])
                .rooted_in(decl.span, "")
                .doubt([Doubt::InputsNotSure])
                .label(decl.span, "required")
                .label(elsewhere.span, "another environment sets it here")
                .help(format!("set `{}` here too, or give it a default", decl.name()));
            if let Some(stray) = stray_for(cx, environment, decl) {
                finding.caused_by(stray);
            }
            reported.insert((decl.name(), environment.source.clone()));
        }
    }
    reported
}

fn stem<'e>(environment: &'e Environment) -> Option<(&'e Path, &'e str)> {
    let source = environment.source.as_deref()?;
    Some((source.parent()?, paths::file_name(source).split('.').next()?))
}

fn shared(a: &Environment, b: &Environment) -> usize {
    a.assignments.iter().filter(|it| b.effective(&it.name).is_some()).count()
}
