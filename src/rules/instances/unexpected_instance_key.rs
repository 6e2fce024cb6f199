use crate::diag::{Edit, Fix};
use crate::eval::Fault;
use crate::model::{Reference, Scope, Target};
use crate::rules::{Ctx, Reporter, evidence};
use crate::syntax::{Expr, ExprKind};

rule!(
    "unexpected-instance-key",
    Correctness,
    Error,
    [Reference(check_reference), Fault(check), Caught(check)]
);

fn message(cx: &Reporter, single: &Expr) -> (String, String) {
    let code = cx.code(single);
    (
        format!("`{code}` is a single instance, so it takes no index"),
        format!("remove the index after `{code}`, or add `count` or `for_each` to the block"),
    )
}

/// With a literal key Terraform checks this before evaluating, so `try` does not hide it.
fn check_reference(cx: &Ctx, scope: &Scope, reference: Reference) {
    let Target::Declared(id) = reference.target else { return };
    let decl = cx.module.decl(id);
    let read = scope
        .step_after(reference.expr)
        .filter(|it| matches!(&it.kind, ExprKind::Index(_, key) if key.is_scalar_literal()));
    if let Some(read) = read
        && decl.kind().is_resource()
        && decl.is_readable()
        && decl.repetition().is_none()
    {
        let (message, help) = message(cx, reference.expr);
        cx.report(read.span, message)
            .explains(read.span)
            .doubt(cx.doubt_of_reference(scope))
            .label(decl.span, "this has no `count` or `for_each`")
            .help(help)
            .fix(removal(cx, read));
    }
}

fn check(cx: &Reporter, fault: &Fault) {
    let [base, _] = &*fault.operands else { return };
    let (message, help) = message(cx, base.expr);
    cx.report(fault.expr.span, message)
        .labels(evidence::origin(&base.value))
        .help(help)
        .fix(removal(cx, fault.expr));
}

/// Any index but 0 speaks for a missing `count`.
fn removal(cx: &Reporter, read: &Expr) -> Option<Fix> {
    let index = read.span.with_range(read.base()?.span.end()..read.span.end());
    matches!(cx.copy(index)?, "[0]" | ".0")
        .then(|| Fix::risky("remove the index", [Edit::delete(index)]))
}
