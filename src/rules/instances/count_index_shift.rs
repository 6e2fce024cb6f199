use crate::language::Place;
use crate::model::{BlockScope, Named};
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};

rule!("count-index-shift", Hygiene, Notice, [Block(check)]);

const CONSEQUENCE: &str = "so removing an element changes every instance after it";

fn check<'a>(cx: &Ctx<'_, 'a>, scope: BlockScope<'_, 'a>) {
    if !matches!(scope.place(), Place::Resource | Place::ModuleCall) || scope.block.kind() == "data"
    {
        return;
    }
    if let Some(count) = scope.block.value("count") {
        let lists: Vec<_> = count
            .descendants()
            .into_iter()
            .filter(|it| is_result_of(it, count))
            .filter_map(|it| it.args_of("length")?.first())
            .collect();
        let mut reads = scope.block.body.attributes.iter().flat_map(|it| it.value.descendants());
        let is_counted = |list: &&Expr| lists.iter().any(|counted| counted.is_like(list));
        if let Some((read, list)) =
            reads.find_map(|it| Some((it, read_at_index(it).filter(is_counted)?)))
        {
            cx.report(
                count.span,
                format!("instances are tied to positions in `{}`, {CONSEQUENCE}", cx.code(list)),
            )
            .label(read.span, "read by position")
            .help(format!(
                "use `for_each` with keys from the elements, as in `toset({})`, \
 and add `moved` blocks",
                cx.snippet(list)
            ));
        }
    }
    if let Some((for_each, ExprKind::For(it))) =
        scope.block.value("for_each").map(|it| (it, &it.kind))
    {
        let key = it
            .key
            .as_ref()
            .map(|key| key.args_of("tostring").and_then(<[_]>::first).unwrap_or(key))
            .and_then(Expr::as_name);
        let is_position = it.head.key.as_ref().is_some_and(|index| key == Some(&index.name));
        if is_position
            && cx.value(&it.head.collection).ty().is_sequence()
            && it.head.collection.args_of("range").is_none()
        {
            cx.report(
                for_each.span,
                format!(
                    "the keys are positions in `{}`, {CONSEQUENCE}",
                    cx.code(&it.head.collection)
                ),
            )
            .help("take the key from the element itself, and add `moved` blocks");
        }
    }
}

/// Whether `expr` is `whole`, or one of its arms.
fn is_result_of(expr: &Expr, whole: &Expr) -> bool {
    expr.is(whole)
        || matches!(&whole.kind, ExprKind::Conditional(parts) if parts[1..].iter().any(|arm| is_result_of(expr, arm)))
}

/// The list in `list[count.index]` or `element(list, count.index)`.
fn read_at_index(read: &Expr) -> Option<&Expr> {
    let (list, index) = match (&read.kind, read.args_of("element")) {
        (ExprKind::Index(list, index), _) => (&**list, &**index),
        (_, Some([list, index])) => (list, index),
        _ => return None,
    };
    matches!(Named::of(index), Some(Named::Builtin("count", "index"))).then_some(list)
}
