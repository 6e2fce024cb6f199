//! Iteration, and the `for` expression.

use std::collections::BTreeMap;

use super::{Evaluator, Fault, FaultKind, Guard, Operand, Reach, Usage};
use crate::limits::Limit;
use crate::source::{Name, Span};
use crate::syntax::{Expr, For, Loop};
use crate::value::{Bounds, Constraint, Facts, Marks, Order, Shape, Truth, Type, Value};

/// One pass through the body of a loop.
pub(super) struct Pass {
    pub key: Value,
    pub value: Value,
    /// How many elements it stands for: one if the loop is unrolled, else all of them.
    pub times: Bounds,
}

impl Pass {
    pub fn reach(&self) -> Reach {
        if self.times.min > 0 { Reach::Always } else { Reach::Maybe }
    }
}

/// What one pass adds to the result.
struct Entry {
    key: Option<Value>,
    value: Value,
    times: Bounds,
}

/// What the conditions and keys of a loop pass on to its result.
#[derive(Default)]
struct Inherited {
    marks: Marks,
    cause: Option<Span>,
    has_failed: bool,
}

impl Inherited {
    fn add(&mut self, value: &Value) {
        self.marks |= value.marks();
        self.cause = self.cause.or(value.awaits_apply());
        self.has_failed |= value.is_failed();
    }
}

