use crate::eval::Function;
use crate::model::{BlockScope, Dialect, Place, Reference, Scope, Target};
use crate::rules::Ctx;
use crate::source::Span;
use crate::syntax::Expr;

rule!(
    "wrong-dialect",
    Correctness,
    Error,
    [Block(check_block), Expr(check_call), Reference(check_name)]
);

fn report(cx: &Ctx, owner: Dialect, span: Span, what: impl FnOnce() -> String) {
    if cx.module.dialect.is_some_and(|it| it != owner) {
        let owner = if owner == Dialect::Terraform { "Terraform" } else { "OpenTofu" };
        cx.report(span, format!("only {owner} has {}", what()))
            .help("do without it, or change `dialect` in tfsift.toml");
    }
}

fn check_block(cx: &Ctx, scope: BlockScope) {
    let (block, outer) = (scope.block, scope.outer.last().map(|it| it.1.kind()));
    let owner = match (outer, block.kind()) {
        (None, "action") | (Some("lifecycle"), "action_trigger") => Some(Dialect::Terraform),
        (Some("terraform"), "encryption") | (Some("module"), "lifecycle") => {
            Some(Dialect::OpenTofu)
        }
        _ => None,
    };
    if let Some(owner) = owner {
        return report(cx, owner, block.kind.span, || format!("`{}` blocks here", block.kind()));
    }
    let name = match scope.place {
        Place::Lifecycle if outer != Some("module") => "enabled",
        Place::Provider => "for_each",
        _ => return,
    };
    if let Some(argument) = block.attribute(name) {
        report(cx, Dialect::OpenTofu, argument.key.span, || {
            format!("`{name}` in `{}`", block.kind())
        });
    }
}

/// `try` hides an unknown function, and so may an arm that is not taken.
fn check_call(cx: &Ctx, scope: &Scope, expr: &Expr) {
    let Some(call) = expr.as_call().filter(|_| cx.module.dialect.is_some() && !scope.is_caught())
    else {
        return;
    };
    let name = call.name();
    if Function::find(name).is_some_and(|it| it.is_opentofu) {
        report(cx, Dialect::OpenTofu, call.function.span, || format!("the function `{name}`"));
    }
}

fn check_name(cx: &Ctx, _: &Scope, reference: Reference) {
    if let Target::Builtin("tofu", name) = reference.target {
        report(cx, Dialect::OpenTofu, reference.expr.span, || format!("`tofu.{name}`"));
    }
}
