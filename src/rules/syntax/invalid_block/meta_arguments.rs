//! What Terraform reads by its form, without evaluating it.

use crate::diag::{Fix, Remedy};
use crate::language::Place;
use crate::model::BlockScope;
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};

pub(super) fn check(cx: &Ctx, scope: BlockScope) {
    let BlockScope { block, block_type, .. } = scope;
    if let Some(list) = block_type.argument("depends_on").and(block.value("depends_on")) {
        check_list(cx, list);
    }
    for argument in block_type.arguments.iter().filter(|argument| !argument.words.is_empty()) {
        let Some(value) = block.value(argument.name) else { continue };
        let word = value.as_keyword();
        if word.is_none_or(|word| !argument.words.contains(&word)) {
            cx.report(
                value.span,
                format!("`{}` must be `{}`", argument.name, argument.words.join("` or `")),
            )
            .remedy(
                word.and_then(|word| {
                    cx.respelling(value.span, word, argument.words.iter().copied())
                }),
            );
        }
    }
    for single in
        block_type.blocks.iter().filter(|inner| inner.is_single && scope.place() == Place::Resource)
    {
        let mut written = block.nested(single.name);
        if let Some((first, second)) = written.next().zip(written.next()) {
            cx.report(
                second.header(),
                format!("a resource can have only one `{}` block", single.name),
            )
            .label(first.header(), "the first one")
            .help("move its arguments into the first");
        }
    }
}

fn check_list(cx: &Ctx, list: &Expr) {
    if matches!(list.kind, ExprKind::Tuple(_)) {
        return;
    }
    let remedy = list.root().as_name().map(|_| {
        let fix = cx.wrap(list.span, "[", "]").map(|edits| Fix::risky("put it in brackets", edits));
        Remedy::new(format!("write `[{}]`", cx.snippet(list)), fix)
    });
    cx.report(list.span, "`depends_on` must be a list that is written out").remedy(remedy);
}
