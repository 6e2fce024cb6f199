use crate::diag::{Edit, Fix, Safety};
use crate::model::Scope;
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
    key: &Expr,
) -> Option<Fix> {
    let part = |range| call.span.with_range(range);
    let (open, close) = if is_tight(map) { ("", "[") } else { ("(", ")[") };
    let edits = [
        Edit::replace(part(call.span.start()..map.span.start()), open),
        Edit::replace(part(map.span.end()..key.span.start()), close),
        Edit::replace(part(key.span.end()..call.span.end()), "]"),
    ];
    // `lookup` is unknown while any member is, and refuses a list, so an index can change the plan.
    let value = cx.value(map);
    let is_input = map.root().as_name() == Some("var") && cx.project.has_backend(cx.id);
    let is_same = (value.is_known() || is_input) && (value.ty().is_keyed() || !scope.is_caught());
    let safety = if is_same { Safety::Safe } else { Safety::Unsafe };
    let is_one_line = !cx.file(call.span).text[call.span.range()].contains('\n');
    is_one_line.then(|| Fix::new(safety, "use an index", edits))
}
