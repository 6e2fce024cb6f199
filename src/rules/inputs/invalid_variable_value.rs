use super::{describe, refused};
use crate::eval::{Fault, FaultKind};
use crate::inputs::{Assignment, Environment, Refusal};
use crate::language::DeclKind;
use crate::rules::{Ctx, Reporter};
use crate::syntax::{Document, Expr, ExprKind};

rule!(
    "invalid-variable-value",
    Correctness,
    Error,
    [Module(check_defaults), Assignment(check_file), Document(check_blocks), Fault(check_test)]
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
            finding.label(mismatch.origin.map(|origin| origin.span), "this part");
        }
        let parts = decl.value("type").into_iter().flat_map(Expr::descendants);
        for default in parts.filter_map(|part| part.args_of("optional")?.get(1)) {
            if let Some(Refusal::Reference(span) | Refusal::Call(span)) =
                Refusal::of_constant(default)
            {
                cx.report(span, "the default of an optional attribute must be a constant")
                    .help(CONSTANT_HELP);
            }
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

fn check_test(cx: &Reporter, fault: &Fault) {
    let FaultKind::ModuleArgument { variable, mismatch } = &fault.kind else { return };
    let (decl, refusal) =
        (cx.project.decl(*variable), mismatch.clone().map_or(Refusal::Null, Refusal::Mismatch));
    cx.report(
        fault.expr.span,
        format!("`{}` cannot take this value: {}", decl.address, describe(&refusal)),
    )
    .label(decl.span, "declared here");
}

fn check_blocks(cx: &Reporter, document: &Document) {
    if !cx.is_variable_file(document) {
        return;
    }
    for block in document.body.blocks.iter().filter(|block| block.broken.is_none()) {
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
    let Some(span) = assignment.span else { return };
    if assignment.is_text() {
        return;
    }
    let Some((recipient, refusal)) = refused(cx, assignment, environments) else { return };
    let mut finding = cx.report(
        span,
        format!("`{}` cannot take this value: {}", recipient.decl.address, describe(&refusal)),
    );
    finding.doubt(recipient.doubt(cx, assignment));
    match refusal {
        Refusal::Reference(span) | Refusal::Call(span) | Refusal::Fails(span) => {
            finding.label(span, "here").help(CONSTANT_HELP)
        }
        Refusal::Mismatch(mismatch) => finding
            .label(
                mismatch.origin.map(|origin| origin.span).or(assignment.value_span),
                "this does not fit",
            )
            .labels([recipient.label(cx)]),
        Refusal::Syntax | Refusal::Directive | Refusal::Null => {
            finding.labels([recipient.label(cx)])
        }
    };
}
