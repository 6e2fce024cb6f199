use crate::diag::wording::related;
use crate::diag::{Doubt, Fix, Remedy};
use crate::eval::{Fault, FaultKind, Operand};
use crate::model::{Named, Scope};
use crate::rules::edit::replace_with_test;
use crate::rules::{Ctx, Reporter, evidence};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Nullable, OriginKind, Type, Value};

rule!("ineffective-fallback", Suspicious, Warning, [Expr(check_call), Cause(check_arm)]);

fn check_call<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let Some(call) = expr.as_call() else { return };
    let (read, fallback, value) = match (call.name(), &*call.args) {
        ("try", [read, fallback, ..]) if cannot_fail(cx, read) => {
            (cx.snippet(read).to_string(), fallback, cx.value(read))
        }
        ("can", [read])
            if cannot_fail(cx, read)
                && cx.value(read).facts().is_some()
                && cx.value(read).nullable() == Nullable::Expected
                && !is_also_tested(scope, read) =>
        {
            let code = cx.snippet(read);
            cx.report(
                expr.span,
                format!("`can` is true even when `{code}` is not set, as null is no failure"),
            )
            .labels(evidence::origin(&cx.value(read)))
            .help(format!("write `{code} != null`"))
            .fix(cx.copy(read.span).map(|read| {
                Fix::risky(
                    "compare it with null",
                    [replace_with_test(scope, expr, &format!("{read} != null"))],
                )
            }));
            return;
        }
        ("lookup", [object, key, fallback]) => {
            let (declared, Some(name)) = (cx.value(object), key.as_text()) else { return };
            if !is_declared_object(&declared) {
                return;
            }
            let Some(value) = declared.field(name) else {
                cx.report(
                    expr.span,
                    format!(
                        "`lookup` always gives its default, as the type of `{}` has no `{name}`",
                        cx.code(object)
                    ),
                )
                .doubt(doubt_of_missing(cx, &declared, name))
                .labels(evidence::origin(&declared))
                .remedy(super::existing_keys(cx, &declared, key.span, name));
                return;
            };
            (format!("{}.{name}", cx.snippet(object)), fallback, value)
        }
        _ => return,
    };
    let user = scope
        .ancestors
        .last()
        .filter(|it| matches!(it.kind, ExprKind::For(_) | ExprKind::Attr(..)));
    if value.facts().is_some()
        && value.nullable() == Nullable::Expected
        && !cx.value(fallback).is_null()
    {
        cx.report(
            expr.span,
            format!("`{}` gives null when `{read}` is not set, never its fallback", call.name()),
        )
        .doubt_if(is_like_null(fallback) && !is_computed_with(scope, expr), Doubt::Harmless)
        .doubt_if(
            fallback.is_literal() && scope.ancestors.is_empty() && scope.may_be_block(),
            Doubt::ProviderDefault,
        )
        .explains(expr.span)
        .explains(user.map_or(expr.span, |it| it.span))
        .label(fallback.span, "never used")
        .labels(evidence::origin(&value))
        .help(format!(
            "write `{read} != null ? {read} : {}`, or declare that as its default",
            cx.snippet(fallback)
        ));
    }
}

/// Code that is copied between modules often asks for what only some of them have.
fn doubt_of_missing(cx: &Reporter, object: &Value, name: &str) -> Option<Doubt> {
    let is_slip = object.origin_kind() == Some(OriginKind::Outputs)
        || related(name, cx.keys(object)).is_some();
    (!is_slip).then_some(Doubt::Leftover)
}

/// Whether the condition around a `can` goes on to compare `read` with null.
fn is_also_tested(scope: &Scope, read: &Expr) -> bool {
    let conjunctions = scope
        .ancestors
        .iter()
        .rev()
        .take_while(|it| matches!(it.kind, ExprKind::Binary(BinaryOp::And, _)));
    conjunctions.flat_map(|it| it.descendants()).any(|it| match &it.kind {
        ExprKind::Binary(BinaryOp::NotEqual, sides) => {
            matches!(sides[1].kind, ExprKind::Null) && sides[0].is_like(read)
        }
        _ => false,
    })
}

/// An object whose attributes a `type` fixes, so that no input can add one.
fn is_declared_object(value: &Value) -> bool {
    // Objects that are joined from data may just happen to lack an attribute that is optional.
    let is_data = value.facts().is_some_and(|it| it.possible.is_some());
    matches!(value.ty(), Type::Object(_))
        && ((value.facts().is_some() && !is_data)
            || value.origin_kind() == Some(OriginKind::Outputs))
}

