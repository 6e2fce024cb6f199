//! The conditions under which an expression runs, or a block has instances.
//!
//! They are compared as text, with locals expanded. That proves most reads safe without a run.

use rustc_hash::FxHashSet;

use crate::model::{Decl, Form, Module, Named, Place, Scope};
use crate::source::Sources;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::value::Repetition;

const MAX_DEPTH: usize = 12;

/// Facts that all hold.
pub(super) struct Conditions<'c, 'a> {
    module: &'c Module<'a>,
    sources: &'c Sources,
    facts: FxHashSet<(String, bool)>,
    /// The expressions that they were read from.
    pub exprs: Vec<&'a Expr>,
}

impl<'c, 'a> Conditions<'c, 'a> {
    /// What holds whenever `decl` has an instance.
    pub fn of_decl(module: &'c Module<'a>, sources: &'c Sources, decl: &Decl<'a>) -> Self {
        let mut conditions =
            Self { module, sources, facts: FxHashSet::default(), exprs: Vec::new() };
        if let Some((by, expr)) = decl.repetition() {
            conditions.exprs.push(expr);
            conditions.add_present(expr, by, 0);
        }
        conditions
    }

    /// What holds whenever `expr` is evaluated.
    pub fn of_expr(
        module: &'c Module<'a>,
        sources: &'c Sources,
        scope: &Scope<'_, 'a>,
        expr: &'a Expr,
    ) -> Self {
        let mut conditions = Self::of_decl(module, sources, scope.decl);
        if scope.is_repetition() {
            conditions.facts.clear();
        }
        for for_each in scope
            .blocks
            .iter()
            .filter(|it| it.0 == Place::Dynamic)
            .filter_map(|it| it.1.value("for_each"))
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

    fn expanded(&self, expr: &'a Expr) -> Option<&'a Expr> {
        let Named::Decl(address) = Named::of(expr)? else { return None };
        if let Form::Local(local) = self.module.find(address)?.form {
            Some(&local.value)
        } else {
            None
        }
    }

    fn add_text(&mut self, expr: &Expr, holds: bool) {
        self.facts.insert((self.sources.text(expr.span).split_whitespace().collect(), holds));
    }

    fn add(&mut self, test: &'a Expr, holds: bool, depth: usize) {
        match (&test.kind, self.expanded(test)) {
            _ if depth > MAX_DEPTH => self.add_text(test, holds),
            (_, Some(local)) => self.add(local, holds, depth + 1),
            (ExprKind::Unary(UnaryOp::Not, inner), _) => self.add(inner, !holds, depth + 1),
            (ExprKind::Binary(op, sides), _)
                if *op == if holds { BinaryOp::And } else { BinaryOp::Or } =>
            {
                sides.iter().for_each(|side| self.add(side, holds, depth + 1));
            }
            _ => self.add_text(test, holds),
        }
    }

    /// Adds that `expr`, a count or a collection, is not zero or empty.
    fn add_present(&mut self, expr: &'a Expr, by: Repetition, depth: usize) {
        let is_none =
            |arm: &Expr| matches!(&*self.sources.text(arm.span), "0" | "[]" | "{}" | "toset([])");
        match (&expr.kind, self.expanded(expr)) {
            _ if depth > MAX_DEPTH => self.add_text(expr, true),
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
            _ => self.add_text(expr, true),
        }
    }
}
