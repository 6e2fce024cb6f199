use crate::diag::Doubt;
use crate::eval::{Fault, FaultKind};
use crate::language::Place;
use crate::model::{Named, Scope};
use crate::rules::{Ctx, Reporter};
use crate::syntax::{Expr, ExprKind};
use crate::value::OriginKind;

rule!("disabled-instance-reference", Correctness, Error, [Fault(check), Expr(check_filtered)]);

fn check(cx: &Reporter, fault: &Fault) {
    let Some((base, origin)) =
        fault.operands.first().and_then(|base| Some((base, base.value.origin()?)))
    else {
        return;
    };
    let (fact, cause) = match (&fault.kind, origin.kind) {
        (FaultKind::Index, OriginKind::Instances(by)) => {
            ("has no instances, but one is read", format!("its `{}` gives none", by.argument()))
        }
        (FaultKind::Null(_), _) => {
            ("is not enabled, and so is null", "its `enabled` is false".to_owned())
        }
        _ => return,
    };
    cx.report(fault.expr.span, format!("`{}` {fact}", cx.code(base.expr)))
        .label(origin.span, cause)
        .help(format!(
            "read it only under the condition that creates it, or write `try({}.ATTRIBUTE, null)`",
            cx.snippet(fault.expr)
        ));
}

/// `other[each.key]`, where `other` repeats over only a part of the same collection.
fn check_filtered<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let (ExprKind::Index(base, key), Some(own)) = (&expr.kind, scope.decl.value("for_each")) else {
        return;
    };
    let (Some(Named::Decl(address)), Some(Named::Builtin("each", "key"))) =
        (Named::of(base), Named::of(key))
    else {
        return;
    };
    let Some(ExprKind::For(theirs)) =
        cx.module.find(address).and_then(|it| it.value("for_each")).map(|it| &it.kind)
    else {
        return;
    };
    let keeps_keys = theirs
        .head
        .key
        .as_ref()
        .is_some_and(|it| theirs.key.as_ref().and_then(Expr::as_name) == Some(&it.name));
    let is_guard = |it: &&Expr| {
        matches!(it.kind, ExprKind::Conditional(_) | ExprKind::For(_) | ExprKind::Binary(..))
            || it.is_catcher()
    };
    let is_guarded = scope.ancestors.iter().any(is_guard) || scope.within(Place::Dynamic).is_some();
    // With known elements, evaluation has the exact answer.
    let is_same_open_source =
        theirs.head.collection.is_like(own) && cx.value(own).fields().is_none();
    if let Some(filter) = &theirs.filter
        && keeps_keys
        && is_same_open_source
        && !is_guarded
    {
        cx.report(
            expr.span,
            format!("`{address}` has no instance for a key that its filter drops"),
        )
        .explains(expr.span)
        .doubt([Doubt::InputsNotSure])
        .label(filter.span, "this drops some keys")
        .label(own.span, "this keeps them all")
        .help(format!("write `for_each = {address}`, or use the same filter"));
    }
}
