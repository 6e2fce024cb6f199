use std::cmp::Reverse;

use super::declared_type::{declare_type, type_to_declare};
use crate::analysis::CollectionUse;
use crate::diag::Doubt;
use crate::inputs::{Assignment, Environment, Tie};
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::Ctx;
use crate::value::Type;

rule!("untyped-tf-var", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    if !cx.is_root() {
        return;
    }
    for decl in cx.module.all(DeclKind::Variable).filter(|decl| decl.is_untyped()) {
        let mut settings: Vec<_> =
            cx.inputs.of(cx.id).flat_map(|environment| text_settings(environment, decl)).collect();
        settings.retain(|(environment, assignment)| is_for_this_root(cx, environment, assignment));
        settings.sort_by_key(|(environment, assignment)| {
            (Reverse(environment.tie), !assignment.is_certain)
        });
        settings
            .into_iter()
            .find(|(environment, assignment)| report(cx, decl, environment, assignment));
    }
}

fn text_settings<'e, 'a>(
    environment: &'e Environment<'a>,
    decl: &Decl,
) -> Vec<(&'e Environment<'a>, &'e Assignment<'a>)> {
    let reaches = |it: &&Assignment| {
        it.name == decl.name()
            && it.is_text()
            && it.loss.is_none()
            && environment.overrides(it).is_none()
    };
    environment.assignments.iter().filter(reaches).map(|it| (environment, it)).collect()
}

/// Where the root is not known, every root that declares the name must lack its type.
fn is_for_this_root(cx: &Ctx, environment: &Environment, assignment: &Assignment) -> bool {
    let shares = |it: &&Environment| {
        it.assignments.iter().any(|it| it.span == assignment.span && it.name == assignment.name)
    };
    let mut declarations = cx
        .inputs
        .environments
        .iter()
        .filter(shares)
        .filter_map(|it| cx.project.variable(it.root, &assignment.name));
    environment.tie > Tie::Candidate || declarations.all(Decl::is_untyped)
}

fn report<'a>(
    cx: &Ctx<'_, 'a>,
    decl: &Decl,
    environment: &Environment,
    assignment: &Assignment<'a>,
) -> bool {
    let parsed = assignment.parsed(cx.program, cx.site(decl));
    let is_malformed = parsed.is_err();
    let sample = parsed.ok().filter(|it| it.ty().is_collection());
    let sample = sample.map(|it| {
        if assignment.is_secret || decl.is_secret() {
            it.marked(crate::value::Marks::HIDDEN)
        } else {
            it
        }
    });
    let looks_like_collection = sample.is_some()
        || assignment.as_text().is_some_and(|it| it.trim_start().starts_with(['[', '{']));
    let counts =
        |it: &&CollectionUse| it.variable == decl.id && (looks_like_collection || !it.is_ambiguous);
    let uses: Vec<_> = cx.analysis.collection_uses.iter().filter(counts).collect();
    let default =
        cx.variable(decl).and_then(|it| it.default.clone()).filter(|it| it.ty().is_collection());
    if uses.is_empty() && (default.is_none() || !looks_like_collection) {
        return false;
    }
    let sample = sample.as_ref().or(default.as_ref());
    let ty = type_to_declare(sample, &uses);

    let message = format!(
        "`{}` has no type, so {} reaches it as one string",
        decl.address,
        assignment.noun()
    );
    let mut finding = cx.report(decl.span, message);
    finding
        .explains(decl.span)
        .doubt_if(!environment.surely_uses(assignment), Doubt::InputsNotSure)
        .doubt_if(!uses.iter().any(|usage| usage.is_fatal), Doubt::Accepted);
    finding.label(
        decl.span,
        if assignment.span.is_none() {
            "no `type`, and set where tfsift was started"
        } else {
            "no `type`"
        },
    );
    finding.label(assignment.span, "set here, and never parsed");
    for usage in uses.iter().take(3) {
        finding.label(usage.expr.span, usage.consequence);
    }
    let is_unparsable = ty.is_collection() && !looks_like_collection && is_malformed;
    let effect = match () {
        () if ty == Type::Dynamic => ", or a more exact type",
        () if is_unparsable => ", and write the value in Terraform's notation",
        () => "",
    };
    finding.help(format!(
        "add `type = {ty}`{effect}; Terraform parses such a value only for a variable with a type"
    ));
    if !is_unparsable {
        finding.fix(declare_type(cx, decl, &ty, sample));
    }
    true
}
