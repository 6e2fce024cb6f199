//! Whether an expression has a value whatever the inputs, as long as they fit their use in type.

use super::Analysis;
use crate::model::Named;
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Type, Value};

/// Functions that turn down no argument for its value.
const TOTAL: [&str; 36] = [
    "strcontains",
    "trim",
    "trimprefix",
    "trimsuffix",
    "abs",
    "alltrue",
    "anytrue",
    "base64encode",
    "basename",
    "chomp",
    "compact",
    "concat",
    "contains",
    "dirname",
    "distinct",
    "endswith",
    "flatten",
    "join",
    "jsonencode",
    "keys",
    "length",
    "lower",
    "md5",
    "merge",
    "reverse",
    "sha1",
    "sha256",
    "sort",
    "split",
    "startswith",
    "title",
    "tolist",
    "toset",
    "trimspace",
    "upper",
    "values",
];

impl Analysis<'_> {
    /// An expression that may fail is a guard, whatever it was written for.
    pub fn may_fail(&self, expr: &Expr) -> bool {
        let value = |expr| self.record.get(expr).cloned().unwrap_or_else(Value::anything);
        let is_step_safe = match &expr.kind {
            _ if expr.is_literal()
                || Named::of(expr).is_some()
                || expr.args_of("can").is_some() =>
            {
                return false;
            }
            ExprKind::Call(call) if call.name() == "try" => {
                return call.args.iter().all(|arm| self.may_fail(arm));
            }
            ExprKind::Call(call) => {
                let has_default = call.name() == "lookup" && call.args.len() == 3;
                // A pattern may not compile, and a position may be no whole number.
                let is_plain = |arg: &Expr| match &arg.kind {
                    ExprKind::String(text) => !text.starts_with('/') && call.name() == "replace",
                    ExprKind::Number(number) => {
                        number.as_ref().and_then(|number| number.as_usize()).is_some()
                    }
                    _ => false,
                };
                let has_plain_options = matches!(call.name(), "replace" | "substr")
                    && call.args.iter().skip(1).all(is_plain);
                has_default
                    || has_plain_options
                    || TOTAL.contains(&call.name())
                    || call.args.iter().all(|arg| arg.is_literal() || value(arg).is_known())
                        && value(expr).is_known()
            }
            ExprKind::Attr(base, name) => {
                let is_provided = matches!(Named::of(base), Some(Named::Decl(address)) if address.kind.is_resource());
                is_provided || value(base).field(&name.name).is_some()
            }
            ExprKind::Index(base, key) => {
                value(base).is_known() && (key.is_literal() || value(key).is_known())
            }
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, _) => true,
            ExprKind::Binary(BinaryOp::Divide, _) => value(expr).is_known(),
            // A string is converted, and may not spell what is needed.
            ExprKind::Binary(_, sides) => sides.iter().all(|side| {
                side.is_literal() || matches!(value(side).ty(), Type::Number | Type::Bool)
            }),
            ExprKind::For(each) => each.key.is_none() || each.groups || value(expr).is_known(),
            _ => true,
        };
        let mut has_failing_part = false;
        expr.for_each_child(&mut |part, _| {
            has_failing_part = has_failing_part || self.may_fail(part);
        });
        !is_step_safe || has_failing_part
    }
}
