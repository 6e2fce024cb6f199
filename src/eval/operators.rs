//! Unary and binary operators.

use super::trial::Trial;
use super::{Evaluator, FaultKind, Guard, Operand, Reach, Usage};
use crate::language::features;
use crate::syntax::{BinaryOp, Expr, UnaryOp};
use crate::value::{Bounds, Constraint, Number, Truth, Type, Value};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn unary(&mut self, expr: &'a Expr, op: UnaryOp, operand: &'a Expr) -> Value {
        let to = if op == UnaryOp::Not { Constraint::Bool } else { Constraint::Number };
        let value = self.primitive(expr, operand, &to, Usage::Unary(op));
        let result = match (value.as_bool(), value.as_number()) {
            (Some(flag), _) => Value::bool(!flag),
            (_, Some(number)) => Value::number(number.negated()),
            _ => Value::some(to.ty(&Type::Top)),
        };
        derived(result, &[&value])
    }

    pub(super) fn binary(
        &mut self,
        expr: &'a Expr,
        op: BinaryOp,
        [left, right]: &'a [Expr; 2],
    ) -> Value {
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            return self.logical(expr, op, [left, right]);
        }
        let (a, b) = (self.eval(left), self.eval(right));
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            let answer = a.equals(&b).known().map(|equal| equal == (op == BinaryOp::Equal));
            return derived(answer.map_or_else(|| Value::some(Type::Bool), Value::bool), &[&a, &b]);
        }
        let operands = [Operand::new(left, &a), Operand::new(right, &b)];
        let a = self.require(expr, &operands[0], &Constraint::Number, Usage::Binary(op));
        let b = if a.is_failed() {
            a.clone()
        } else {
            self.require(expr, &operands[1], &Constraint::Number, Usage::Binary(op))
        };
        let result = match (a.as_number(), b.as_number()) {
            (Some(x), Some(y)) if op == BinaryOp::Divide && x.is_zero() && y.is_zero() => {
                self.fail(expr, FaultKind::Arithmetic, operands.into());
                return Value::failed(Type::Number);
            }
            (Some(x), Some(y)) => calculate(op, x, y),
            _ => a
                .range()
                .zip(b.range())
                .and_then(|(x, y)| compare_ranges(op, x, y))
                .map(Value::bool),
        };
        let result = result.unwrap_or_else(|| {
            let is_comparison = matches!(
                op,
                BinaryOp::Less
                    | BinaryOp::LessOrEqual
                    | BinaryOp::Greater
                    | BinaryOp::GreaterOrEqual
            );
            if is_comparison {
                Value::some(Type::Bool)
            } else {
                self.give_up(Type::Number).not_null()
            }
        });
        derived(result, &[&a, &b])
    }

    /// Either side decides the result if it can, and then hides a failure of the other.
    fn logical(&mut self, expr: &'a Expr, op: BinaryOp, sides: [&'a Expr; 2]) -> Value {
        let decisive = op == BinaryOp::Or;
        let trials = sides.map(|side| self.trial(|this| this.eval(side)));
        let mut values = Vec::new();
        for (side, trial) in sides.iter().zip(&trials) {
            match trial.value.convert(&Constraint::Bool) {
                Ok(value) => values.push(value),
                Err(_) if trial.fails == Truth::Yes => values.push(Value::failed(Type::Bool)),
                Err(_) => {
                    self.fail(
                        expr,
                        FaultKind::Operand(Usage::Binary(op)),
                        vec![Operand::new(side, &trial.value)],
                    );
                    return Value::failed(Type::Bool);
                }
            }
            if *trial.value.ty() != Type::Bool && !trial.value.is_known() {
                self.doubt();
            }
        }
        // Here alone, null counts as false.
        let decides = |value: &Value| match value.as_bool() {
            _ if value.is_failed() => Truth::No,
            _ if value.is_null() => (!decisive).into(),
            Some(flag) => (flag == decisive).into(),
            None => Truth::Maybe,
        };
        let decisions = [decides(&values[0]), decides(&values[1])];
        // It is assumed, unless `required_version` rules it out.
        let short_circuits =
            self.module().is_none_or(|module| module.may_have(features::SHORT_CIRCUIT));
        for (at, trial) in trials.into_iter().enumerate() {
            let hidden = if short_circuits && decisions[at] != Truth::Yes {
                decisions[1 - at]
            } else {
                Truth::No
            };
            self.commit_side(trial, hidden, at == 0, sides[1 - at]);
        }
        let operands = [&values[0], &values[1]];
        match Truth::any(decisions) {
            Truth::Yes => Value::bool(decisive).marked(values[0].marks() | values[1].marks()),
            Truth::Maybe if values.iter().any(Value::is_failed) => self.give_up(Type::Bool),
            Truth::Maybe => {
                if decisive && !values.iter().all(Value::is_never_null) {
                    self.doubt();
                }
                let is_settled_at_plan =
                    values.iter().any(|it| it.facts().is_some() && it.awaits_apply().is_none());
                let result = derived(Value::some(Type::Bool), &operands);
                if is_settled_at_plan {
                    Value::some(Type::Bool).marked(result.marks())
                } else {
                    result
                }
            }
            Truth::No => match values.iter().position(Value::is_null) {
                Some(at) if !values[1 - at].is_failed() => {
                    self.fail(
                        expr,
                        FaultKind::Null(Usage::Binary(op)),
                        vec![Operand::new(sides[at], &values[at])],
                    );
                    Value::failed(Type::Bool)
                }
                _ => derived(Value::bool(!decisive), &operands),
            },
        }
    }

    fn commit_side(&mut self, trial: Trial<'a>, hidden: Truth, is_left: bool, other: &'a Expr) {
        let other = Guard::Condition(other);
        match hidden {
            Truth::Yes => {}
            Truth::No => drop(self.commit(trial, Reach::Always, Some(other))),
            // While both sides are unknown, Terraform reports only the left one's failures.
            Truth::Maybe if is_left => drop(self.commit_unless_validated(trial, other)),
            Truth::Maybe => drop(self.commit(trial, Reach::Maybe, Some(other))),
        }
    }
}

