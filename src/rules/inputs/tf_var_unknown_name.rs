use crate::diag::wording::{nearest, slip_for};
use crate::diag::{Fix, Severity};
use crate::inputs::{Assignment, Channel, Environment, Loss, Tie};
use crate::model::{Decl, DeclKind, ModuleId};
use crate::rules::Reporter;
use crate::source::Span;

rule!("tf-var-unknown-name", Suspicious, Warning, [Assignment(check)]);

fn check(cx: &Reporter, assignment: &Assignment, environments: &[&Environment]) {
    let name = assignment.name.as_str();
    let declares = |id| cx.project.variable(id, name).is_some();
    let is_partial = |id| cx.project.module(id).is_partial;
    let is_own = !matches!(
        assignment.channel,
        Channel::File { .. } | Channel::Terragrunt { is_inherited: true }
    );
    if !is_own || assignment.span == Span::NOWHERE {
        return;
    }
    let is_any_root =
        |holds: &dyn Fn(ModuleId) -> bool| environments.iter().any(|it| holds(it.root));
    if assignment.loss == Some(Loss::Prefix) {
        if (is_any_root(&declares) || is_any_root(&is_partial))
            && environments.iter().all(|it| it.effective(name).is_none())
        {
            cx.report(
                assignment.span,
                "Terraform only reads variables that start with exactly `TF_VAR_`",
            )
            .help(format!("write `TF_VAR_{name}`"))
            .fix(
                cx.copy(assignment.span)
                    .filter(|it| it.ends_with(name))
                    .and_then(|written| rename(cx, assignment, written, &format!("TF_VAR_{name}"))),
            );
        }
        return;
    }
    // An environment outlives the command that it was set for, so any root may be meant.
    let is_elsewhere = |holds: &dyn Fn(ModuleId) -> bool| {
        cx.project.module_ids().any(|id| cx.inputs.is_root(cx.project, id) && holds(id))
    };
    let is_excused = |holds: &dyn Fn(ModuleId) -> bool| {
        is_any_root(holds) || (assignment.channel == Channel::Environment && is_elsewhere(holds))
    };
    if is_excused(&declares) {
        return;
    }
    let mut checked = environments
        .iter()
        .filter(|it| it.tie > Tie::Candidate || cx.modules.binary_search(&it.root).is_ok());
    let meant = checked.find_map(|environment| {
        let module = cx.project.module(environment.root);
        module.variable(nearest(
            name,
            module
                .names(DeclKind::Variable)
                .filter(|it| environment.effective(it).is_none() && !cx.inputs.mentions(it)),
        )?)
    });
    let child = environments
        .iter()
        .filter(|it| it.tie > Tie::Candidate)
        .find_map(|it| declared_in_child(cx, it, name));
    let is_fatal = assignment.channel == Channel::Flag
        && environments.iter().any(|it| it.tie > Tie::Candidate);
    // Telling whether modules are partial takes parsing them, so it comes last.
    if (meant.is_none() && child.is_none() && !is_fatal) || is_excused(&is_partial) {
        return;
    }
    let consequence = if assignment.channel == Channel::Flag { "" } else { ", so it is ignored" };
    let mut finding = cx.report(
        assignment.span,
        format!("{} matches no variable of the root module{consequence}", assignment.noun()),
    );
    if is_fatal
        && !is_elsewhere(&|id| declares(id) || is_partial(id))
        && environments.iter().all(|it| it.tie == Tie::Sure)
    {
        finding.severity(Severity::Error);
    }
    match (meant, child) {
        (Some(meant), _) => finding
            .label(meant.span, "this one stays unset")
            .help(format!("write `{}`; names are case-sensitive", meant.name()))
            .fix(
                slip_for(name, [meant.name()])
                    .and_then(|meant| rename(cx, assignment, name, meant)),
            ),
        (_, Some((call, variable))) => {
            finding.label(variable.span, "only a called module declares it").help(format!(
                "declare `{name}` in the root module too, and pass it on in `{}`",
                call.address
            ))
        }
        _ => finding.help("remove it, or declare the variable"),
    };
}

/// Renames the assignment, unless its file also reads the variable by the old name.
fn rename(cx: &Reporter, assignment: &Assignment, old: &str, new: &str) -> Option<Fix> {
    let (written, text) = (cx.copy(assignment.span)?, &cx.file(assignment.span).text);
    let is_read =
        ["$", "${", "$(", "env."].iter().any(|it| text.contains(&format!("{it}{written}")));
    cx.rename(assignment.span, old, new).filter(|_| !is_read)
}

/// A call that leaves the child's variable `name` unset, and that variable.
fn declared_in_child<'a>(
    cx: &Reporter<'_, 'a>,
    environment: &Environment,
    name: &str,
) -> Option<(&'a Decl<'a>, &'a Decl<'a>)> {
    cx.project
        .module(environment.root)
        .all(DeclKind::Module)
        .filter(|it| it.argument(name).is_none())
        .find_map(|call| {
            let callee = cx
                .project
                .exact_callee(crate::model::Site { module: environment.root, decl: call.id })?;
            Some((call, cx.project.module(callee).variable(name)?))
        })
}
