use crate::diag::Fix;
use crate::eval::{Fault, FaultKind, Operand, Usage};
use crate::rules::Reporter;
use crate::syntax::{BinaryOp, ExprKind, UnaryOp};
use crate::value::{Repetition, Type};

rule!("operand-type", Correctness, Error, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let usage = match fault.kind {
        FaultKind::Operand(usage) => usage,
        FaultKind::Arithmetic => {
            return drop(cx.report(fault.expr.span, "zero cannot be divided by zero"));
        }
        _ => return,
    };
    let operand = &fault.operands[0];
    let (value, code) = (&operand.value, cx.snippet(operand.expr));
    let as_test = match value.ty() {
        Type::Number => format!("compare it: `{code} > 0`"),
        Type::String => format!("compare it: `{code} != \"\"`"),
        _ => format!("test its length: `length({code}) > 0`"),
    };
    let (need, help) = match usage {
        Usage::Binary(op @ (BinaryOp::And | BinaryOp::Or)) => {
            (format!("`{}` needs a bool", op.symbol()), Some(as_test))
        }
        Usage::Binary(op) => (
            format!("`{}` needs a number", op.symbol()),
            (op == BinaryOp::Add).then(|| joining(cx, fault)).flatten(),
        ),
        Usage::Unary(UnaryOp::Not) => ("`!` needs a bool".to_owned(), Some(as_test)),
        Usage::Unary(UnaryOp::Negate) => ("`-` needs a number".to_owned(), None),
        Usage::Condition => ("a condition needs a bool".to_owned(), Some(as_test)),
        Usage::Interpolation => {
            let join = if value.ty().is_keyed()
                || value.element().is_some_and(|it| it.ty().is_collection())
            {
                String::new()
            } else {
                format!("`join(\", \", {code})` or ")
            };
            (
                "a template needs a string".to_owned(),
                Some(format!("turn it into text: {join}`jsonencode({code})`")),
            )
        }
        Usage::Key | Usage::Index => ("a key must be a string".to_owned(), None),
        Usage::Iteration => (
            "only a collection can be iterated over".to_owned(),
            Some(format!("for a single element write `[{code}]`")),
        ),
        Usage::Expansion => (
            "`...` needs a list".to_owned(),
            value.ty().is_keyed().then(|| format!("write `values({code})...`, or drop the dots")),
        ),
        Usage::Repetition(Repetition::Count) => (
            "`count` needs a whole number that is not negative".to_owned(),
            match value.ty() {
                Type::Bool => Some(format!("write `{code} ? 1 : 0`")),
                ty => {
                    ty.is_collection().then(|| format!("write `length({code})`, or use `for_each`"))
                }
            },
        ),
        Usage::Repetition(Repetition::ForEach) | Usage::Access | Usage::Splat => return,
    };
    let found = if value.ty().is_primitive() && *value.ty() != Type::Bool {
        cx.show(value)
    } else {
        value.noun()
    };
    cx.report(fault.expr.span, format!("{need}, but this is {found}"))
        .labels(cx.evidence(operand))
        .maybe_help(help)
        .fix((usage == Usage::Repetition(Repetition::Count)).then(|| count(cx, operand)).flatten());
}

fn count(cx: &Reporter, Operand { expr, value }: &Operand) -> Option<Fix> {
    let is_conditional = matches!(expr.kind, ExprKind::Conditional(_));
    let (before, after) = if is_conditional { ("(", ") ? 1 : 0") } else { ("", " ? 1 : 0") };
    let edits = cx.wrap(expr.span, before, after)?;
    (*value.ty() == Type::Bool).then(|| Fix::risky("add `? 1 : 0`", edits))
}

/// What `a + b` was meant to do with something other than numbers.
fn joining(cx: &Reporter, fault: &Fault) -> Option<String> {
    let ExprKind::Binary(_, sides) = &fault.expr.kind else { return None };
    let (a, b) = (cx.snippet(&sides[0]), cx.snippet(&sides[1]));
    match fault.operands[0].value.ty() {
        Type::String => Some(format!("join strings in a template: `\"${{{a}}}${{{b}}}\"`")),
        ty if ty.is_keyed() => Some(format!("write `merge({a}, {b})`")),
        ty => ty.is_collection().then(|| format!("write `concat({a}, {b})`")),
    }
}
