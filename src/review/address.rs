//! Where an object is in the state.

use std::fmt;

use crate::language::DeclKind;
use crate::model::{self, Address, Endpoint};
use crate::source::Name;
use crate::value::{Repetition, quote};

/// A resource or a module call, within its module.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Label {
    /// `module` for a call.
    pub type_name: Name,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Key {
    None,
    Index(usize),
    Name(Name),
    /// Any or all of those that `count` makes.
    AnyIndex,
    /// The same for `for_each`.
    AnyName,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Leg {
    pub label: Label,
    pub key: Key,
}

/// Module calls, and perhaps a resource after them. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StateAddress(pub(super) Vec<Leg>);

/// An address without its keys, which so names a block.
pub(super) type Route = Vec<Label>;

impl Label {
    const CALL: &str = "module";

    /// `None` for what the state does not keep.
    pub fn of(address: Address) -> Option<Self> {
        let type_name = match address.kind {
            DeclKind::Resource => address.type_name,
            DeclKind::Module => Self::CALL,
            _ => return None,
        };
        Some(Self { type_name: type_name.into(), name: address.name.into() })
    }

    pub fn is_call(&self) -> bool {
        self.type_name == Self::CALL
    }
}

impl Key {
    pub fn any(repetition: Option<Repetition>) -> Self {
        match repetition {
            None => Self::None,
            Some(Repetition::Count) => Self::AnyIndex,
            Some(Repetition::ForEach) => Self::AnyName,
        }
    }

    pub fn repetition(&self) -> Option<Repetition> {
        match self {
            Self::None => None,
            Self::Index(_) | Self::AnyIndex => Some(Repetition::Count),
            Self::Name(_) | Self::AnyName => Some(Repetition::ForEach),
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::AnyIndex | Self::AnyName)
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self == other
            || (self.repetition() == other.repetition() && !(self.is_known() && other.is_known()))
    }
}

impl StateAddress {
    pub(super) fn of(endpoint: &Endpoint) -> Option<Self> {
        let leg = |leg: &model::Leg| {
            let key = match leg.key {
                None => Key::None,
                Some(model::Key::Index(index)) => Key::Index(index),
                Some(model::Key::Name(name)) => Key::Name(name.into()),
                Some(model::Key::Computed) => return None,
            };
            Some(Leg { label: Label::of(leg.address)?, key })
        };
        endpoint.0.iter().map(leg).collect::<Option<_>>().map(Self)
    }

    pub(super) fn route(&self) -> Route {
        self.0.iter().map(|leg| leg.label.clone()).collect()
    }

    /// The calls that lead to it.
    pub(super) fn calls(&self) -> &[Leg] {
        &self.0[..self.0.len() - 1]
    }

    pub(super) fn last(&self) -> &Leg {
        &self.0[self.0.len() - 1]
    }

    pub(super) fn with_key(&self, key: Key) -> Self {
        Self([self.calls(), &[Leg { label: self.last().label.clone(), key }]].concat())
    }

    /// The first `depth` calls that lead to it.
    pub(super) fn above(&self, depth: usize) -> &[Leg] {
        &self.0[..depth.min(self.0.len())]
    }

    /// As the module that lies `depth` calls down writes it.
    pub(super) fn below(&self, depth: usize) -> Self {
        Self(self.0[depth..].to_vec())
    }

    /// How many calls lead to the innermost module that holds both.
    pub(super) fn shared_depth(&self, other: &Self) -> usize {
        self.calls().iter().zip(other.calls()).take_while(|(a, b)| a.label == b.label).count()
    }

    pub fn is_known(&self) -> bool {
        self.0.iter().all(|leg| leg.key.is_known())
    }

    pub fn is_call(&self) -> bool {
        self.last().label.is_call()
    }

    /// The same without any key.
    #[must_use]
    pub fn block(&self) -> Self {
        Self(self.route().into_iter().map(|label| Leg { label, key: Key::None }).collect())
    }
}

impl fmt::Display for StateAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, Leg { label, key }) in self.0.iter().enumerate() {
            write!(f, "{}{}.{}", if at == 0 { "" } else { "." }, label.type_name, label.name)?;
            match key {
                Key::None => {}
                Key::Index(index) => write!(f, "[{index}]")?,
                Key::Name(name) => write!(f, "[{}]", quote(name))?,
                Key::AnyIndex => f.write_str("[INDEX]")?,
                Key::AnyName => f.write_str("[\"KEY\"]")?,
            }
        }
        Ok(())
    }
}
