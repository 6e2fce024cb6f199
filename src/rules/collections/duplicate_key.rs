use rustc_hash::FxHashMap;

use crate::diag::{Doubt, Fix};
use crate::eval::{Fault, FaultKind};
use crate::language::DeclKind;
use crate::model::Scope;
use crate::rules::{Ctx, Reporter};
use crate::syntax::{Document, Expr, ExprKind, Item};

rule!(
    "duplicate-key",
    Correctness,
    Error,
    [Fault(check_for), Expr(check_object), Module(check_defaults), Document(check_variable_file)],
    tflint = "terraform_map_duplicate_keys"
);

fn check_for(cx: &Reporter, fault: &Fault) {
    let (FaultKind::DuplicateKey, [key], ExprKind::For(it)) =
        (&fault.kind, &*fault.operands, &fault.expr.kind)
    else {
        return;
    };
    let shown = if cx.is_secret(&key.value) {
        "a key".to_owned()
    } else {
        format!("the key {}", key.value.brief())
    };
    cx.report(fault.expr.span, format!("this `for` produces {shown} more than once"))
        .label(key.expr.span, "the same for two elements")
        .help(format!(
            "make the key unique, or group the values: `{} => {}...`",
            cx.snippet(key.expr),
            cx.snippet(&it.value)
        ));
}

fn check_object<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    // In JSON, a key may repeat to give several blocks.
    if expr.as_object().is_some() && !(cx.is_json(expr.span) && scope.may_be_block()) {
        check_literal(cx, expr, |key| cx.value(key).as_name().cloned());
    }
}

fn check_defaults(cx: &Ctx) {
    let written = cx.module.all(DeclKind::Variable).filter_map(|it| it.value("default"));
    written.flat_map(Expr::descendants).for_each(|expr| check_literal(cx, expr, |_| None));
}

fn check_variable_file(cx: &Reporter, document: &Document) {
    if cx.is_variable_file(document) {
        let written =
            document.body.attributes.iter().flat_map(|attribute| attribute.value.descendants());
        written.for_each(|expr| check_literal(cx, expr, |_| None));
    }
}

fn check_literal<'a>(
    cx: &Reporter,
    expr: &'a Expr,
    computed: impl Fn(&'a Expr) -> Option<crate::source::Name>,
) {
    let Some(items) = expr.as_object().filter(|it| it.len() > 1) else { return };
    let mut seen = FxHashMap::default();
    for item in items {
        let Some(name) = item
            .key
            .as_text()
            .map(Into::into)
            .or_else(|| computed(&item.key))
            .filter(|it| it != "//")
        else {
            continue;
        };
        if let Some(earlier) = seen.insert(name, item) {
            report_repeat(cx, earlier, item);
        }
    }
}

fn report_repeat(cx: &Reporter, earlier: &Item, later: &Item) {
    let (span, key) = (later.key.span, cx.key(&later.key));
    if cx.is_json(span) {
        cx.report(span, format!("the key \"{key}\" is repeated, which JSON files must not do"))
            .label(earlier.key.span, "first here");
        return;
    }
    let is_harmless = earlier.value.is_like(&later.value);
    let is_plain = earlier.key.as_text().is_some() && later.key.as_text().is_some();
    // The later one has to stay, as it also wins over any computed key between the two.
    let removal = || [cx.removal(cx.item(cx.with_parentheses(&earlier.key)))];

    cx.report(span, format!("the key `{key}` is repeated, and only its last value is kept"))
        .doubt([if is_harmless { Doubt::Harmless } else { Doubt::Accepted }])
        .label(earlier.key.span, "this one is dropped")
        .help("remove one, rename one, or put the values in one list")
        .fix((is_harmless && is_plain).then(|| Fix::safe("remove the dropped entry", removal())));
}
