use crate::diag::{Edit, Fix};
use crate::model::Scope;
use crate::rules::Ctx;
use crate::rules::edit::is_tight;
use crate::syntax::{Expr, ExprKind, Part};

rule!(
    "deprecated-interpolation",
    Hygiene,
    Warning,
    [Written(check)],
    tflint = "terraform_deprecated_interpolation"
);

fn check(cx: &Ctx, scope: &Scope, expr: &Expr) {
    let ExprKind::Template(parts) = &expr.kind else { return };
    let [Part::Interpolation(inner)] = &**parts else { return };
    if cx.is_json(expr.span) || !cx.written(expr.span).starts_with("\"") {
        return;
    }
    cx.report(expr.span, "this string holds nothing but one interpolation")
        .help(format!("write `{}`, which has the same value", cx.snippet(inner)))
        .fix(unwrap(cx, scope, expr, inner));
}

fn unwrap(cx: &Ctx, scope: &Scope, expr: &Expr, inner: &Expr) -> Option<Fix> {
    let (outer, written) = (expr.span, cx.written(expr.span));
    let line_breaks = cx.written(inner.span).line_breaks();
    let spans_lines = line_breaks > 0;
    let is_bracketed = matches!(
        inner.kind,
        ExprKind::Call(_) | ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::For(_)
    );
    let needs_parentheses = scope.parent_of(expr).is_some_and(|parent| match &parent.kind {
        ExprKind::Object(items) => items.iter().any(|it| it.key.is(expr)),
        ExprKind::Unary(..) | ExprKind::Binary(..) => {
            !is_tight(inner) && !matches!(inner.kind, ExprKind::Number(_))
        }
        ExprKind::Conditional(_) => matches!(inner.kind, ExprKind::Conditional(_)),
        _ => parent.base().is_some_and(|it| it.is(expr)) && !is_tight(inner),
    });
    let is_enclosed = cx.with_parentheses(expr) != outer;
    let is_name_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
    // After a bracket, `for` starts a loop.
    let would_join = inner.free_names().iter().any(|name| name.as_name() == Some("for"))
        || written.before().last_is(is_name_part)
        || written.after().first_is(is_name_part);
    let is_bare =
        is_enclosed || !(needs_parentheses || would_join || (spans_lines && !is_bracketed));
    let (open, close) = if is_bare { ("", "") } else { ("(", ")") };
    let (before, after) = (outer.start()..inner.span.start(), inner.span.end()..outer.end());
    // Lines that are indented from the `${` would be left too far in, and a heredoc needs its line.
    let is_offset = written.line_breaks() > line_breaks;
    let edits = [
        Edit::replace(outer.with_range(before), open),
        Edit::replace(outer.with_range(after), close),
    ];
    (!(spans_lines && is_offset)).then(|| Fix::safe("remove the quotes and braces", edits))
}
