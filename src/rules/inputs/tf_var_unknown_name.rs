use crate::diag::wording::{nearest, related, slip_for};
use crate::diag::{Doubt, Fix};
use crate::inputs::{Assignment, Channel, Environment, Loss, Tie};
use crate::language::DeclKind;
use crate::model::{Decl, ModuleId, Site};
use crate::rules::Reporter;
use crate::source::Span;

rule!("tf-var-unknown-name", Suspicious, Error, [Assignment(check)]);

fn check(cx: &Reporter, assignment: &Assignment, environments: &[&Environment]) {
    match (assignment.channel, assignment.span) {
        (Channel::File { .. } | Channel::Terragrunt { is_inherited: true }, _) | (_, None) => {}
        (_, Some(span)) if assignment.loss == Some(Loss::Prefix) => {
            check_prefix(cx, &assignment.name, span, environments);
        }
        (_, Some(span)) => check_name(cx, assignment, span, environments),
    }
}

fn check_prefix(cx: &Reporter, name: &str, span: Span, environments: &[&Environment]) {
    let may_declare = |id| {
        cx.project.variable(id, name).is_some()
            || cx.project.completeness(id).doubt_of_names().is_some()
    };
    if environments.iter().any(|environment| may_declare(environment.root))
        && environments.iter().all(|environment| environment.effective(name).is_none())
    {
        let written = cx.copy(span).filter(|written| written.ends_with(name));
        cx.report(span, "Terraform only reads variables that start with exactly `TF_VAR_`")
            .doubt([Doubt::Accepted])
            .help(format!("write `TF_VAR_{name}`"))
            .fix(written.and_then(|written| rename(cx, span, written, &format!("TF_VAR_{name}"))));
    }
}

fn check_name(cx: &Reporter, assignment: &Assignment, span: Span, environments: &[&Environment]) {
    let (name, is_flag) = (assignment.name.as_str(), assignment.channel == Channel::Flag);
    let declares = |id| cx.project.variable(id, name).is_some();
    let doubt_of = |id| cx.project.completeness(id).doubt_of_names();
    let all_roots = || cx.project.module_ids().filter(|id| cx.inputs.is_root(cx.project, *id));
    // An environment outlives the command that it was set for, so any root may be meant.
    let later_roots =
        || (assignment.channel == Channel::Environment).then(all_roots).into_iter().flatten();
    let recipients =
        || environments.iter().map(|environment| environment.root).chain(later_roots());
    if recipients().any(declares) {
        return;
    }
    let is_tied = |environment: &&&Environment| environment.tie > Tie::Candidate;
    let mut checked = environments.iter().filter(|environment| {
        is_tied(environment) || cx.modules.binary_search(&environment.root).is_ok()
    });
    let meant = checked.find_map(|environment| unset_namesake(cx, environment, name));
    let mut tied = environments.iter().filter(is_tied);
    let is_fatal = is_flag && tied.clone().next().is_some();
    let child = tied.find_map(|environment| declared_in_child(cx, environment.root, name));
    let is_of_job =
        environments.iter().filter(is_tied).any(|environment| environment.job.is_some());
    let is_leftover = meant.is_none() && child.is_none() && !is_fatal;
    if is_leftover && (!is_of_job || is_read(cx, span) || cx.inputs.may_read_from_environment(name))
    {
        return;
    }
    if let Some(meant) = meant.filter(|meant| {
        cx.written(span).contains(meant.name()) && meant.name().eq_ignore_ascii_case(name)
    }) {
        cx.report(
            span,
            format!("Azure Pipelines passes this on as `TF_VAR_{name}`, which matches no variable"),
        )
        .explains(span)
        .doubt([Doubt::Accepted])
        .label(meant.span, "this one stays unset")
        .help(format!(
            "add `TF_VAR_{0}: $(TF_VAR_{0})` to the `env` of the step, which keeps its case",
            meant.name()
        ));
        return;
    }

    let consequence = if is_flag { "" } else { ", so it is ignored" };
    let mut finding = cx.report(
        span,
        format!("{} matches no variable of the root module{consequence}", assignment.noun()),
    );
    let is_sure = || {
        environments.iter().all(|environment| environment.tie == Tie::Sure)
            && !all_roots().any(|id| declares(id) || doubt_of(id).is_some())
    };
    finding
        .explains(span)
        .doubt_if(is_leftover, Doubt::Leftover)
        .doubt(recipients().find_map(doubt_of))
        .doubt_if(!is_fatal, Doubt::Accepted)
        .doubt_if(is_fatal && !is_sure(), Doubt::InputsNotSure);
    match (meant, child) {
        (Some(meant), _) => finding
            .label(meant.span, "this one stays unset")
            .help(format!(
                "write `{}`{}",
                meant.name(),
                if meant.name().eq_ignore_ascii_case(name) {
                    "; names are case-sensitive"
                } else {
                    ""
                }
            ))
            .fix(slip_for(name, [meant.name()]).and_then(|meant| rename(cx, span, name, meant))),
        (_, Some((call, variable))) => {
            finding.label(variable.span, "only a called module declares it").help(format!(
                "declare `{name}` in the root module too, and pass it on in `{}`",
                call.address
            ))
        }
        _ => finding.help("remove it, or declare the variable"),
    };
}

/// A variable that nothing sets, and whose name is close to `name`.
fn unset_namesake<'a>(
    cx: &Reporter<'_, 'a>,
    environment: &Environment,
    name: &str,
) -> Option<&'a Decl<'a>> {
    let module = cx.project.module(environment.root);
    let names =
        module.names(DeclKind::Variable).filter(|other| environment.effective(other).is_none());
    // What one job sets does not reach another.
    if environment.job.is_some() && environment.tie > Tie::Candidate {
        return module.variable(related(name, names)?);
    }
    module.variable(nearest(
        name,
        names.filter(|other| environment.job.is_some() || !cx.inputs.mentions(other)),
    )?)
}

/// Whether the file of the assignment at `span` also reads the variable by that name.
fn is_read(cx: &Reporter, span: Span) -> bool {
    let file = cx.written(span).whole_file();
    cx.copy(span).is_none_or(|written| {
        ["$", "${", "$(", "env."].iter().any(|lead| file.contains(&format!("{lead}{written}")))
    })
}

fn rename(cx: &Reporter, span: Span, old: &str, new: &str) -> Option<Fix> {
    if is_read(cx, span) { None } else { cx.rename(span, old, new) }
}

/// A call that leaves the child's variable `name` unset, and that variable.
fn declared_in_child<'a>(
    cx: &Reporter<'_, 'a>,
    root: ModuleId,
    name: &str,
) -> Option<(&'a Decl<'a>, &'a Decl<'a>)> {
    let calls = cx.project.module(root).all(DeclKind::Module);
    calls.filter(|call| call.argument(name).is_none()).find_map(|call| {
        let callee = cx.project.exact_callee(Site { module: root, decl: call.id })?;
        Some((call, cx.project.module(callee).variable(name)?))
    })
}
