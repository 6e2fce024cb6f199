//! Turns a variable's `set(...)` into `list(...)`, where no use of the value needs a set.

use crate::diag::{Edit, Fix};
use crate::model::{DeclKind, Place, Scope, Visitor};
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

struct Uses<'u, 'c, 'a> {
    cx: &'u Ctx<'c, 'a>,
    sets: &'u [Span],
    allow_lists: bool,
}

/// `sets` are the places at which the values become sets.
pub(super) fn fix(cx: &Ctx, sets: &[Span]) -> Option<Fix> {
    let edit = |set: &Span| {
        let mut types = cx.module.all(DeclKind::Variable).filter_map(|it| it.value("type"));
        let is_declared =
            cx.copy(*set)?.starts_with("set(") && types.any(|it| it.span.contains(*set));
        is_declared.then(|| Edit::replace(set.with_range(set.start()..set.start() + 3), "list"))
    };
    let edits: Vec<_> = sets.iter().map(edit).collect::<Option<_>>()?;
    let mut uses = Uses { cx, sets, allow_lists: cx.module.is_fully_read() };
    cx.module.decls.iter().for_each(|decl| cx.module.walk(decl, &mut uses));
    uses.allow_lists.then(|| Fix::risky("declare a list instead of the set", edits))
}

impl<'a> Visitor<'a> for Uses<'_, '_, 'a> {
    fn expression(&mut self, scope: &Scope<'_, 'a>, expr: &'a Expr) {
        let value = self.cx.value(expr);
        if value.ty().is_set() && value.order().set().is_some_and(|it| self.sets.contains(&it.at)) {
            self.allow_lists &= self.takes_list(scope, expr);
        }
    }
}

impl Uses<'_, '_, '_> {
    fn takes_list(&self, scope: &Scope, set: &Expr) -> bool {
        match scope.parent_of(set).map(|it| &it.kind) {
            Some(ExprKind::Call(call)) => INDIFFERENT.contains(&call.name()),
            // Over a set, the key is the element itself.
            Some(ExprKind::For(it)) => it.head.collection.is(set) && it.head.key.is_none(),
            Some(ExprKind::Splat { .. }) => true,
            Some(_) => false,
            None if scope.attribute.name() == "for_each" => false,
            None => match scope.place() {
                Some(Place::Output) => self.cx.project.callers(self.cx.id).is_empty(),
                Some(Place::ModuleCall) => self.is_converted(scope),
                // A local's readers are looked at in turn, and a provider converts what it gets.
                _ => true,
            },
        }
    }

    fn is_converted(&self, scope: &Scope) -> bool {
        let project = self.cx.project;
        let callee = project.exact_callee(self.cx.site(scope.decl));
        let variable = callee.and_then(|it| project.variable(it, scope.attribute.name()));
        variable.and_then(|it| it.value("type")).is_some_and(|it| it.as_call().is_some())
    }
}
