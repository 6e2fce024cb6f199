use crate::model::Scope;
use crate::rules::Ctx;
use crate::rules::edit::test_length;
use crate::syntax::{BinaryOp, Expr, ExprKind};

rule!(
    "empty-list-equality",
    Hygiene,
    Warning,
    [Expr(check)],
    tflint = "terraform_empty_list_equality"
);

fn check(cx: &Ctx, _: &Scope, expr: &Expr) {
    let ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), sides) = &expr.kind else {
        return;
    };
    let is_empty = |side: &Expr| matches!(&side.kind, ExprKind::Tuple(items) if items.is_empty());
    let Some(at) = sides.iter().rposition(is_empty) else { return };
    let (other, test) = (&sides[1 - at], if *op == BinaryOp::Equal { "==" } else { ">" });
    cx.report(expr.span, "`[]` equals only an empty tuple, and never an empty list or set")
        .explains(expr.span)
        .help(format!("write `length({}) {test} 0`", cx.snippet(other)))
        .fix(test_length(expr, other));
}
