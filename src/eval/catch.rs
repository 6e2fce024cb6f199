//! `try` and `can`, which catch the failures written inside them.

use super::trial::Trial;
use super::{Evaluator, FaultKind, Reach};
use crate::syntax::Expr;
use crate::value::{Truth, Type, Value};

impl<'a> Evaluator<'a, '_> {
    /// Evaluates `arm` with its failures caught by `catcher`.
    fn attempt(&mut self, catcher: &'a Expr, arm: &'a Expr, reach: Reach) -> (Value, Truth) {
        let mut trial: Trial = self.trial(|this| this.eval(arm));
        let fails = std::mem::take(&mut trial.fails);
        for fault in &mut trial.faults {
            fault.caught_by.get_or_insert(catcher);
        }
        (self.commit(trial, reach, None), fails)
    }

    pub(super) fn try_arms(&mut self, expr: &'a Expr, arms: &'a [Expr]) -> Value {
        let mut candidates: Vec<Value> = Vec::new();
        let mut is_settled = false;
        for arm in arms {
            let reach = if candidates.is_empty() { Reach::Always } else { Reach::Maybe };
            let (value, fails) = self.attempt(expr, arm, reach);
            if fails != Truth::Yes {
                candidates.push(value);
            }
            is_settled = fails == Truth::No;
            if is_settled {
                break;
            }
        }
        if !is_settled {
            self.doubt();
        }
        // Terraform gives up on the whole if any part of the first result is unknown.
        let cause = candidates.first().and_then(Value::partly_awaits_apply);
        match Value::join_all(candidates) {
            Some(result) => result.awaiting(cause),
            None => self.fail(expr, FaultKind::Exhausted, Vec::new()),
        }
    }

    pub(super) fn can(&mut self, expr: &'a Expr, arm: &'a Expr) -> Value {
        let (value, fails) = self.attempt(expr, arm, Reach::Always);
        let result = match fails {
            Truth::Yes => Value::bool(false),
            _ if value.is_failed() => Value::failed(Type::Bool),
            Truth::No => Value::bool(true).awaiting(value.partly_awaits_apply()),
            Truth::Maybe => Value::some(Type::Bool).awaiting(value.partly_awaits_apply()),
        };
        result.marked(value.deep_marks().possible())
    }
}
