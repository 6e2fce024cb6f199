use crate::diag::Remedy;
use crate::model::{Form, Named, Scope};
use crate::rules::Ctx;
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Nullable, Truth, Type, Value};

rule!("constant-comparison", Suspicious, Warning, [Expr(check), Expr(check_foregone)]);

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let (sides, outcome) = match &expr.kind {
        ExprKind::Binary(BinaryOp::Equal, sides) => (&sides[..], "false"),
        ExprKind::Binary(BinaryOp::NotEqual, sides) => (&sides[..], "true"),
        ExprKind::Call(call) if call.name() == "contains" && call.args.len() == 2 => {
            (&call.args[..], "false")
        }
        _ => return,
    };
    let is_search = expr.as_call().is_some();
    let (first, b) = (cx.value(&sides[0]), cx.value(&sides[1]));
    let Some(a) = (if is_search {
        first.element().filter(|_| !first.ty().is_keyed())
    } else {
        Some(first.clone())
    }) else {
        return;
    };
    if !are_never_equal(&a, &b) || is_one_of_several(cx, scope, expr, sides) {
        return;
    }
    let (typed, other) = if sides[0].is_literal() && !is_search {
        ((&sides[1], &b), (&sides[0], &a))
    } else {
        ((&sides[0], &a), (&sides[1], &b))
    };
    let code = cx.snippet(typed.0);
    let remedy = match other.1.convert(&crate::value::Constraint::of(typed.1.ty(), expr.span)) {
        _ if other.1.length().max == 0 && !is_search => Remedy::new(
            format!("write `length({code}) {} 0`", if outcome == "true" { ">" } else { "==" }),
            crate::rules::edit::test_length(expr, typed.0).filter(|_| {
                typed.1.ty().element().is_some()
                    && typed.1.nullable() != Nullable::Expected
                    && other.0.is_literal()
            }),
        ),
        Ok(converted)
            if converted.is_known() && converted.ty().is_primitive() && !cx.is_secret(other.1) =>
        {
            let (new, old) = (converted.brief(), cx.code(other.0));
            let fix = cx
                .rename(other.0.span, &old, &new)
                .filter(|_| other.0.is_scalar_literal() && !is_search && !new.contains('…'));
            Remedy::new(format!("nothing is converted here: write `{new}` instead of `{old}`"), fix)
        }
        _ => Remedy::advice(
            "nothing is converted here, so bring both sides to one type, as with `tostring`, `tonumber` or `tolist`",
        ),
    };
    let kind = |value: &Value| {
        if matches!(value.ty(), Type::Tuple(_)) { "a tuple".to_owned() } else { value.ty().noun() }
    };
    cx.report(
        expr.span,
        format!("this is always {outcome}, as {} never equals {}", kind(&a), kind(&b)),
    )
    .caused_by(expr.span)
    .label(sides[0].span, format!("this is {}", if is_search { first.noun() } else { kind(&a) }))
    .label(sides[1].span, format!("this is {}", kind(&b)))
    .remedy(remedy);
}

/// A test for null of what was just put together, or for a length below zero.
fn check_foregone<'a>(cx: &Ctx<'_, 'a>, _: &Scope<'_, 'a>, expr: &'a Expr) {
    let ExprKind::Binary(op, sides) = &expr.kind else { return };
    let ([tested, other], code) = (&**sides, || cx.snippet(&sides[0]));
    if matches!(op, BinaryOp::GreaterOrEqual | BinaryOp::Less)
        && tested.args_of("length").is_some()
        && cx.text(other.span) == "0"
    {
        cx.report(
            expr.span,
            format!("this is always {}, as no length is negative", *op != BinaryOp::Less),
        )
        .help(format!(
            "write `{} {} 0`",
            code(),
            if *op == BinaryOp::Less { "==" } else { ">" }
        ));
    }
    if !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) || !matches!(other.kind, ExprKind::Null)
    {
        return;
    }
    let Some(Named::Decl(address)) = Named::of(tested) else { return };
    let Some(Form::Local(local)) = cx.module.find(address).map(|it| it.form) else { return };
    let is_built = matches!(local.value.kind, ExprKind::For(_))
        || local
            .value
            .as_call()
            .is_some_and(|it| matches!(it.name(), "merge" | "concat" | "flatten" | "zipmap"));
    if is_built && cx.value(tested).is_never_null() {
        cx.report(
            expr.span,
            format!("this is always {}, as `{address}` is never null", *op == BinaryOp::NotEqual),
        )
        .label(local.key.span, "this is always a collection, if perhaps an empty one")
        .help(format!("test `length({})`, or test the inputs that it is made from", code()));
    }
}

fn are_never_equal(a: &Value, b: &Value) -> bool {
    // The type of a tuple or object includes its size, which is what such a comparison asks about.
    let is_by_size = matches!(
        (a.ty(), b.ty()),
        (Type::Tuple(_), Type::Tuple(_)) | (Type::Object(_), Type::Object(_))
    );
    let is_typed = |it: &Value| !it.is_null() && it.ty().kind().is_some() && !it.ty().has_dynamic();
    !is_by_size && is_typed(a) && is_typed(b) && a.ty().same_as(b.ty()) == Truth::No
}

/// As in `x == true || x == "true"`, which allows for either type.
fn is_one_of_several<'a>(
    cx: &Ctx<'_, 'a>,
    scope: &Scope<'_, 'a>,
    expr: &Expr,
    sides: &[Expr],
) -> bool {
    let chain = scope
        .ancestors
        .iter()
        .rev()
        .take_while(|it| matches!(it.kind, ExprKind::Binary(BinaryOp::And | BinaryOp::Or, _)))
        .last();
    chain.into_iter().flat_map(|it| it.descendants()).filter(|it| !it.is(expr)).any(|other| {
        match &other.kind {
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, others) => {
                cx.text(others[0].span) == cx.text(sides[0].span)
                    && cx.text(others[1].span).trim_matches('"')
                        == cx.text(sides[1].span).trim_matches('"')
            }
            _ => false,
        }
    })
}
