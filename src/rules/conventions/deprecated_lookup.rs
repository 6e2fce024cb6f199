use crate::diag::{Edit, Fix, Safety};
use crate::model::{Named, Scope};
use crate::rules::Ctx;
use crate::rules::edit::is_tight;
use crate::syntax::Expr;

rule!("deprecated-lookup", Hygiene, Warning, [Expr(check)], tflint = "terraform_deprecated_lookup");

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let Some([map, key]) = expr.args_of("lookup") else { return };
    if expr.as_call().is_some_and(|it| it.expands) {
        return;
    }
    cx.report(expr.span, "`lookup` without a default is deprecated")
        .help(format!("write `{}[{}]`, or add a default", cx.snippet(map), cx.snippet(key)))
        .fix(index(cx, scope, expr, map, key));
}

fn index<'a>(
    cx: &Ctx<'_, 'a>,
    scope: &Scope,
    call: &Expr,
    map: &'a Expr,
    key: &'a Expr,
) -> Option<Fix> {
    let part = |range| call.span.with_range(range);
    // As an object's key, a bare reference would be refused as ambiguous.
    let items = scope.parent_of(call).and_then(Expr::as_object).unwrap_or_default();
    let (open, middle, close) = match is_tight(map) {
        true if items.iter().any(|it| it.key.is(call)) => ("(", "[", "])"),
        true => ("", "[", "]"),
        false => ("(", ")[", "]"),
    };
    let edits = [
        Edit::replace(part(call.span.start()..map.span.start()), open),
        Edit::replace(part(map.span.end()..key.span.start()), middle),
        Edit::replace(part(key.span.end()..call.span.end()), close),
    ];
    // `lookup` is unknown while any member is, refuses a list, and is sensitive if its key is.
    let is_settled = |expr: &'a Expr| {
        cx.value(expr).is_known()
            || (expr.root().as_name() == Some("var") && cx.project.has_backend(cx.id))
    };
    let is_instance_key = matches!(
        Named::of(key),
        Some(Named::Builtin("each", "key") | Named::Builtin("terraform", _))
    );
    let is_same = is_settled(map)
        && (cx.value(map).ty().is_keyed() || !scope.is_caught())
        && (is_instance_key || is_settled(key))
        && !cx.value(key).is_hidden();
    let safety = if is_same { Safety::Safe } else { Safety::Unsafe };
    let is_one_line = cx.written(call.span).line_breaks() == 0;
    is_one_line.then(|| Fix::new(safety, "use an index", edits))
}
