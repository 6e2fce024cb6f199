use crate::language::{Builtin, Function, Since, features};
use crate::model::{BlockScope, Reference, Scope, Target};
use crate::rules::Ctx;
use crate::source::Span;
use crate::syntax::Expr;

rule!(
    "wrong-dialect",
    Correctness,
    Error,
    [Block(check_block), Expr(check_call), Reference(check_name)]
);

fn report(cx: &Ctx, since: Since, span: Span, what: impl FnOnce() -> String) {
    if let Some(owner) =
        since.only().filter(|owner| cx.module.dialect.is_some_and(|ours| ours != *owner))
    {
        cx.report(span, format!("only {owner} has {}", what()))
            .help("do without it, or change `dialect` in tfsift.toml");
    }
}

fn check_block(cx: &Ctx, scope: BlockScope) {
    let (block, block_type) = (scope.block, scope.block_type);
    report(cx, block_type.since, block.kind.span, || format!("`{}` blocks here", block.kind()));
    if cx.module.dialect.is_none() || block_type.since.only().is_some() {
        return;
    }
    for key in block.body.attributes.iter().map(|attribute| &attribute.key) {
        if let Some(argument) = block_type.argument(&key.name) {
            report(cx, argument.since, key.span, || {
                format!("`{}` in `{}`", key.name, block.kind())
            });
        }
    }
}

/// `try` hides an unknown function, and so may an arm that is not taken.
fn check_call(cx: &Ctx, scope: &Scope, expr: &Expr) {
    let Some(call) = expr.as_call() else { return };
    let Some(Function { name, since, .. }) = Function::find(call.name()) else { return };
    if scope.is_caught() {
        return;
    }
    report(cx, *since, call.function.span, || format!("the function `{name}`"));
    if let Some(first) = since.first(cx.module.dialect)
        && !cx.module.may_have(*since)
        && cx.module.may_have(features::STABLE_LANGUAGE)
        && let Some(constraint) = cx.module.admits_lack_of(*since)
    {
        cx.report(
            call.function.span,
            format!(
                "`{name}` came with release {first}, and `required_version` admits none so new"
            ),
        )
        .label(constraint.span, "this admits only older releases")
        .help(format!("raise it to admit {first}, or do without `{name}`"));
    }
}

fn check_name(cx: &Ctx, _: &Scope, reference: Reference) {
    if let Target::Builtin(root, name) = reference.target
        && let Some(builtin) = Builtin::find(root)
    {
        report(cx, builtin.since, reference.expr.span, || format!("`{root}.{name}`"));
    }
}
