//! Attribute reads, indexes and splats.

use super::attributes::ProvidedObject;
use super::expr::SPLAT_ITEM;
use super::{Evaluator, FaultKind, Guard, Objection, Operand, Reach, Usage};
use crate::syntax::{Expr, ExprKind};
use crate::value::{
    Attributes, Bounds, Constraint, Facts, Fields, Kind, Order, OriginKind, Repetition, Type, Value,
};

/// A member carries the marks of what holds it, and is no better known.
fn member_of(base: &Value, member: Value) -> Value {
    member.awaiting(base.awaits_apply()).marked(base.marks())
}

impl<'a> Evaluator<'a, '_> {
    /// The value to read from, or else the failure that results.
    fn accessible(&mut self, expr: &'a Expr, base: &'a Expr) -> Result<Value, Value> {
        let value = self.eval(base);
        if value.is_failed() {
            return Err(Value::failed(Type::Dynamic));
        }
        if value.is_null() {
            return Err(self.fail(
                expr,
                FaultKind::Null(Usage::Access),
                vec![Operand::new(base, &value)],
            ));
        }
        if !value.is_never_null() {
            self.doubt();
        }
        Ok(value)
    }

    pub(super) fn attribute(&mut self, expr: &'a Expr, base: &'a Expr, name: &'a str) -> Value {
        let value = match self.accessible(expr, base) {
            Ok(value) => value,
            Err(failure) => return failure,
        };
        if let Some(member) = self.provided(expr, &value, name) {
            return member;
        }
        let can_have_keys = matches!(value.ty().kind(), None | Some(Kind::Keyed));
        // Keys are strings, which are normalised.
        let normal = (!name.is_ascii()).then(|| Value::string(name));
        let key = normal.as_ref().and_then(Value::as_str).unwrap_or(name);
        match can_have_keys.then(|| self.by_key(&value, Some(key))).flatten() {
            Some(member) => member_of(&value, member),
            None => self.fail(expr, FaultKind::Attribute(name), vec![Operand::new(base, &value)]),
        }
    }

    /// The attribute `name`, if `base` is an object that a provider makes.
    fn provided(&mut self, expr: &'a Expr, base: &Value, name: &str) -> Option<Value> {
        let object = ProvidedObject::of(base)?;
        if !object.schema.surely_has(name) {
            self.doubt();
            if let Some(objection) = Objection::to_read(&object.schema, name, expr.span) {
                let operands = expr.base().map(|written| Operand::new(written, base));
                self.object_to(expr, objection, operands.into_iter().collect());
            }
        }
        Some(member_of(
            base,
            base.field(name).or_else(|| object.get(name)).unwrap_or_else(Value::anything),
        ))
    }

    /// `None` if there surely is no such member.
    fn by_key(&mut self, base: &Value, key: Option<&str>) -> Option<Value> {
        if let Some(key) = key {
            if let Some(member) = base.field(key) {
                return Some(member);
            }
            if let Some(possible) = base.possible_fields() {
                self.doubt();
                return possible.get(key).cloned();
            }
            if matches!(base.ty(), Type::Object(_)) {
                return None;
            }
        }
        self.doubt();
        base.element()
    }

    fn by_position(&mut self, base: &Value, key: &Value) -> Option<Value> {
        let Some(number) = key.as_number() else {
            self.doubt();
            return base.element();
        };
        let at = number.as_usize().filter(|&at| at < base.length().max)?;
        if at >= base.length().min {
            self.doubt();
        }
        match (base.items(), base.ty()) {
            (Some(items), _) => Some(items[at].clone()),
            (_, Type::Tuple(types)) => Some(Value::opaque(types[at].clone())),
            _ => base.element(),
        }
    }

    pub(super) fn index(&mut self, expr: &'a Expr, base: &'a Expr, key: &'a Expr) -> Value {
        let collection = self.accessible(expr, base);
        let key = Operand { expr: key, value: self.eval(key) };
        let collection = match collection {
            Ok(_) if key.value.is_failed() => return Value::failed(Type::Dynamic),
            Ok(value) => value,
            Err(failure) => return failure,
        };
        if key.value.is_null() {
            return self.fail(expr, FaultKind::Null(Usage::Index), vec![key]);
        }
        if let Some(member) = key
            .value
            .as_str()
            .filter(|_| !key.value.is_hidden())
            .and_then(|name| self.provided(expr, &collection, name))
        {
            return member;
        }
        let is_resource = collection.origin_kind() == Some(OriginKind::Resource);
        let member = match collection.ty() {
            _ if is_resource && *key.value.ty() == Type::Number => None,
            ty if ty.is_sequence() => key
                .value
                .convert(&Constraint::Number)
                .ok()
                .and_then(|at| self.by_position(&collection, &at)),
            ty if ty.is_keyed() => key
                .value
                .convert(&Constraint::String)
                .ok()
                .and_then(|it| self.by_key(&collection, it.as_str())),
            ty if ty.kind().is_some() || key.value.ty().is_collection() => None,
            _ => {
                self.doubt();
                collection.element()
            }
        };
        match member {
            Some(member) => member_of(&collection, member)
                .awaiting(key.value.awaits_apply())
                .marked(key_marks(&collection, &key.value)),
            None => self.fail(expr, FaultKind::Index, vec![Operand::new(base, &collection), key]),
        }
    }

    pub(super) fn splat(&mut self, expr: &'a Expr, source: &'a Expr, each: &'a Expr) -> Value {
        let value = self.eval(source);
        if value.is_failed() {
            return Value::failed(Type::Dynamic);
        }
        let result = match (value.ty().kind(), value.is_null()) {
            (Some(Kind::Elements), true) => {
                return self.fail(
                    expr,
                    FaultKind::Null(Usage::Splat),
                    vec![Operand::new(source, &value)],
                );
            }
            (Some(Kind::Elements), false) => {
                if !value.is_never_null() {
                    self.doubt();
                }
                self.splat_elements(source, &value.unpacked(), each)
            }
            (_, true) if *value.ty() != Type::Top => Value::tuple([]),
            (None, _) => {
                self.doubt();
                self.guarded(Reach::Maybe, Guard::Repetition(source), |this| {
                    this.apply(each, Value::anything())
                });
                Value::some(Type::Sequence)
            }
            _ => self.splat_single(source, &value, each),
        };
        if result.is_failed() { Value::failed(Type::Top) } else { member_of(&value, result) }
    }

    fn apply(&mut self, each: &'a Expr, item: Value) -> Value {
        self.with_symbols([(SPLAT_ITEM, item)], None, |this| this.eval(each))
    }

    fn splat_elements(&mut self, source: &'a Expr, value: &Value, each: &'a Expr) -> Value {
        let hidden = value.marks().possible();
        let declared = value.ty().element();
        let result = match value.items() {
            Some(items) if !items.is_empty() || declared.is_none() => {
                let items: Vec<_> =
                    items.iter().map(|it| self.apply(each, it.clone().marked(hidden))).collect();
                match (
                    value.ty(),
                    Value::join_all(items.iter().map(|it| Value::opaque(it.ty().clone()))),
                ) {
                    (Type::Tuple(_), _) => Value::tuple(items),
                    (Type::List(_) | Type::Set(_), Some(any)) => {
                        Value::list(any.ty().clone(), items)
                    }
                    _ => Value::new(Type::Sequence, crate::value::Shape::Seq(items.into())),
                }
            }
            _ => {
                // Terraform checks the steps against the element type, even without elements.
                let is_checked =
                    declared.is_some_and(|ty| ty.kind().is_some()) || value.length().min > 0;
                let item = value.element().or_else(|| declared.cloned().map(Value::opaque));
                let reach = if is_checked { Reach::Always } else { Reach::Maybe };
                let trial = self.trial(|this| item.map(|it| this.apply(each, it.marked(hidden))));
                let element =
                    self.commit(trial, reach, (!is_checked).then_some(Guard::Repetition(source)));
                let ty = element.as_ref().map_or(Type::Top, |it| it.ty().clone());
                match element {
                    Some(element) if element.is_failed() && is_checked => element,
                    _ if value.items().is_some() && is_checked => Value::list(ty, []),
                    _ => {
                        let element = element.filter(|it| !it.is_failed());
                        let ty = if declared.is_some() {
                            Type::list(if is_checked { ty } else { Type::Top })
                        } else {
                            Type::Sequence
                        };
                        Value::unknown(ty, Facts::collection(value.length(), element))
                    }
                }
            }
        };
        result.ordered(value.order())
    }

    /// A splat wraps any other value in a tuple, or gives an empty one for null.
    fn splat_single(&mut self, source: &'a Expr, value: &Value, each: &'a Expr) -> Value {
        let reads_attribute = std::iter::successors(Some(each), |it| it.base())
            .any(|it| matches!(it.as_attr(), Some((base, _)) if matches!(base.kind, ExprKind::SplatItem)));
        let item = match value.origin() {
            // An attribute's name is taken not to be one of the instance keys.
            Some(origin)
                if origin.kind == OriginKind::Instances(Repetition::ForEach)
                    && reads_attribute
                    && value.fields().is_none() =>
            {
                Value::object(Fields::default()).made_at(origin.span, origin.kind)
            }
            _ => value.clone().not_null(),
        };
        if value.is_never_null() {
            return Value::tuple([self.apply(each, item)]).ordered(Order::Untracked);
        }
        let trial = self.trial(|this| this.apply(each, item));
        let element = Some(self.commit_unless_validated(trial, Guard::Repetition(source)))
            .filter(|it| !it.is_failed());
        Value::unknown(Type::Sequence, Facts::collection(Bounds { min: 0, max: 1 }, element))
    }
}

/// The marks of a key reach the element of a list or map, but not the attribute of an object.
fn key_marks(collection: &Value, key: &Value) -> crate::value::Marks {
    match collection.ty() {
        Type::List(_) | Type::Tuple(_) | Type::Map(_) => key.marks(),
        _ => key.marks().possible(),
    }
}
