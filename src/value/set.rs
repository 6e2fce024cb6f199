//! Sets, which sort their elements and drop duplicates.

use std::cmp::Ordering;
use std::fmt::Write;

use super::{Bounds, Facts, Order, SetOrigin, Shape, Truth, Type, Value, quote};
use crate::source::Span;

impl Value {
    /// The set of `items`, made at `at`. With an unknown item only its length is bounded.
    pub fn set(element: Type, items: Vec<Self>, at: impl Into<Option<Span>>) -> Self {
        let at = at.into();
        // A set holds no marks on its members.
        let marks = items.iter().map(Self::deep_marks).collect();
        let written = items.len();
        if !items.iter().all(Self::is_known) {
            let cause = items.iter().find_map(Self::partly_awaits_apply);
            let facts =
                Facts::collection(Bounds::exactly(written).deduplicated(), Self::join_all(items));
            let set = Self::unknown(Type::set(element), facts).awaiting(cause);
            return set.marked(marks).ordered(Order::of_set(at));
        }
        let mut keyed: Vec<_> = items.into_iter().map(|item| (sort_key(&item), item)).collect();
        let kept_order = keyed.is_sorted_by(|a, b| compare(a, b).is_lt());
        keyed.sort_by(compare);
        keyed.dedup_by(|a, b| a.1.equals(&b.1) == Truth::Yes);
        let dropped = u32::try_from(written - keyed.len()).unwrap_or(u32::MAX);
        Self::new(Type::set(element), Shape::Seq(keyed.into_iter().map(|it| it.1).collect()))
            .marked(marks)
            .ordered(at.map_or(Order::Untracked, |at| {
                Order::FromSet(SetOrigin { at, dropped, kept_order })
            }))
    }
}

fn compare((a_key, a): &(String, Value), (b_key, b): &(String, Value)) -> Ordering {
    match (a.shape(), b.shape()) {
        (Shape::Null, _) | (_, Shape::Null) => a.is_null().cmp(&b.is_null()),
        (Shape::String(a), Shape::String(b)) => a.cmp(b),
        (Shape::Number(a), Shape::Number(b)) => a.compare(b),
        (Shape::Bool(a), Shape::Bool(b)) => a.cmp(b),
        _ => a_key.cmp(b_key),
    }
}

/// Terraform orders compound elements by a textual form of their members.
fn sort_key(value: &Value) -> String {
    let mut key = String::new();
    if value.ty().is_collection() {
        write_key(value, &mut key);
    }
    key
}

fn write_key(value: &Value, key: &mut String) {
    let (open, close) = match (value.shape(), value.ty()) {
        (Shape::Null | Shape::Unknown(_), _) => return key.push('~'),
        (Shape::Bool(flag), _) => return key.push(if *flag { 'T' } else { 'F' }),
        (Shape::Number(number), _) => return key.push_str(&number.to_string()),
        (Shape::String(text), _) => return key.push_str(&quote(text)),
        (_, Type::Map(_)) => ('{', '}'),
        (_, Type::List(_) | Type::Set(_)) => ('[', ']'),
        _ => ('<', '>'),
    };
    key.push(open);
    let mut names =
        value.fields().filter(|_| open == '{').into_iter().flat_map(super::fields::Fields::names);
    for member in value.members().unwrap_or_default() {
        if let Some(name) = names.next() {
            let _ = write!(key, "{}:", quote(name));
        }
        write_key(&member, key);
        key.push(';');
    }
    key.push(close);
}
