//! The attributes of a resource, with the types that its provider gives them.

use std::any::Any;
use std::sync::Arc;

use crate::providers::{BlockSchema, Flags, Layer, Leaf, Shape, TypeKind};
use crate::source::{Name, Span};
use crate::value::{Attributes, Facts, Marks, Nullable, Order, Sketch, Type, Value};

/// Providers work these out at plan, though they are read-only.
const KNOWN_AT_PLAN: [(&str, &str); 2] =
    [("google_service_account", "email"), ("google_service_account", "member")];

/// A resource, or an object within one.
#[derive(Clone, Debug)]
pub(super) struct ProvidedObject {
    pub schema: BlockSchema,
    /// The header of the resource.
    pub declared: Span,
    /// The `depends_on` that puts off reading it until apply, if it is a data source.
    pub deferral: Option<Span>,
}

impl ProvidedObject {
    pub fn of(value: &Value) -> Option<&Self> {
        (&**value.facts()?.attributes.as_ref()? as &dyn Any).downcast_ref()
    }

    pub fn facts(self) -> Facts {
        Facts { attributes: Some(Arc::new(self)), ..Facts::never_null() }
    }

    /// The type that all admitted versions agree on.
    pub fn typed(&self, name: &str) -> Value {
        let Some(shape) = self.schema.agreed(name) else { return Value::anything() };
        let leaf = match shape.leaf {
            Leaf::Any => Value::anything(),
            Leaf::Bool => Value::opaque(Type::Bool),
            Leaf::Number => Value::opaque(Type::Number),
            Leaf::String if shape.layers.is_empty() && !self.schema.is_nested() => {
                let reading = self.schema.reading(name, self.declared);
                Value::unknown(
                    Type::String,
                    Facts { sketch: Some(Sketch::of_reading(reading)), ..Facts::default() },
                )
            }
            Leaf::String => Value::opaque(Type::String),
            Leaf::Object => {
                let inner =
                    self.schema.inner(name, |_| true).map(|schema| Self { schema, ..*self });
                Value::unknown(
                    Type::Mapping,
                    Facts {
                        null: Nullable::Possible,
                        ..inner.map(Self::facts).unwrap_or_default()
                    },
                )
            }
        };
        shape.layers.iter().rev().fold(leaf, |element, layer| {
            let (ty, order) = match layer {
                Layer::List => (Type::list(element.ty().clone()), Order::Untracked),
                Layer::Set => (Type::set(element.ty().clone()), Order::of_set(Some(self.declared))),
                Layer::Map => (Type::map(element.ty().clone()), Order::Untracked),
            };
            Value::unknown(ty, Facts { element: Some(element), ..Facts::default() }).ordered(order)
        })
    }

    fn marks(&self, name: &str) -> Marks {
        let mut shapes = self.schema.admitted(name);
        let is_marked =
            |shape: &Shape| shape.has(Flags::SENSITIVE) && !shape.has(Flags::WRITE_ONLY);
        match () {
            () if !shapes.clone().any(is_marked) => Marks::empty(),
            () if shapes.all(is_marked) && self.schema.kind() != TypeKind::Ephemeral => {
                Marks::SECRET
            }
            () => Marks::HIDDEN,
        }
    }

    /// A schema does not say what is known at plan. A single value that only the provider sets is not.
    fn awaits_apply(&self, name: &str) -> bool {
        let is_generated = |shape: &Shape| {
            !shape.is_settable()
                && shape.leaf != Leaf::Object
                && !shape.layers.contains(&Layer::Map)
        };
        self.schema.kind() == TypeKind::Resource
            && !self.schema.is_nested()
            && self.schema.admitted(name).all(is_generated)
            && !KNOWN_AT_PLAN.contains(&(self.schema.type_name(), name))
    }
}

impl Attributes for ProvidedObject {
    fn get(&self, name: &str) -> Option<Value> {
        self.schema.admitted(name).next()?;
        let deferral =
            self.deferral.filter(|_| !self.schema.admitted(name).any(Shape::is_settable));
        Some(
            self.typed(name)
                .awaiting(self.awaits_apply(name).then_some(self.declared).or(deferral))
                .marked(self.marks(name)),
        )
    }

    fn names(&self) -> Vec<&str> {
        self.schema.names(|_| true).map(Name::as_str).collect()
    }

    fn is_same(&self, other: &dyn Attributes) -> bool {
        (other as &dyn Any).downcast_ref::<Self>().is_some_and(|other| {
            (self.declared, self.deferral) == (other.declared, other.deferral)
                && self.schema.is_same(&other.schema)
        })
    }
}
