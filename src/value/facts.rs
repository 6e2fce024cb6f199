//! What is known about a value that is not.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Fields, Sketch, Value};
use crate::source::{Name, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Why {
    /// tfsift cannot tell; Terraform may.
    #[default]
    Opaque,
    /// Terraform cannot tell until apply, because of what is at this place.
    Apply(Span),
    /// Computing it failed, and that is reported elsewhere.
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nullable {
    Never,
    /// Nothing rules null out.
    #[default]
    Possible,
    /// Null is a normal state, as for an optional attribute without a default.
    Expected,
}

/// Limits on the length of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: usize,
    pub max: usize,
}

impl Bounds {
    pub const ANY: Self = Self::at_least(0);

    pub const fn at_least(min: usize) -> Self {
        Self { min, max: usize::MAX }
    }

    pub const fn exactly(length: usize) -> Self {
        Self { min: length, max: length }
    }

    pub fn exact(self) -> Option<usize> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { min: self.min.saturating_add(other.min), max: self.max.saturating_add(other.max) }
    }

    /// The length once duplicates are gone.
    pub fn deduplicated(self) -> Self {
        Self { min: self.min.min(1), ..self }
    }

    /// The length once any number of elements are gone.
    pub fn filtered(self) -> Self {
        Self { min: 0, ..self }
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self::ANY
    }
}

/// Members that are made only when they are read, as some objects have thousands.
pub trait Attributes: Any + Debug + Send + Sync {
    fn get(&self, name: &str) -> Option<Value>;

    fn names(&self) -> Vec<&str>;

    fn is_same(&self, other: &dyn Attributes) -> bool;
}

/// Apart from `why` and `null`, each fact holds provided that the value is not null.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub why: Why,
    pub null: Nullable,
    /// Limits on a collection's length or on a whole number. A string's lower limit counts too.
    pub length: Bounds,
    /// Covers every element of a collection.
    pub element: Option<Value>,
    /// Keys that are surely present.
    pub fields: Fields<Value>,
    /// Every key that may be present, if there can be no others.
    pub possible: Option<Fields<Value>>,
    /// The members of an object that a provider makes.
    pub attributes: Option<Arc<dyn Attributes>>,
    /// How a string starts.
    pub prefix: Name,
    /// What else it holds. Terraform knows nothing of this, so evaluation draws nothing from it.
    pub sketch: Option<Sketch>,
    /// The absolute path that a string built on `path.module` stands for.
    pub path: Option<Arc<str>>,
}

impl Facts {
    pub fn never_null() -> Self {
        Self { null: Nullable::Never, ..Self::default() }
    }

    pub fn collection(length: Bounds, element: Option<Value>) -> Self {
        Self { length, element, ..Self::never_null() }
    }

    pub(super) fn has_attributes_of(&self, other: &Self) -> bool {
        match (&self.attributes, &other.attributes) {
            (Some(own), Some(other)) => own.is_same(&**other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    /// Changes each named member once: doing it in both lists doubles the work at each level.
    pub(super) fn change_members(&mut self, change: impl Fn(&str, &Value) -> Value) {
        let sure = self.fields.with_values(self.fields.iter().map(|(name, it)| change(name, it)));
        self.possible = self.possible.as_ref().map(|all| {
            let changed = |(name, it): (&Name, &Value)| {
                sure.get(name).cloned().unwrap_or_else(|| change(name, it))
            };
            all.with_values(all.iter().map(changed))
        });
        self.fields = sure;
    }
}
