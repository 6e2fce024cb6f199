use rustc_hash::{FxHashMap, FxHashSet};

use super::{conversions, holds_for, written_parts};
use crate::diag::wording::names;
use crate::diag::{Doubt, Remedy};
use crate::inputs::{Assignment, Channel, Environment};
use crate::model::Decl;
use crate::rules::{Ctx, Reporter};
use crate::syntax::{Expr, Item};
use crate::value::{Constraint, Field, Fields};

rule!(
    "dropped-object-attribute",
    Suspicious,
    Warning,
    [Module(check_module), Assignment(check_assignment)]
);

/// How many attributes of a type are looked through for what was meant.
const MAX_CANDIDATES: usize = 300;

/// The items of each object in `expr` that its type has no attribute for.
fn dropped<'e, 'c>(
    expr: &'e Expr,
    to: &'c Constraint,
) -> Vec<(&'e Item, &'e [Item], &'c Fields<Field>)> {
    let objects = written_parts(expr, to).into_iter().filter_map(|(expr, to)| match to {
        Constraint::Object(fields) => Some((expr.as_object()?, fields)),
        _ => None,
    });
    let is_dropped = |item: &Item, fields: &Fields<Field>| {
        item.key.as_text().is_some_and(|key| fields.get(key).is_none() && key != "//")
    };
    objects
        .flat_map(|(items, fields)| {
            items.iter().filter(move |it| is_dropped(it, fields)).map(move |it| (it, items, fields))
        })
        .collect()
}

fn check_module(cx: &Ctx) {
    for (expr, variable, to) in conversions(cx) {
        report(cx, sole_use(cx, expr).unwrap_or(expr), variable, to, |_| true);
    }
}

/// The expression of a local that only `expr` reads, so that nothing else can need its keys.
fn sole_use<'a>(cx: &Ctx<'_, 'a>, expr: &Expr) -> Option<&'a Expr> {
    let decl = cx.module.named_by(expr)?;
    let is_sole = cx.module.uses_of(decl.id).count() == 1
        && cx.project.modules_with(decl.span.file).len() == 1;
    is_sole.then(|| decl.local())?
}

fn check_assignment<'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&Environment<'a>],
) {
    let Some(expr) = assignment.as_expr() else { return };
    if assignment.channel == (Channel::Terragrunt { is_inherited: true }) {
        return;
    }
    let constraint = |site| cx.program.variable(site).map(|it| &it.constraint);
    let Some((recipient, to)) = holds_for(cx, assignment, environments, |it| constraint(it.site))
    else {
        return;
    };
    // A file that several roots share may hold a key for just one of them.
    let mut sites: Vec<_> = environments
        .iter()
        .filter_map(|environment| Some(holds_for(cx, assignment, &[environment], Some)?.0.site))
        .collect();
    sites.dedup();
    let keys =
        |to| dropped(expr, to).iter().map(|(item, ..)| item.key.id()).collect::<FxHashSet<_>>();
    let dropped_by_each: Vec<_> = sites.into_iter().filter_map(constraint).map(keys).collect();
    let is_dropped_by_all =
        |item: &Item| dropped_by_each.iter().all(|keys| keys.contains(&item.key.id()));
    report(cx, expr, recipient.decl, to, is_dropped_by_all);
}

fn report(
    cx: &Reporter,
    expr: &Expr,
    variable: &Decl,
    to: &Constraint,
    counts: impl Fn(&Item) -> bool,
) {
    let mut unset_in = FxHashMap::default();
    for (item, siblings, fields) in dropped(expr, to).into_iter().filter(|(item, ..)| counts(item))
    {
        let key = &cx.key(&item.key).to_string();
        let unset: &Vec<_> = unset_in.entry(siblings.as_ptr()).or_insert_with(|| {
            let set: FxHashSet<_> =
                siblings.iter().filter_map(|sibling| sibling.key.as_text()).collect();
            fields.names().filter(|name| !set.contains(name)).take(MAX_CANDIDATES).collect()
        });
        let has_key = |field: &Field| matches!(&field.constraint, Constraint::Object(inner) if inner.get(key).is_some());
        let holder = fields.iter().take(MAX_CANDIDATES).find(|(_, field)| has_key(field));
        let respelling = cx.respelling(item.key.span, key, unset.iter().copied());
        let is_leftover = holder.is_none() && respelling.is_none();
        let remedy = match (holder, respelling) {
            (Some((holder, _)), _) => Remedy::advice(format!("move it inside `{holder}`")),
            (_, Some(respelling)) => respelling,
            _ => Remedy::advice(format!(
                "remove it, or add it to the type, which has {}",
                names(fields.names())
            )),
        };
        cx.report(
            item.key.span,
            format!(
                "`{key}` is dropped without a word, as the type of `{}` lacks it",
                variable.address
            ),
        )
        .doubt_if(is_leftover, Doubt::Leftover)
        .label(variable.span, "declared here")
        .remedy(remedy);
    }
}
