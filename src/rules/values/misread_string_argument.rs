use crate::diag::{Edit, Fix, Remedy};
use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::{Call, Expr};

rule!("misread-string-argument", Suspicious, Warning, [Expr(check)]);

fn check(cx: &Ctx, _: &Scope, expr: &Expr) {
    let Some(call) = expr.as_call() else { return };
    match (call.name(), &*call.args) {
        ("replace", [_, search, replacement]) => check_search(cx, search, replacement),
        ("trim", [_, cut]) if cut.as_text().is_some_and(is_word) => report_trim(cx, call, cut),
        _ => {}
    }
}

fn check_search(cx: &Ctx, search: &Expr, replacement: &Expr) {
    let Some(text) = search.as_text() else { return };
    match text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(inner) => {
            let is_path = inner.chars().all(|it| it.is_alphanumeric() || "-_/".contains(it))
                && replacement
                    .as_text()
                    .is_some_and(|new| new.len() > 1 && new.starts_with('/') && new.ends_with('/'));
            if inner.is_empty() || is_path {
                cx.report(
                    search.span,
                    format!(
                        "{} stands between slashes, so `replace` takes it for a regular expression",
                        cx.code(search)
                    ),
                )
                .label(
                    search.span,
                    if inner.is_empty() {
                        "this matches between all characters"
                    } else {
                        "this does not match the slashes"
                    },
                )
                .help(format!("to match the slashes too, write `\"/{}/\"`", cx.key(search)));
            }
        }
        None if text.starts_with("[^")
            || (text.starts_with('[')
                && ["a-z", "A-Z", "0-9"].iter().any(|range| text.contains(range))) =>
        {
            cx.report(
                search.span,
                format!(
                    "{} has no slashes around it, so `replace` looks for these very characters",
                    cx.code(search)
                ),
            )
            .help(format!("write `\"/{}/\"`", cx.key(search)));
        }
        None => {}
    }
}

/// A set of characters is mostly written in order, or is a few units or signs.
fn is_word(text: &str) -> bool {
    let letters: Vec<_> = text.chars().filter(char::is_ascii_lowercase).collect();
    let has_signs = text.contains(['.', '-', '_', '/', ':']);
    (letters.len() >= 3 && !letters.is_sorted())
        || (letters.len() >= 2 && has_signs && text.len() < 10)
}

fn report_trim(cx: &Ctx, call: &Call, cut: &Expr) {
    let is_suffix = cut.as_text().is_some_and(|text| !text.starts_with(char::is_alphanumeric));
    let meant = if is_suffix { "trimsuffix" } else { "trimprefix" };
    let fix = is_suffix
        .then(|| Fix::risky("call `trimsuffix`", [Edit::replace(call.function.span, meant)]));
    cx.report(
        cut.span,
        format!(
            "`trim` removes each character of {} from both ends, and not that word",
            cx.code(cut)
        ),
    )
    .remedy(Remedy::new(
        format!(
            "call `{meant}` if the word stands at the {}",
            if is_suffix { "end" } else { "start" }
        ),
        fix,
    ));
}
