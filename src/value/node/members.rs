//! What is known of a value's length, keys and elements.

use std::sync::OnceLock;

use triomphe::Arc;

use crate::value::{Bounds, Fields, Shape, Type, Value, Why};

/// The join of a value's members, which is costly to compute for every unknown index.
#[derive(Debug, Default)]
pub(super) struct Joined(OnceLock<Arc<OnceLock<Option<Value>>>>);

impl Joined {
    fn shared(&self) -> &Arc<OnceLock<Option<Value>>> {
        self.0.get_or_init(Arc::default)
    }

    /// That of a copy which differs only in its tags.
    pub fn share(&self) -> Self {
        Self(Arc::clone(self.shared()).into())
    }
}

impl Value {
    /// The number of elements, if this is a collection.
    pub fn length(&self) -> Bounds {
        match (self.shape(), self.ty()) {
            (Shape::Seq(items), _) => Bounds::exactly(items.len()),
            (Shape::Map(fields), _) => Bounds::exactly(fields.len()),
            (_, Type::Tuple(items)) => Bounds::exactly(items.len()),
            (_, Type::Object(fields)) => Bounds::exactly(fields.len()),
            (Shape::Unknown(facts), _) => {
                Bounds { min: facts.length.min.max(facts.fields.len()), ..facts.length }
            }
            _ => Bounds::ANY,
        }
    }

    /// This value with its elements spelt out, if it is an unknown tuple.
    pub fn unpacked(&self) -> Self {
        match (self.shape(), self.ty()) {
            (Shape::Unknown(facts), Type::Tuple(types)) if facts.why == Why::Opaque => {
                Self::tuple(types.iter().cloned().map(Self::opaque)).tagged_like(self)
            }
            _ => self.clone(),
        }
    }

    /// The member `name`, if it is surely there whenever this is not null.
    pub fn field(&self, name: &str) -> Option<Self> {
        let stored = self.fields().or(self.facts().map(|facts| &facts.fields))?;
        stored.get(name).cloned().or_else(|| match self.ty() {
            Type::Object(fields) => Some(Self::opaque(fields.get(name)?.clone())),
            _ => None,
        })
    }

    /// Every member that this may have, if there can be no others.
    pub fn possible_fields(&self) -> Option<&Fields<Self>> {
        self.fields().or_else(|| self.facts()?.possible.as_ref())
    }

    /// Every key, if this is a map or object and they are known.
    pub fn keys(&self) -> Option<Vec<&str>> {
        match (self.shape(), self.ty()) {
            (Shape::Map(fields), _) => Some(fields.names().collect()),
            (_, Type::Object(fields)) => Some(fields.names().collect()),
            _ => None,
        }
    }

    fn joined(&self, join: impl FnOnce() -> Option<Self>) -> Option<Self> {
        self.0.joined.shared().get_or_init(join).clone()
    }

    /// A value that covers each element, or `None` if there surely is none.
    pub fn element(&self) -> Option<Self> {
        match (self.shape(), self.ty()) {
            (Shape::Seq(_) | Shape::Map(_), _) => self.joined(|| Self::join_all(self.members()?)),
            (Shape::Null, _) => None,
            (Shape::Unknown(facts), _) if facts.length.max == 0 => None,
            (Shape::Unknown(facts), _) if facts.element.is_some() => facts.element.clone(),
            (Shape::Unknown(facts), _) if facts.possible.is_some() => {
                self.joined(|| Self::join_all(facts.possible.as_ref()?.values().cloned()))
            }
            (_, Type::Object(fields)) => {
                Self::join_all(fields.names().filter_map(|it| self.field(it)))
            }
            (_, Type::Tuple(items)) => Self::join_all(items.iter().cloned().map(Self::opaque)),
            (_, ty) => Some(Self::opaque(ty.element().cloned().unwrap_or(Type::Top))),
        }
    }
}