/// Whether `read` is a name, or attributes of objects that are not meant to be null.
fn cannot_fail<'a>(cx: &Ctx<'_, 'a>, read: &'a Expr) -> bool {
    match &read.kind {
        _ if matches!(Named::of(read), Some(Named::Decl(_)))
            && read.root().as_name() == Some("var") =>
        {
            true
        }
        ExprKind::Name(_) => true,
        ExprKind::Attr(base, name) => {
            let object = cx.value(base);
            matches!(object.ty(), Type::Object(_))
                && object.nullable() != Nullable::Expected
                && object.field(&name.name).is_some()
                && cannot_fail(cx, base)
        }
        _ => false,
    }
}

/// A read that `try` or `can` always finds failing.
fn check_arm(cx: &Reporter, fault: &Fault) {
    let Some(catcher) = fault.caught_by.and_then(Expr::as_call) else { return };
    let impossible = match (&fault.kind, &*fault.operands) {
        (FaultKind::Index, [_, key]) if key.value.ty().is_collection() => {
            Some((key, "cannot be a key"))
        }
        (FaultKind::Index, [set, _]) if set.value.ty().is_set() => Some((set, "cannot be indexed")),
        (FaultKind::Attribute(_), [base])
            if !base.value.ty().is_keyed()
                && base.value.origin_kind() == Some(OriginKind::Input) =>
        {
            Some((base, "has no attributes"))
        }
        (FaultKind::Call { reason, .. }, [culprit, ..]) if is_pattern(fault.expr, culprit.expr) => {
            cx.report(
                fault.expr.span,
                format!("this always fails, and `{}` hides that: {reason}", catcher.name()),
            )
            .label(culprit.expr.span, "this pattern");
            return;
        }
        _ => None,
    };
    if let Some((operand, reason)) = impossible {
        cx.report(
            fault.expr.span,
            format!(
                "this always fails, as {} {reason}, and `{}` hides that",
                operand.value.ty().noun(),
                catcher.name()
            ),
        )
        .labels(cx.evidence(operand));
    }
    let (FaultKind::Attribute(name), [base]) = (&fault.kind, &*fault.operands) else { return };
    if is_declared_object(&base.value) || is_entry_of_table(base) {
        let member = if base.value.origin_kind() == Some(OriginKind::Outputs) {
            "output"
        } else {
            "attribute"
        };
        cx.report(
            fault.expr.span,
            format!(
                "`{}` has no {member} `{name}`, and `{}` hides that",
                cx.code(base.expr),
                catcher.name()
            ),
        )
        .doubt(doubt_of_missing(cx, &base.value, name))
        .label(fault.expr.span, "this always fails")
        .labels(evidence::origin(&base.value))
        .remedy(super::existing_keys(cx, &base.value, fault.expr.span, name).map(|it| {
            // An output may differ in more than its name, and `try` would hide that too.
            if member == "output" { Remedy::advice(it.help) } else { it }
        }));
    }
}

/// One of the entries of a table that is written out, picked by a key that is not known.
fn is_entry_of_table(Operand { expr, value }: &Operand) -> bool {
    let is_picked =
        matches!(expr.kind, ExprKind::Index(..)) || expr.root().as_name() == Some("local");
    is_picked && value.facts().is_some_and(|facts| facts.possible.is_some())
}

fn is_pattern(call: &Expr, argument: &Expr) -> bool {
    let pattern = call.args_of("regex").or(call.args_of("regexall")).and_then(<[_]>::first);
    argument.is_literal() && pattern.is_some_and(|pattern| pattern.is(argument))
}

/// To a provider, leaving an argument out mostly means the same as this.
fn is_like_null(fallback: &Expr) -> bool {
    fallback.is_empty_collection()
        || fallback.as_text() == Some("")
        || matches!(fallback.kind, ExprKind::Bool(false))
}

fn is_computed_with(scope: &Scope, call: &Expr) -> bool {
    // `merge` passes over null.
    scope.parent_of(call).filter(|parent| parent.args_of("merge").is_none()).is_some_and(|parent| {
        matches!(
            parent.kind,
            ExprKind::Binary(..)
                | ExprKind::Conditional(_)
                | ExprKind::Unary(..)
                | ExprKind::Call(_)
                | ExprKind::For(_)
        )
    })
}
