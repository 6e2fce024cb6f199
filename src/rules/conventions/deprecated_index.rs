use crate::diag::{Edit, Fix};
use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};

rule!(
    "deprecated-index",
    Hygiene,
    Warning,
    [Written(check)],
    tflint = "terraform_deprecated_index"
);

fn check(cx: &Ctx, scope: &Scope, expr: &Expr) {
    match &expr.kind {
        ExprKind::Index(base, key) => check_index(cx, base, key),
        ExprKind::Splat { each, .. } if is_legacy_item(cx, each.root()) => {
            check_splat(cx, scope, expr, each.root());
        }
        _ => {}
    }
}

fn is_legacy_item(cx: &Ctx, item: &Expr) -> bool {
    matches!(item.kind, ExprKind::SplatItem) && cx.written(item.span).ends_with(".*")
}

fn check_index(cx: &Ctx, base: &Expr, key: &Expr) {
    let Some(digits) = cx.copy(key.span).and_then(|it| it.strip_prefix('.')).map(str::trim) else {
        return;
    };
    // After `.*`, a bracket would index the whole result instead of each element.
    let fix = Fix::safe("use brackets", [Edit::replace(key.span, format!("[{digits}]"))]);
    cx.report(key.span, format!("`.{digits}` is the old way to write an index"))
        .help(format!("write `[{digits}]`"))
        .fix((!is_legacy_item(cx, base.root())).then_some(fix));
}

fn check_splat(cx: &Ctx, scope: &Scope, splat: &Expr, item: &Expr) {
    let marker = item.span.with_range(item.span.end() - 2..item.span.end());
    // `[*]` would take the steps that follow into each element.
    let is_followed = scope.step_after(splat).is_some() && cx.with_parentheses(splat) == splat.span;
    let is_inside_splat = matches!(splat.root().kind, ExprKind::SplatItem);
    let parentheses = is_followed.then(|| cx.wrap(splat.span, "(", ")")).flatten();
    let edits = parentheses.into_iter().flatten().chain([Edit::replace(marker, "[*]")]);
    cx.report(marker, "`.*` is the old way to write a splat")
        .help(if is_followed {
            "write `[*]`, in parentheses before the index that follows"
        } else {
            "write `[*]`"
        })
        .fix((!(is_followed && is_inside_splat)).then(|| Fix::safe("use `[*]`", edits)));
}