impl<'a> Evaluator<'a, '_> {
    /// Checks that `user` can iterate over `value`, the result of `expr`.
    pub(super) fn iterable(
        &mut self,
        user: &'a Expr,
        expr: &'a Expr,
        value: Value,
    ) -> Option<Value> {
        let kind = match () {
            () if value.is_failed() => return None,
            () if value.is_null() => FaultKind::Null(Usage::Iteration),
            () if value.ty().is_primitive() => FaultKind::Operand(Usage::Iteration),
            () => {
                if !value.is_never_null() || value.ty().kind().is_none() {
                    self.doubt();
                }
                return Some(value);
            }
        };
        self.fail(user, kind, vec![Operand::new(expr, &value)]);
        None
    }

    /// The passes over `collection`, the value of `expr`: one for each element, if those are known
    /// and within `limit`.
    pub(super) fn passes(&mut self, expr: &Expr, collection: &Value, limit: Limit) -> Vec<Pass> {
        let hidden = collection.marks() & Marks::HIDDEN;
        let pass = |key: Value, value: Value, times| Pass {
            key: key.marked(hidden),
            value: value.marked(hidden),
            times,
        };
        let once = Bounds::exactly(1);
        let is_set = collection.ty().is_set();
        let keys = collection.keys();
        let is_listed = keys.is_some() || collection.items().is_some();
        match (collection.shape(), keys) {
            _ if !is_listed || !self.unrolls(limit, collection.length().max, expr.span) => {}
            (Shape::Seq(items), _) => {
                let key =
                    |at: usize, item: &Value| if is_set { item.clone() } else { Value::number(at) };
                return items
                    .iter()
                    .enumerate()
                    .map(|(at, it)| pass(key(at, it), it.clone(), once))
                    .collect();
            }
            (_, Some(keys)) => {
                return keys
                    .iter()
                    .filter_map(|key| Some(pass(Value::string(*key), collection.field(key)?, once)))
                    .collect();
            }
            _ => {}
        }
        let Some(element) = collection.element() else { return Vec::new() };
        let key = match collection.ty() {
            _ if is_set => element.clone(),
            ty if ty.is_sequence() => Value::some(Type::Number),
            ty if ty.is_keyed() => Value::some(Type::String),
            _ => Value::anything(),
        };
        vec![pass(key, element, collection.length())]
    }

    /// Runs `body` with the symbols of `head` bound for one pass.
    pub(super) fn in_pass<T>(
        &mut self,
        head: &'a Loop,
        pass: &Pass,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let key = head.key.as_ref().map(|name| (name, &pass.key));
        let (name, shown) = key.unwrap_or((&head.value, &pass.value));
        let symbols = key
            .into_iter()
            .chain([(&head.value, &pass.value)])
            .map(|(name, it)| (name.name.as_str(), it.clone()));
        self.with_symbols(symbols, Some((name.name.clone(), shown.clone())), |this| {
            this.guarded(pass.reach(), Guard::Repetition(&head.collection), body)
        })
    }

    pub(super) fn comprehension(&mut self, expr: &'a Expr, it: &'a For) -> Value {
        let collection = self.eval(&it.head.collection);
        let Some(collection) = self.iterable(expr, &it.head.collection, collection) else {
            return Value::failed(Type::Dynamic);
        };
        let mut inherited = Inherited::default();
        inherited.add(&collection);
        let passes = self.passes(&it.head.collection, &collection, Limit::LoopElements);
        if let Some(filter) =
            it.filter.as_ref().filter(|_| passes.iter().all(|pass| pass.times.min == 0))
            && !self.filter_is_sound(expr, it, filter)
        {
            return Value::failed(Type::Dynamic);
        }
        let entries: Vec<_> = (passes.iter())
            .filter_map(|pass| {
                self.in_pass(&it.head, pass, |this| this.entry(expr, it, pass, &mut inherited))
            })
            .collect();
        if inherited.has_failed {
            return Value::failed(Type::Top);
        }
        let result = match &it.key {
            Some(key) => self.gather_object(expr, key, it.groups, entries),
            None => gather_tuple(entries).ordered(if collection.ty().is_keyed() {
                Order::Untracked
            } else {
                collection.order()
            }),
        };
        result.awaiting(inherited.cause).marked(inherited.marks)
    }

    /// Terraform checks a filter once with unknown symbols, even if there are no elements.
    fn filter_is_sound(&mut self, expr: &'a Expr, it: &'a For, filter: &'a Expr) -> bool {
        let symbols = it.head.symbols().map(|name| (name.name.as_str(), Value::anything()));
        let record = self.frame.record.take();
        let check =
            |this: &mut Self| this.primitive(expr, filter, &Constraint::Bool, Usage::Condition);
        let trial = self.trial(|this| this.with_symbols(symbols, None, check));
        self.frame.record = record;
        // To Terraform an unknown key finds an unknown element, even where there is none.
        let has_unknown_key = |fault: &Fault| matches!((&fault.kind, &*fault.operands), (FaultKind::Index, [base, key]) if base.value.ty().is_collection() && !key.value.is_known());
        let is_sound = trial.fails != Truth::Yes || trial.faults.iter().any(has_unknown_key);
        if !is_sound {
            self.commit(trial, Reach::Always, None);
        }
        is_sound
    }

    fn entry(
        &mut self,
        expr: &'a Expr,
        it: &'a For,
        pass: &Pass,
        inherited: &mut Inherited,
    ) -> Option<Entry> {
        let mut times = pass.times;
        let mut note = |value: &Value, times: Bounds| {
            // A pass that may not happen does not spoil the others.
            if times.min > 0 || !value.is_failed() {
                inherited.add(value);
            }
            (!value.is_failed()).then_some(())
        };
        let mut reach = Reach::Always;
        if let Some(filter) = &it.filter {
            let keeps = self.primitive(expr, filter, &Constraint::Bool, Usage::Condition);
            note(&keeps, times)?;
            match keeps.as_bool() {
                Some(true) => {}
                Some(false) => return None,
                None => (times, reach) = (times.filtered(), Reach::Maybe),
            }
        }
        let trial = self.trial(|this| {
            let key = it
                .key
                .as_ref()
                .map(|key| this.primitive(expr, key, &Constraint::String, Usage::Key));
            (key, this.eval(&it.value))
        });
        let (key, value) = self.commit(trial, reach, it.filter.as_ref().map(Guard::Condition));
        key.iter().chain(value.is_failed().then_some(&value)).try_for_each(|it| note(it, times))?;
        Some(Entry { key, value, times })
    }

    fn gather_object(
        &mut self,
        expr: &'a Expr,
        key_expr: &'a Expr,
        groups: bool,
        entries: Vec<Entry>,
    ) -> Value {
        let length = total_length(&entries);
        let (mut placed, mut unplaced) = (BTreeMap::<Name, Vec<Value>>::new(), Vec::new());
        for entry in entries {
            let name = entry.key.as_ref().and_then(Value::as_name);
            let is_repeated =
                name.is_some_and(|name| placed.contains_key(name) || entry.times.max > 1);
            if let Some(key) = entry
                .key
                .as_ref()
                .filter(|_| is_repeated && !groups && entry.times == Bounds::exactly(1))
            {
                self.fail(expr, FaultKind::DuplicateKey, vec![Operand::new(key_expr, key)]);
                return Value::failed(Type::Top);
            }
            match name.filter(|_| entry.times == Bounds::exactly(1)) {
                Some(name) => placed.entry(name.clone()).or_default().push(entry.value),
                None => unplaced.push(entry.value),
            }
        }
        if unplaced.is_empty() {
            let member = |mut values: Vec<Value>| {
                if groups { Value::tuple(values) } else { values.swap_remove(0) }
            };
            return Value::object(
                placed.into_iter().map(|(name, values)| (name, member(values))).collect(),
            );
        }
        let element = Value::join_all(placed.values().flatten().cloned().chain(unplaced));
        if groups {
            let group =
                Value::unknown(Type::Sequence, Facts::collection(Bounds::at_least(1), element));
            return Value::unknown(
                Type::Mapping,
                Facts::collection(length.deduplicated(), Some(group)),
            );
        }
        self.doubt();
        let fields =
            placed.into_iter().map(|(name, mut values)| (name, values.swap_remove(0))).collect();
        Value::unknown(Type::Mapping, Facts { fields, ..Facts::collection(length, element) })
    }
}

fn total_length(entries: &[Entry]) -> Bounds {
    entries.iter().fold(Bounds::exactly(0), |total, entry| total.plus(entry.times))
}

fn gather_tuple(entries: Vec<Entry>) -> Value {
    let length = total_length(&entries);
    let is_unrolled = entries.iter().all(|entry| entry.times == Bounds::exactly(1));
    let values = entries.into_iter().map(|entry| entry.value);
    if is_unrolled {
        Value::tuple(values)
    } else {
        Value::unknown(Type::Sequence, Facts::collection(length, Value::join_all(values)))
    }
}
