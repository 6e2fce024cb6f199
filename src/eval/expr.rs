//! The dispatch over expression forms, and names.

use super::{Evaluator, FaultKind, Operand, Usage};
use crate::limits::Limit;
use crate::model::{DeclId, Named};
use crate::syntax::{Expr, ExprKind, Item};
use crate::value::{Bounds, Constraint, Facts, Marks, Order, OriginKind, Type, Value};

/// The symbol for the current element of a splat, which no configuration can name.
pub(super) const SPLAT_ITEM: &str = "[*]";

impl<'a> Evaluator<'a, '_> {
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Value {
        if !self.spend(1) {
            // What was not evaluated may have been a secret.
            let value = self.give_up(Type::Top).marked(Marks::HIDDEN);
            return self.recorded(expr, value);
        }
        if let Some((.., value)) = self.assumed.iter().find(|(_, id, _)| *id == expr.id()) {
            return value.clone();
        }
        let mut value = match &expr.kind {
            ExprKind::Null => Value::null(Type::Dynamic),
            ExprKind::Bool(flag) => Value::bool(*flag),
            ExprKind::Number(Some(number)) => Value::number((**number).clone()),
            ExprKind::Number(None) => Value::some(Type::Number),
            ExprKind::String(text) | ExprKind::Word(text) => Value::string(text.clone()),
            ExprKind::Template(parts) => self.template(expr, parts),
            ExprKind::Tuple(items) => {
                Value::tuple(items.iter().map(|it| self.eval(it))).ordered(Order::Written)
            }
            ExprKind::Object(items) => self.object(expr, items),
            ExprKind::Name(name)
                if self.host.is_some()
                    && self.template_calls.is_empty()
                    && self.symbol(name).is_none() =>
            {
                self.fail(expr, FaultKind::UnknownName, Vec::new())
            }
            ExprKind::Name(name) => self.name(name),
            ExprKind::SplatItem => self.name(SPLAT_ITEM),
            ExprKind::Attr(base, name) => {
                self.named(expr).unwrap_or_else(|| self.attribute(expr, base, &name.name))
            }
            ExprKind::Index(base, key) => self.index(expr, base, key),
            ExprKind::Splat { source, each } => self.splat(expr, source, each),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::Unary(op, operand) => self.unary(expr, *op, operand),
            ExprKind::Binary(op, operands) => self.binary(expr, *op, operands),
            ExprKind::Conditional(operands) => self.conditional(expr, operands),
            ExprKind::For(comprehension) => self.comprehension(expr, comprehension),
        };
        if let Err(limit) =
            Limit::ValueSize.admit(value.size()).and(Limit::ValueDepth.admit(value.depth()))
        {
            self.exceed(limit, expr.span);
            value = Value::opaque(value.ty().outline()).marked(value.deep_marks().possible());
        }
        let is_text =
            matches!(expr.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Template(_));
        if is_text && self.program.redactions.hide(expr.span) {
            value = value.marked(Marks::HIDDEN);
        }
        if value.origin().is_none() {
            value = value.made_at(expr.span, OriginKind::Expression);
        }
        self.recorded(expr, value)
    }

    fn recorded(&mut self, expr: &Expr, value: Value) -> Value {
        if let Some(record) = &mut self.frame.record
            && !value.is_failed()
            && !expr.is_scalar_literal()
        {
            record.add(expr, &value);
        }
        value
    }

    fn name(&mut self, name: &str) -> Value {
        self.symbol(name).cloned().unwrap_or_else(|| self.give_up(Type::Top))
    }

    /// The value of `expr` if it is a reference such as `var.x`.
    fn named(&mut self, expr: &'a Expr) -> Option<Value> {
        let module = self.module().filter(|_| self.template_calls.is_empty())?;
        let value_of = |id: DeclId| self.frame.values[id.index()].clone();
        if let Some(id) = module.target_of(expr) {
            return Some(value_of(id).unwrap_or_else(Value::anything));
        }
        let named = Named::of(expr)?;
        if self.symbol(expr.root().as_name()?).is_some() {
            return None;
        }
        let path = |dir: Option<&std::path::Path>| {
            Value::unknown(
                Type::String,
                Facts {
                    path: dir.and_then(|it| it.to_str()).map(Into::into),
                    ..Facts::never_null()
                },
            )
        };
        Some(match named {
            Named::Decl(address) => module
                .find(address)
                .and_then(|decl| value_of(decl.id))
                .unwrap_or_else(Value::anything),
            Named::Builtin("path", "module") => path(Some(&module.dir)),
            Named::Builtin("path", "root") => path(self.working_dir),
            Named::Builtin("path", "cwd") => path(None),
            Named::Builtin("terraform" | "tofu", "workspace") => {
                self.workspace.clone().unwrap_or_else(|| Value::some(Type::String))
            }
            Named::Builtin("terraform" | "tofu", "applying") => {
                Value::some(Type::Bool).marked(Marks::EPHEMERAL)
            }
            Named::Builtin(..) => Value::anything(),
        })
    }

    /// Evaluates `expr`, which `user` needs as a primitive that is not null.
    pub(super) fn primitive(
        &mut self,
        user: &'a Expr,
        expr: &'a Expr,
        to: &Constraint,
        usage: Usage,
    ) -> Value {
        let value = self.eval(expr);
        self.require(user, &Operand { expr, value }, to, usage)
    }

    pub(super) fn require(
        &mut self,
        user: &'a Expr,
        operand: &Operand<'a>,
        to: &Constraint,
        usage: Usage,
    ) -> Value {
        let kind = match operand.value.convert(to) {
            _ if operand.value.is_null() => FaultKind::Null(usage),
            Err(_) => FaultKind::Operand(usage),
            Ok(converted) => {
                let is_safe = operand.value.ty() == converted.ty() || operand.value.is_known();
                if !is_safe || !converted.is_never_null() {
                    self.doubt();
                }
                return converted;
            }
        };
        self.fail(user, kind, vec![operand.clone()])
    }

    fn object(&mut self, expr: &'a Expr, items: &'a [Item]) -> Value {
        let (mut fields, mut unplaced) = (Vec::with_capacity(items.len()), Vec::new());
        let (mut marks, mut cause, mut has_failed) = (Marks::empty(), None, false);
        for item in items {
            // Any other word may have to be normalised, as a string.
            if let ExprKind::Word(name) = &item.key.kind
                && name.is_ascii()
            {
                fields.push((name.clone(), self.eval(&item.value)));
                continue;
            }
            let key = if item.is_ambiguous {
                self.fail(&item.key, FaultKind::AmbiguousKey, Vec::new())
            } else {
                self.primitive(expr, &item.key, &Constraint::String, Usage::Key)
            };
            let value = self.eval(&item.value);
            marks |= key.marks();
            has_failed |= key.is_failed();
            cause = cause.or(key.awaits_apply());
            if let Some(name) = key.as_name() {
                fields.push((name.clone(), value));
                continue;
            }
            // An unknown key may replace any earlier one that it could equal.
            for (_, earlier) in fields.iter_mut().filter(|(name, _)| name.starts_with(key.prefix()))
            {
                *earlier = earlier.join(&value);
            }
            unplaced.push(value);
        }
        if has_failed {
            return Value::failed(Type::Dynamic);
        }
        if unplaced.is_empty() {
            return Value::object(fields.into_iter().collect()).marked(marks);
        }
        let element = Value::join_all(fields.iter().map(|it| it.1.clone()).chain(unplaced));
        let facts = Facts::collection(Bounds { min: 1, max: items.len() }, element);
        Value::unknown(Type::Mapping, Facts { fields: fields.into_iter().collect(), ..facts })
            .awaiting(cause)
            .marked(marks)
    }
}
