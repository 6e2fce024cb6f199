//! The conditions under which an expression runs, or a block has instances.
//!
//! They are compared as trees, with locals expanded. That proves most reads safe without a run.

use rustc_hash::FxHashSet;

use crate::model::{Decl, Module, Scope};
use crate::syntax::{BinaryOp, Expr, ExprForm, ExprKind, UnaryOp};
use crate::value::Repetition;

const MAX_DEPTH: usize = 12;

/// Facts that all hold.
pub(super) struct Conditions<'c, 'a> {
    module: &'c Module<'a>,

    facts: FxHashSet<(ExprForm<'a>, bool)>,
    /// The expressions that they were read from.
    pub exprs: Vec<&'a Expr>,
}

impl<'c, 'a> Conditions<'c, 'a> {
    /// What holds whenever `decl` has an instance.
    pub fn of_decl(module: &'c Module<'a>, decl: &Decl<'a>) -> Self {
        let mut conditions = Self { module, facts: FxHashSet::default(), exprs: Vec::new() };
        if let Some((by, expr)) = decl.repetition() {
            conditions.exprs.push(expr);
            conditions.add_present(expr, by, 0);
        } else if let Some(enabled) = decl.enabled() {
            conditions.exprs.push(enabled);
            conditions.add(enabled, true, 0);
        }
        conditions
    }

    /// What holds whenever `expr` is evaluated.
    pub fn of_expr(module: &'c Module<'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) -> Self {
        let mut conditions = Self::of_decl(module, scope.decl);
        if scope.is_repetition() {
            conditions.facts.clear();
        }
        for for_each in scope
            .dynamics()
            .filter_map(|dynamic| dynamic.value("for_each"))
            .filter(|it| !it.span.contains(expr.span))
        {
            conditions.exprs.push(for_each);
            conditions.add_present(for_each, Repetition::ForEach, 0);
        }
        for outer in &scope.ancestors {
            let guard = match &outer.kind {
                ExprKind::Conditional(parts) => {
                    Some((&parts[0], parts[1].span.contains(expr.span)))
                }
                ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), sides) => {
                    Some((&sides[0], *op == BinaryOp::And))
                }
                ExprKind::For(it) => it.filter.as_ref().map(|filter| (filter, true)),
                _ => None,
            };
            if let Some((test, holds)) = guard.filter(|it| !it.0.span.contains(expr.span)) {
                conditions.exprs.push(test);
                conditions.add(test, holds, 0);
            }
        }
        conditions
    }

    pub fn implies(&self, other: &Self) -> bool {
        other.facts.is_subset(&self.facts)
    }

    fn add_whole(&mut self, expr: &'a Expr, holds: bool) {
        self.facts.insert((expr.form(), holds));
    }

    fn add(&mut self, test: &'a Expr, holds: bool, depth: usize) {
        match (&test.kind, self.module.local_behind(test)) {
            _ if depth > MAX_DEPTH => self.add_whole(test, holds),
            (_, Some(local)) => self.add(local, holds, depth + 1),
            (ExprKind::Unary(UnaryOp::Not, inner), _) => self.add(inner, !holds, depth + 1),
            (ExprKind::Binary(op, sides), _)
                if *op == if holds { BinaryOp::And } else { BinaryOp::Or } =>
            {
                sides.iter().for_each(|side| self.add(side, holds, depth + 1));
            }
            _ => self.add_whole(test, holds),
        }
    }

    /// Adds that `expr`, a count or a collection, is not zero or empty.
    fn add_present(&mut self, expr: &'a Expr, by: Repetition, depth: usize) {
        let is_none = |arm: &Expr| {
            let inside = arm.args_of("toset").and_then(<[_]>::first).unwrap_or(arm);
            arm.is_zero() || inside.is_empty_collection()
        };
        match (&expr.kind, self.module.local_behind(expr)) {
            _ if depth > MAX_DEPTH => self.add_whole(expr, true),
            (_, Some(local)) => self.add_present(local, by, depth + 1),
            (ExprKind::Conditional(parts), _) if is_none(&parts[1]) || is_none(&parts[2]) => {
                let holds = is_none(&parts[2]);
                self.add(&parts[0], holds, depth + 1);
                self.add_present(&parts[if holds { 1 } else { 2 }], by, depth + 1);
            }
            (ExprKind::For(it), _) if by == Repetition::ForEach => {
                it.filter.iter().for_each(|filter| self.add(filter, true, depth + 1));
                self.add_present(&it.head.collection, by, depth + 1);
            }
            _ if expr.is_literal() => {}
            _ => self.add_whole(expr, true),
        }
    }
}
