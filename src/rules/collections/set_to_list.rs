//! Turns a variable's `set(...)` into `list(...)`, where no use of the value needs a set.

use crate::diag::{Edit, Fix};
use crate::language::{DeclKind, Place};
use crate::model::{Completeness, Scope};
use crate::rules::Ctx;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};

/// Functions that take a list wherever they take a set, and give the same kind of result.
const INDIFFERENT: [&str; 14] = [
    "zipmap",
    "tolist",
    "toset",
    "length",
    "contains",
    "sort",
    "join",
    "distinct",
    "compact",
    "formatlist",
    "flatten",
    "setunion",
    "setintersection",
    "setsubtract",
];

/// `sets` are the places at which the values become sets.
pub(super) fn fix<'a>(cx: &Ctx<'_, 'a>, sets: &[Span]) -> Option<Fix> {
    let edit = |set: &Span| {
        let mut types = cx.module.all(DeclKind::Variable).filter_map(|it| it.value("type"));
        let is_declared =
            cx.copy(*set)?.starts_with("set(") && types.any(|it| it.span.contains(*set));
        is_declared.then(|| Edit::replace(set.with_range(set.start()..set.start() + 3), "list"))
    };
    let edits: Vec<_> = sets.iter().map(edit).collect::<Option<_>>()?;
    let allows_list = |scope: &Scope<'_, 'a>, expr| {
        let value = cx.value(expr);
        match value.order().set().filter(|it| sets.contains(&it.at)) {
            None => true,
            Some(_) if value.ty().is_set() => takes_list(cx, scope, expr),
            Some(_) => !is_read_by_position(scope, expr),
        }
    };
    (cx.completeness() == Completeness::Whole && cx.all_expressions(allows_list))
        .then(|| Fix::risky("declare a list instead of the set", edits))
}

/// What is picked by position would be another element afterwards.
fn is_read_by_position(scope: &Scope, list: &Expr) -> bool {
    scope.parent_of(list).is_some_and(|parent| match &parent.kind {
        ExprKind::Index(base, _) => base.is(list),
        ExprKind::Call(call) => matches!(call.name(), "element" | "slice" | "index" | "chunklist"),
        _ => false,
    })
}

fn takes_list(cx: &Ctx, scope: &Scope, set: &Expr) -> bool {
    match scope.parent_of(set).map(|it| &it.kind) {
        Some(ExprKind::Call(call)) => INDIFFERENT.contains(&call.name()),
        // Over a set, the key is the element itself.
        Some(ExprKind::For(it)) => it.head.collection.is(set) && it.head.key.is_none(),
        Some(ExprKind::Splat { .. }) => true,
        Some(_) => false,
        None if scope.attribute.name() == "for_each" => false,
        None => match scope.place() {
            Some(Place::Output) => cx.project.callers(cx.id).is_empty(),
            Some(Place::ModuleCall) => is_converted(cx, scope),
            // A local's readers are looked at in turn, and a provider converts what it gets.
            _ => true,
        },
    }
}

fn is_converted(cx: &Ctx, scope: &Scope) -> bool {
    let callee = cx.project.exact_callee(cx.site(scope.decl));
    let variable = callee.and_then(|it| cx.project.variable(it, scope.attribute.name()));
    variable.and_then(|it| it.value("type")).is_some_and(|it| it.as_call().is_some())
}
