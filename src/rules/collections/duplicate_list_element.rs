use rustc_hash::FxHashMap;

use crate::diag::Fix;
use crate::language::DeclKind;
use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};

rule!("duplicate-list-element", Simplify, Notice, [Expr(check), Module(check_defaults)]);

/// In a shorter list, a repeat is more likely one value for each of a few places.
const MIN_DISTINCT: usize = 3;

fn check(cx: &Ctx, scope: &Scope, expr: &Expr) {
    // The arguments of a function or a command may well repeat.
    let is_sequence = scope.ancestors.last().is_some_and(|it| {
        it.as_call().is_some_and(|it| !matches!(it.name(), "toset" | "contains" | "concat"))
    });
    if !is_sequence && !matches!(scope.attribute.name(), "command" | "args" | "inline" | "metrics")
    {
        check_list(cx, expr);
    }
}

fn check_defaults(cx: &Ctx) {
    let defaults = cx
        .module
        .all(DeclKind::Variable)
        .filter(|it| !it.is_secret())
        .filter_map(|it| it.value("default"));
    defaults.flat_map(Expr::descendants).for_each(|expr| check_list(cx, expr));
}

fn check_list(cx: &Ctx, expr: &Expr) {
    let ExprKind::Tuple(items) = &expr.kind else { return };
    let is_name = |text: &str| {
        text.len() > 2 && !text.starts_with('-') && !text.contains(char::is_whitespace)
    };
    if items.len() <= MIN_DISTINCT || !items.iter().all(|it| it.as_text().is_some_and(is_name)) {
        return;
    }
    let mut seen = FxHashMap::default();
    let repeats: Vec<_> =
        items.iter().filter_map(|item| Some((item, seen.insert(item.as_text(), item)?))).collect();
    if let [(again, first)] = repeats[..] {
        cx.report(again.span, format!("{} is in this list twice", cx.code(again)))
            .label(first.span, "first here")
            .help("remove it, or replace it with the value that was meant")
            .fix(Fix::risky("remove the repeat", [cx.removal(cx.with_parentheses(again))]));
    }
}
