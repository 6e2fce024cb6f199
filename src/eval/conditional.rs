//! `condition ? a : b`. Both arms lend their type to the result, even one that is not taken.

use super::budget::cost;
use super::stage::Stage;
use super::trial::Trial;
use super::{Evaluator, FaultKind, Guard, Operand, Reach, Usage};
use crate::syntax::Expr;
use crate::value::{Constraint, Marks, Truth, Type, Unified, Value, unify};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn conditional(
        &mut self,
        expr: &'a Expr,
        [test, then, otherwise]: &'a [Expr; 3],
    ) -> Value {
        let condition = self.primitive(expr, test, &Constraint::Bool, Usage::Condition);
        let arms = [then, otherwise].map(|arm| self.trial(|this| this.eval(arm)));
        let taken = condition.as_bool().map(|flag| usize::from(!flag));
        let common = common_type(&arms[0].value, &arms[1].value);
        if condition.is_failed() {
            return Value::failed(match common {
                Unified::Exact(ty) if ty.is_primitive() => ty,
                _ => Type::Top,
            });
        }
        let is_sound = |arm: &Trial| arm.fails == Truth::No;
        // A result takes the marks of both arms, unless one fails.
        let lent = |arm: &Trial| {
            if arm.value.is_failed() { arm.value.marks().possible() } else { arm.value.marks() }
        };
        let marks = condition.marks() | ((lent(&arms[0]) | lent(&arms[1])) - Marks::VOLATILE);
        let mut results = Vec::new();
        let mut mismatch = None;
        for at in (0..2)
            .filter(|&at| taken.is_none_or(|taken| taken == at) && !arms[at].value.is_failed())
        {
            let (value, other) = (&arms[at].value, &arms[1 - at]);
            match value.convert_to_common(&common, expr.span) {
                // An arm that fails lends no type.
                Ok(converted)
                    if taken.is_some()
                        && other.fails == Truth::Maybe
                        && converted.ty() != value.ty() =>
                {
                    results.push(converted.join(value));
                }
                Ok(converted) => results.push(converted),
                Err(error) if common == Unified::Never || (taken.is_some() && error.certain) => {
                    let is_certain = (taken.is_some() && other.fails != Truth::Maybe)
                        || arms.iter().all(is_sound)
                        || self.stage(then).max(self.stage(otherwise)) < Stage::Planned;
                    mismatch = Some(if is_certain { Reach::Always } else { Reach::Maybe });
                }
                Err(_) => results.push(self.give_up(Type::Top)),
            }
        }
        let operands = mismatch.map(|_| {
            vec![Operand::new(then, &arms[0].value), Operand::new(otherwise, &arms[1].value)]
        });
        // Should both arms fail, so does the whole, whichever is taken.
        let reach = if taken.is_some() || arms.iter().all(|arm| arm.fails == Truth::Yes) {
            Reach::Always
        } else {
            Reach::Maybe
        };
        for (at, arm) in arms.into_iter().enumerate() {
            if taken.is_none_or(|taken| taken == at) {
                self.commit(arm, reach, Some(Guard::Condition(test)));
            }
        }
        if let Some((reach, operands)) = mismatch.zip(operands) {
            return self.fail_with(reach, expr, FaultKind::Arms, operands).marked(marks.possible());
        }
        let members: usize = results.iter().map(Value::size).sum();
        if results.len() > 1 && !self.spend(members.saturating_mul(cost::JOINED_MEMBER)) {
            let inside = results.iter().map(|it| it.deep_marks().possible()).collect();
            return self.give_up(Type::Top).marked(marks).marked(inside);
        }
        let result = Value::join_all(results).unwrap_or_else(|| Value::failed(Type::Top));
        result.awaiting(condition.awaits_apply()).marked(marks)
    }
}

fn common_type(a: &Value, b: &Value) -> Unified {
    let is_untyped = |it: &Value| *it.ty() == Type::Dynamic;
    let of = |ty: &Type| {
        if ty.is_exact() { Unified::Exact(ty.clone()) } else { Unified::Roughly(ty.clone()) }
    };
    match (a, b) {
        // What Terraform makes of a collection with a failed member is not modelled.
        _ if [a, b].iter().any(|it| it.is_failed() && it.ty().is_collection()) => {
            Unified::Roughly(Type::Top)
        }
        (null, other) | (other, null) if null.is_null() && is_untyped(null) => of(other.ty()),
        _ if is_untyped(a) || is_untyped(b) => Unified::Exact(Type::Dynamic),
        // An empty tuple or object adds nothing to a collection of one element type.
        (empty, other) | (other, empty)
            if empty.ty().members().is_empty()
                && empty.is_known()
                && other.ty().element().is_some()
                && empty.ty().kind() == other.ty().kind() =>
        {
            of(other.ty())
        }
        _ => unify(&[a.ty(), b.ty()]),
    }
}
