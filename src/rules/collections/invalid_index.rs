use crate::diag::Remedy;
use crate::diag::wording::count;
use crate::eval::{Fault, FaultKind};
use crate::model::{Reference, Scope, Target};
use crate::rules::{Ctx, Reporter, evidence};
use crate::syntax::ExprKind;
use crate::value::Type;

rule!("invalid-index", Correctness, Error, [Fault(check), Reference(check_instance_key)]);

/// Terraform reads a literal key as part of the address, and converts nothing.
fn check_instance_key(cx: &Ctx, scope: &Scope, reference: Reference) {
    let (Target::Declared(id), Some(read)) = (reference.target, scope.step_after(reference.expr))
    else {
        return;
    };
    let (ExprKind::Index(_, key), decl) = (&read.kind, cx.module.decl(id)) else { return };
    let is_refused = match &key.kind {
        ExprKind::Bool(_) | ExprKind::Null => true,
        ExprKind::Number(Some(number)) => number.as_integer().is_none(),
        _ => false,
    };
    if is_refused && decl.repetition().is_some() && cx.with_parentheses(key) == key.span {
        let code = cx.code(key);
        cx.report(read.span, format!("`{code}` cannot name an instance of `{}`", decl.address))
            .explains(read.span)
            .doubt(cx.doubt_of_reference(scope))
            .help(format!("write a whole number, or a string such as `\"{code}\"`"));
    }
}

fn check(cx: &Reporter, fault: &Fault) {
    let (FaultKind::Index, [base, key]) = (&fault.kind, &*fault.operands) else { return };
    let (collection, code) = (&base.value, cx.code(base.expr));
    let length = collection.length().exact().filter(|_| !cx.is_secret(collection));
    let shown = if key.value.is_known() && !cx.is_secret(&key.value) {
        key.value.brief()
    } else {
        format!("`{}`", cx.code(key.expr))
    };
    let (message, remedy) = match collection.ty() {
        ty if ty.is_primitive() => {
            (format!("`{code}` is {}, which cannot be indexed", ty.noun()), None)
        }
        _ if key.value.ty().is_collection() => {
            (format!("{} cannot be an index or a key", key.value.ty().noun()), None)
        }
        ty if ty.is_keyed() => {
            let wanted =
                key.value.as_str().filter(|_| !cx.is_secret(&key.value)).unwrap_or_default();
            let written = if key.expr.is_scalar_literal() {
                key.expr.span
            } else {
                key.expr.span.with_range(0..0)
            };
            (
                format!("`{code}` has no key {shown}"),
                super::existing_keys(cx, collection, written, wanted),
            )
        }
        _ if *key.value.ty() != Type::Number && length != Some(0) => {
            (format!("`{code}` is a list, so its index must be a whole number, not {shown}"), None)
        }
        _ => {
            let size =
                length.map(|it| format!(": it has {}", count(it, "element"))).unwrap_or_default();
            let help = if length == Some(0) {
                format!("guard the read with `length({code}) > 0`, or use `try`")
            } else {
                "positions start at 0; `element` wraps around instead of failing".to_owned()
            };
            (format!("`{code}` has no element {shown}{size}"), Some(Remedy::advice(help)))
        }
    };
    let mut finding = cx.report(fault.expr.span, message);
    if !key.expr.is_scalar_literal() {
        finding.labels(cx.evidence(key));
    }
    finding
        .labels(evidence::origin(collection).filter(|it| !base.expr.span.contains(it.span)))
        .remedy(remedy);
}
