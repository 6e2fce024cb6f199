use super::{describe, holds_for};
use crate::inputs::{Assignment, Environment, Refusal};
use crate::model::DeclKind;
use crate::rules::{Ctx, Reporter};
use crate::syntax::ExprKind;

rule!(
    "invalid-variable-value",
    Correctness,
    Error,
    [Module(check_defaults), Assignment(check_file), Project(check_blocks)]
);

const CONSTANT_HELP: &str =
    "write the value out, in quotes if it is text; compute anything else in `locals`";

fn check_defaults(cx: &Ctx) {
    for decl in cx.module.all(DeclKind::Variable) {
        for (default, mismatch) in cx.variable(decl).into_iter().flat_map(|it| &it.bad_defaults) {
            let mut finding = cx.report(
                default.expr.span,
                format!("a default of `{}` does not fit its type: {mismatch}", decl.address),
            );
            mismatch.origin.map(|it| finding.label(it.span, "this part"));
        }
        let Some(default) = decl.value("default") else { continue };
        if let Some(Refusal::Reference(span) | Refusal::Call(span)) = Refusal::of_constant(default)
        {
            cx.report(span, format!("the default of `{}` must be a constant", decl.address))
                .help(CONSTANT_HELP);
        } else if matches!(default.kind, ExprKind::Null) && decl.flag("nullable") == Some(false) {
            cx.report(
                default.span,
                format!("the default of `{}` is null, but it is not nullable", decl.address),
            )
            .help("remove the default, or `nullable = false`");
        }
    }
}

fn check_blocks(cx: &Reporter) {
    for block in cx
        .inputs
        .variable_files
        .iter()
        .flat_map(|it| &it.body.blocks)
        .filter(|it| it.broken.is_none())
    {
        let help = if block.labels.is_empty() {
            format!("write `{} = {{`", block.kind())
        } else {
            "declarations belong in `.tf` files; here write `name = value`".to_owned()
        };
        cx.report(block.header(), "a variable file holds no blocks").help(help);
    }
}

fn check_file<'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&Environment<'a>],
) {
    // Only the value that wins is converted.
    let refusal = |it: super::Recipient| {
        assignment
            .received_by(cx.program, it.site)
            .err()
            .filter(|_| it.environment.overrides(assignment).is_none())
    };
    let Some((recipient, refusal)) =
        holds_for(cx, assignment, environments, refusal).filter(|_| !assignment.is_text())
    else {
        return;
    };
    let mut finding = cx.report(
        assignment.span,
        format!("`{}` cannot take this value: {}", recipient.decl.address, describe(&refusal)),
    );
    finding.severity(recipient.severity(cx, assignment));
    match refusal {
        Refusal::Reference(span) | Refusal::Call(span) | Refusal::Fails(span) => {
            finding.label(span, "here").help(CONSTANT_HELP)
        }
        Refusal::Mismatch(mismatch) => finding
            .label(mismatch.origin.map_or(assignment.value_span, |it| it.span), "this does not fit")
            .labels([recipient.label(cx)]),
        Refusal::Syntax | Refusal::Null => finding.labels([recipient.label(cx)]),
    };
}
