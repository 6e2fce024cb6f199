use rustc_hash::FxHashSet;

use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::Expr;

rule!("stray-space-in-key", Suspicious, Warning, [Written(check)]);

fn check(cx: &Ctx, scope: &Scope, expr: &Expr) {
    let keys = expr.as_object().into_iter().flatten().map(|item| &item.key);
    let spaced: Vec<_> = keys
        .filter_map(|key| Some((key, key.as_text().filter(|text| text.trim() != *text)?.trim())))
        .collect();
    if spaced.is_empty() {
        return;
    }
    // The twin may stand in the same object, or in another beside it.
    let around = scope.ancestors.iter().rev().take(2).next_back().unwrap_or(&expr).descendants();
    let others: FxHashSet<_> = around
        .into_iter()
        .filter_map(Expr::as_object)
        .flatten()
        .filter_map(|item| item.key.as_text())
        .collect();
    for (key, _) in spaced.into_iter().filter(|(_, trimmed)| others.contains(trimmed)) {
        let trimmed = cx.key(key).reworded(|text| text.trim().to_owned());
        cx.report(
            key.span,
            format!("the key {} has a stray space, so it is not `{trimmed}`", cx.code(key)),
        )
        .help("remove the space");
    }
}
