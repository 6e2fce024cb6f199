use crate::diag::Doubt;
use crate::language::features;
use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::Nullable;

rule!("short-circuit-version", Suspicious, Warning, [Expr(check)]);

/// Functions that refuse null.
const NEED_VALUE: [&str; 8] =
    ["length", "contains", "keys", "lookup", "startswith", "endswith", "lower", "trimspace"];

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), sides) = &expr.kind else { return };
    let since = features::SHORT_CIRCUIT;
    let Some(constraint) = cx.module.admits_lack_of(since) else { return };
    if scope.is_caught() {
        return;
    }
    let wanted = if *op == BinaryOp::And { BinaryOp::NotEqual } else { BinaryOp::Equal };
    let tested = sides[0].descendants().into_iter().filter_map(|it| match &it.kind {
        ExprKind::Binary(test, sides)
            if *test == wanted && matches!(sides[1].kind, ExprKind::Null) =>
        {
            Some(&sides[0])
        }
        _ => None,
    });
    for nullable in tested.filter(|it| cx.value(it).nullable() == Nullable::Expected) {
        let Some(read) = unguarded_use(&sides[1], nullable) else { continue };
        let (code, symbol) = (cx.code(nullable), op.symbol());
        let message = format!(
            "before Terraform {since} this fails when `{code}` is null, as `{symbol}` evaluates both sides"
        );
        let is_repeat = cx.has_reported();
        cx.report(read.span, message)
            .doubt_if(is_repeat, Doubt::SameRemedy)
            .explains(read.span)
            .doubt_if(!cx.project.is_library(cx.id), Doubt::OwnRelease)
            .label(constraint.span, "this admits older releases")
            .help(format!("use a conditional or `try`, or raise `required_version` to {since}"));
    }
}

/// The part of `expr` that needs `nullable` not to be null.
fn unguarded_use<'a>(expr: &'a Expr, nullable: &Expr) -> Option<&'a Expr> {
    let needed = match &expr.kind {
        ExprKind::Conditional(parts) => return unguarded_use(&parts[0], nullable),
        _ if expr.is_catcher() => return None,
        ExprKind::Call(call) if NEED_VALUE.contains(&call.name()) => {
            &call.args[..call.args.len().min(2)]
        }
        ExprKind::Binary(
            BinaryOp::Less | BinaryOp::LessOrEqual | BinaryOp::Greater | BinaryOp::GreaterOrEqual,
            sides,
        ) => &sides[..],
        ExprKind::Attr(base, _) | ExprKind::Index(base, _) => std::slice::from_ref(&**base),
        _ => &[],
    };
    let mut found = needed.iter().any(|operand| operand.is_like(nullable)).then_some(expr);
    expr.for_each_child(&mut |child, _| found = found.or_else(|| unguarded_use(child, nullable)));
    found
}
