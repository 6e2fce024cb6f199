//! Reads type expressions such as `map(object({ port = optional(number, 80) }))`.

use super::{Evaluator, Operand, Program};
use crate::syntax::{Expr, ExprKind, Item};
use crate::value::{Constraint, Field, Mismatch};

/// A default that does not fit its type.
pub type BadDefault<'a> = (Operand<'a>, Mismatch);

impl<'a> Program<'a> {
    /// The part of `ty` that is no type.
    pub fn flaw_of_type(&self, ty: &'a Expr) -> Option<&'a Expr> {
        Evaluator::new(self).constraint(ty, &mut Vec::new()).err()
    }
}

impl<'a> Evaluator<'a, '_> {
    /// Fails with the part of `expr` that is no type.
    pub(super) fn constraint(
        &mut self,
        expr: &'a Expr,
        bad: &mut Vec<BadDefault<'a>>,
    ) -> Result<Constraint, &'a Expr> {
        let call = expr.as_call().map(|call| (call.name(), &*call.args));
        Ok(match (expr.as_name(), call) {
            (Some("any"), _) => Constraint::Any,
            (Some("string"), _) => Constraint::String,
            (Some("number"), _) => Constraint::Number,
            (Some("bool"), _) => Constraint::Bool,
            (_, Some(("list", [element]))) => Constraint::list(self.constraint(element, bad)?),
            (_, Some(("set", [element]))) => {
                Constraint::set(self.constraint(element, bad)?, expr.span)
            }
            (_, Some(("map", [element]))) => Constraint::map(self.constraint(element, bad)?),
            (_, Some(("tuple", [Expr { kind: ExprKind::Tuple(items), .. }]))) => Constraint::Tuple(
                items.iter().map(|item| self.constraint(item, bad)).collect::<Result<_, _>>()?,
            ),
            (_, Some(("object", [Expr { kind: ExprKind::Object(items), .. }]))) => {
                let mut seen = rustc_hash::FxHashSet::default();
                let fields = items.iter().map(|item| match &item.key.kind {
                    ExprKind::Word(name) if seen.insert(name) => {
                        Ok((name.clone(), self.field(item, bad)?))
                    }
                    _ => Err(&item.key),
                });
                Constraint::Object(fields.collect::<Result<_, _>>()?)
            }
            _ => return Err(expr),
        })
    }

    fn field(&mut self, item: &'a Item, bad: &mut Vec<BadDefault<'a>>) -> Result<Field, &'a Expr> {
        let (ty, default) = match item.value.args_of("optional") {
            None => (&item.value, None),
            Some([ty]) => (ty, None),
            Some([ty, default]) => (ty, Some(default)),
            Some(_) => return Err(&item.value),
        };
        let constraint = self.constraint(ty, bad)?;
        let default = default
            .map(|expr| self.default_value(expr, &constraint, bad))
            .filter(|it| !it.is_null());
        Ok(Field {
            constraint,
            optional: !ty.is(&item.value),
            default,
            span: Some(item.key.span.to(item.value.span)),
        })
    }

    pub(super) fn default_value(
        &mut self,
        expr: &'a Expr,
        to: &Constraint,
        bad: &mut Vec<BadDefault<'a>>,
    ) -> crate::value::Value {
        let value = self.evaluate(expr);
        value.convert(to).unwrap_or_else(|mismatch| {
            bad.push((Operand { expr, value }, mismatch));
            crate::value::Value::failed(crate::value::Type::Top)
        })
    }
}
