//! The expressions that may fail with some switch in another position.

use super::conditions::Conditions;
use super::switches::{Switchboard, comparisons};
use crate::language::{DeclKind, Role};
use crate::model::{DeclId, Scope, Visitor};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::Value;

pub(super) struct Suspect<'a> {
    pub decl: DeclId,
    pub expr: &'a Expr,
    /// The expressions that decide whether it fails, each with its declaration.
    pub deciding: Vec<(DeclId, &'a Expr)>,
    /// Whether it is meant to cope with inputs that are left empty.
    pub takes_empty: bool,
}

struct Suspicions<'b, 's, 'a> {
    board: &'b mut Switchboard<'s, 'a>,
    suspects: Vec<Suspect<'a>>,
    optional: Vec<DeclId>,
}

/// Also gives the variables that the module tests for null, which shows that they may stay unset. The
/// board learns the names that the code compares with.
pub(super) fn suspects<'a>(board: &mut Switchboard<'_, 'a>) -> (Vec<Suspect<'a>>, Vec<DeclId>) {
    let module = board.module;
    let mut found = Suspicions { board, suspects: Vec::new(), optional: Vec::new() };
    module.decls.iter().for_each(|decl| module.walk(decl, &mut found));
    (found.suspects, found.optional)
}

impl<'a> Visitor<'a> for Suspicions<'_, '_, 'a> {
    fn expression(&mut self, scope: &Scope<'_, 'a>, expr: &'a Expr) {
        let module = self.board.module;
        let declared = |expr| module.named_by(expr);
        let (target, takes_empty) = match &expr.kind {
            _ if scope.role != Role::Value => return,
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
                let tested = declared(&sides[0]).filter(|it| {
                    matches!(sides[1].kind, ExprKind::Null)
                        && scope.decl.kind() != DeclKind::Variable
                        && !self.optional.contains(&it.id)
                });
                self.optional.extend(
                    tested
                        .filter(|it| self.board.default_of(it).is_some_and(Value::is_null))
                        .map(|it| it.id),
                );
                return self.board.names.extend(comparisons(module, expr));
            }
            ExprKind::Index(base, _) => (
                declared(
                    base.base()
                        .filter(|_| matches!(base.kind, ExprKind::Splat { .. }))
                        .unwrap_or(base),
                ),
                false,
            ),
            ExprKind::Attr(base, _) => (declared(base).filter(|it| it.enabled().is_some()), false),
            ExprKind::Call(call) => match (call.name(), &*call.args) {
                ("contains", _) => return self.board.names.extend(comparisons(module, expr)),
                ("element", [Expr { kind: ExprKind::Splat { source, .. }, .. }, _]) => {
                    (declared(source), false)
                }
                ("coalesce", [_, .., last])
                    if last.as_text() == Some("") || matches!(last.kind, ExprKind::Null) =>
                {
                    (None, true)
                }
                ("concat" | "setunion", [_]) if call.expands => (None, true),
                _ => return,
            },
            _ => return,
        };
        let target = target.filter(|it| {
            it.enabled().is_some()
                || (it.repetition().is_some()
                    && self.board.analysis.value_of(it.id).length().min == 0)
        });
        if (target.is_none() && !takes_empty) || scope.is_caught() {
            return;
        }
        let reader = Conditions::of_expr(module, scope, expr);
        if target.is_some_and(|it| reader.implies(&Conditions::of_decl(module, it))) {
            return;
        }
        let cause =
            target.and_then(|it| Some((it.id, it.switch()?))).unwrap_or((scope.decl.id, expr));
        let deciding = std::iter::once(cause)
            .chain(reader.exprs.into_iter().map(|it| (scope.decl.id, it)))
            .collect();
        self.suspects.push(Suspect { decl: scope.decl.id, expr, deciding, takes_empty });
    }
}
