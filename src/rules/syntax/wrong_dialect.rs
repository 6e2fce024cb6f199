use crate::language::{Builtin, Function, Since};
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
    let Some(call) = expr.as_call().filter(|_| cx.module.dialect.is_some() && !scope.is_caught())
    else {
        return;
    };
    let name = call.name();
    if let Some(function) = Function::find(name) {
        report(cx, function.since, call.function.span, || format!("the function `{name}`"));
    }
}

fn check_name(cx: &Ctx, _: &Scope, reference: Reference) {
    if let Target::Builtin(root, name) = reference.target
        && let Some(builtin) = Builtin::find(root)
    {
        report(cx, builtin.since, reference.expr.span, || format!("`{root}.{name}`"));
    }
}
