use crate::diag::{Doubt, Remedy};
use crate::eval::Operand;
use crate::model::{Decl, Form, Scope};
use crate::rules::Ctx;
use crate::rules::edit::test_length;
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Constraint, Nullable, Truth, Type, Value};

rule!(
    "constant-comparison",
    Suspicious,
    Warning,
    [Expr(check), Expr(check_foregone), Expr(check_can)]
);

const TESTS: [&str; 6] =
    ["contains", "startswith", "endswith", "strcontains", "alltrue", "anytrue"];

/// `can` says whether its argument has a value, and false is one.
fn check_can(cx: &Ctx, scope: &Scope, expr: &Expr) {
    let Some([test]) = expr.args_of("can") else { return };
    let is_test = match &test.kind {
        ExprKind::Binary(op, _) => !op.is_arithmetic(),
        ExprKind::Call(call) => TESTS.contains(&call.name()),
        _ => false,
    };
    if is_test {
        let around = scope.ancestors.last().map(|outer| outer.descendants()).unwrap_or_default();
        let is_repeated = around.into_iter().any(|other| !other.is(test) && other.is_like(test));
        let is_for_null = matches!(&test.kind, ExprKind::Binary(_, sides) if matches!(sides[1].kind, ExprKind::Null));
        cx.report(expr.span, "`can` is true even when this test is false")
            .doubt_if(is_repeated || is_for_null, Doubt::OnPurpose)
            .label(test.span, "false is no failure")
            .help(format!("write `try({}, false)`", cx.snippet(test)));
    }
}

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
    let compared = match is_search {
        true if first.ty().is_keyed() => None,
        true => first.element(),
        false => Some(first.clone()),
    };
    let Some(a) = compared else { return };
    if !are_never_equal(&a, &b) || is_one_of_several(scope, expr, sides) {
        return;
    }
    let (left, right) = (Operand::new(&sides[0], &a), Operand::new(&sides[1], &b));
    let (typed, other) =
        if sides[0].is_literal() && !is_search { (right, left) } else { (left, right) };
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
    .remedy(remedy(cx, expr, &typed, &other));
}

/// Brings `other` to the type of `typed`.
fn remedy(cx: &Ctx, comparison: &Expr, typed: &Operand, other: &Operand) -> Remedy {
    let is_search = comparison.as_call().is_some();
    if other.value.length().max == 0 && !is_search {
        let test = if matches!(comparison.kind, ExprKind::Binary(BinaryOp::Equal, _)) {
            "=="
        } else {
            ">"
        };
        let has_length =
            typed.value.ty().element().is_some() && typed.value.nullable() != Nullable::Expected;
        let fix = if has_length && other.expr.is_literal() {
            test_length(comparison, typed.expr)
        } else {
            None
        };
        return Remedy::new(format!("write `length({}) {test} 0`", cx.snippet(typed.expr)), fix);
    }
    match other.value.convert(&Constraint::of(typed.value.ty(), None)) {
        Ok(converted)
            if converted.is_known()
                && converted.ty().is_primitive()
                && !cx.is_secret(&other.value) =>
        {
            let (new, old) = (converted.brief(), cx.code(other.expr).to_string());
            let is_exact = other.expr.is_scalar_literal() && !is_search && !new.contains('…');
            let fix = if is_exact { cx.rename(other.expr.span, &old, &new) } else { None };
            Remedy::new(format!("nothing is converted here: write `{new}` instead of `{old}`"), fix)
        }
        _ => Remedy::advice(
            "nothing is converted here, so bring both sides to one type, \
            as with `tostring`, `tonumber` or `tolist`",
        ),
    }
}

/// A test for null of what was just put together, or for a length below zero.
fn check_foregone<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    // There it spells out a range, as in `length(x) >= 0 && length(x) < 4`.
    let is_in_check = scope.attribute.name() == "condition";
    let ExprKind::Binary(op, sides) = &expr.kind else { return };
    let ([tested, other], code) = (&**sides, || cx.snippet(&sides[0]));
    if matches!(op, BinaryOp::GreaterOrEqual | BinaryOp::Less)
        && tested.args_of("length").is_some()
        && other.is_zero()
    {
        cx.report(
            expr.span,
            format!("this is always {}, as no length is negative", *op != BinaryOp::Less),
        )
        .doubt_if(is_in_check, Doubt::Harmless)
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
    let Some(&Decl { address, form: Form::Local(local), .. }) = cx.module.named_by(tested) else {
        return;
    };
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
        .doubt_if(guards_a_read(scope, expr, tested), Doubt::Harmless)
        .label(local.key.span, "this is always a collection, if perhaps an empty one")
        .help(format!("test `length({})`, or test the inputs that it is made from", code()));
    }
}

/// A needless test before `tested` is read decides nothing, unlike one that stands for a switch.
fn guards_a_read(scope: &Scope, test: &Expr, tested: &Expr) -> bool {
    let Some(ExprKind::Conditional(parts)) = scope.parent_of(test).map(|parent| &parent.kind)
    else {
        return false;
    };
    parts[1..].iter().flat_map(Expr::descendants).any(|read| read.is_like(tested))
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
fn is_one_of_several(scope: &Scope, expr: &Expr, sides: &[Expr]) -> bool {
    let chain = scope
        .ancestors
        .iter()
        .rev()
        .take_while(|it| matches!(it.kind, ExprKind::Binary(BinaryOp::And | BinaryOp::Or, _)))
        .last();
    chain.into_iter().flat_map(|it| it.descendants()).filter(|it| !it.is(expr)).any(|other| {
        match &other.kind {
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, others) => {
                others[0].is_like(&sides[0])
                    && (others[1].is_like(&sides[1])
                        || spelling(&others[1])
                            .is_some_and(|text| Some(text) == spelling(&sides[1])))
            }
            _ => false,
        }
    })
}

/// A literal as text, whatever its type.
fn spelling(literal: &Expr) -> Option<String> {
    match &literal.kind {
        ExprKind::Bool(flag) => Some(flag.to_string()),
        ExprKind::Number(number) => number.as_ref().map(ToString::to_string),
        _ => literal.as_text().map(str::to_owned),
    }
}