/// `result`, with what it inherits from the operands that it was computed from.
fn derived(result: Value, operands: &[&Value]) -> Value {
    if operands.iter().any(|it| it.is_failed()) {
        return Value::failed(result.ty().clone());
    }
    let cause =
        operands.iter().find_map(|it| it.partly_awaits_apply()).filter(|_| !result.is_known());
    result.awaiting(cause).marked(operands.iter().map(|it| it.deep_marks()).collect())
}

fn compare_ranges(op: BinaryOp, a: Bounds, b: Bounds) -> Option<bool> {
    let is_less = |a: Bounds, b: Bounds| (a.max < b.min || a.min >= b.max).then_some(a.max < b.min);
    match op {
        BinaryOp::Less => is_less(a, b),
        BinaryOp::Greater => is_less(b, a),
        BinaryOp::GreaterOrEqual => is_less(a, b).map(|it| !it),
        BinaryOp::LessOrEqual => is_less(b, a).map(|it| !it),
        _ => None,
    }
}

fn calculate(op: BinaryOp, a: &Number, b: &Number) -> Option<Value> {
    let number = match op {
        BinaryOp::Add => a.add(b),
        BinaryOp::Subtract => a.add(&b.negated()),
        BinaryOp::Multiply => a.multiply(b),
        BinaryOp::Divide => a.divide(b),
        BinaryOp::Remainder => a.remainder(b),
        BinaryOp::Less => return Some(Value::bool(a.compare(b).is_lt())),
        BinaryOp::Greater => return Some(Value::bool(a.compare(b).is_gt())),
        BinaryOp::LessOrEqual => return Some(Value::bool(a.compare(b).is_lt() || a.equals(b))),
        BinaryOp::GreaterOrEqual => return Some(Value::bool(a.compare(b).is_gt() || a.equals(b))),
        BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::And | BinaryOp::Or => None,
    };
    number.map(Value::number)
}
