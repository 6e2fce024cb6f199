use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::Nullable;

rule!("short-circuit-version", Suspicious, Warning, [Expr(check)]);

/// The last release of both tools in which `&&` and `||` always evaluate both sides.
const LAST_EAGER: [u64; 3] = [1, 9, 8];
/// Functions that refuse null.
const NEED_VALUE: [&str; 8] =
    ["length", "contains", "keys", "lookup", "startswith", "endswith", "lower", "trimspace"];

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), sides) = &expr.kind else { return };
    let Some((_, constraint)) =
        cx.module.version_constraints().next().filter(|_| cx.module.admits(LAST_EAGER))
    else {
        return;
    };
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
        let code = cx.text(nullable.span);
        if let Some(read) = unguarded_use(cx, &sides[1], &code) {
            cx.report(read.span, format!("before Terraform 1.12 this fails when `{}` is null, as `{}` evaluates both sides", cx.code(nullable), op.symbol()))
                .explains(read.span)
                .label(constraint, "this admits older releases")
                .help("use a conditional or `try`, or raise `required_version` to 1.12");
        }
    }
}

/// The part of `expr` that needs the value written as `code` not to be null.
fn unguarded_use<'a>(cx: &Ctx, expr: &'a Expr, code: &str) -> Option<&'a Expr> {
    let needed = match &expr.kind {
        ExprKind::Conditional(parts) => return unguarded_use(cx, &parts[0], code),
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
    let mut found = needed.iter().any(|it| cx.text(it.span) == code).then_some(expr);
    expr.for_each_child(&mut |child, _| found = found.or_else(|| unguarded_use(cx, child, code)));
    found
}
