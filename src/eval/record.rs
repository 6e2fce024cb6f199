use rustc_hash::FxHashMap;

use crate::syntax::{Expr, ExprId};
use crate::value::Value;

/// Joining larger values at every iteration would cost more than the evaluation.
const MAX_RECORDED_JOIN: usize = 200;

/// For each expression of a module, what covers all the values that it had without failing.
#[derive(Default)]
pub struct Record(FxHashMap<ExprId, Value>);

impl Record {
    pub fn get(&self, expr: &Expr) -> Option<&Value> {
        self.0.get(&expr.id())
    }

    pub(super) fn add(&mut self, expr: &Expr, value: &Value) {
        let widen = |seen: &mut Value| {
            if seen.is_same_node(value) || seen.size().max(value.size()) <= MAX_RECORDED_JOIN {
                *seen = seen.join(value);
            } else {
                let marks = (seen.deep_marks() | value.deep_marks()).possible();
                *seen =
                    Value::opaque(seen.ty().outline().join(&value.ty().outline())).marked(marks);
            }
        };
        self.0.entry(expr.id()).and_modify(widen).or_insert_with(|| value.clone());
    }
}
