//! What a `type` argument says, and so what values convert to.

use super::{Facts, Fields, Nullable, Order, OriginKind, Type, Value};
use crate::source::Span;

#[derive(Clone, Debug)]
pub enum Constraint {
    Any,
    Bool,
    Number,
    String,
    List(Box<Constraint>),
    /// Values become sets at this place.
    Set(Box<Constraint>, Option<Span>),
    Map(Box<Constraint>),
    Tuple(Vec<Constraint>),
    Object(Fields<Field>),
}

/// An attribute of an object constraint.
#[derive(Clone, Debug)]
pub struct Field {
    pub constraint: Constraint,
    pub optional: bool,
    /// Stands in for null or a missing attribute. Already converted.
    pub default: Option<Value>,
    /// Where it is declared, unless the constraint was derived from a type.
    pub span: Option<Span>,
}

impl Constraint {
    pub fn list(element: Self) -> Self {
        Self::List(Box::new(element))
    }

    pub fn set(element: Self, at: impl Into<Option<Span>>) -> Self {
        Self::Set(Box::new(element), at.into())
    }

    pub fn map(element: Self) -> Self {
        Self::Map(Box::new(element))
    }

    /// The constraint that converts to `ty`, for a conversion that happens at `at`.
    pub fn of(ty: &Type, at: Option<Span>) -> Self {
        let inner = |ty| Self::of(ty, at);
        match ty {
            Type::Top | Type::Sequence | Type::Mapping | Type::Dynamic => Self::Any,
            Type::Bool => Self::Bool,
            Type::Number => Self::Number,
            Type::String => Self::String,
            Type::List(element) => Self::list(inner(element)),
            Type::Set(element) => Self::set(inner(element), at),
            Type::Map(element) => Self::map(inner(element)),
            Type::Tuple(items) => Self::Tuple(items.iter().map(inner).collect()),
            Type::Object(fields) => Self::Object(fields.map(|ty| Field {
                constraint: Self::of(ty, at),
                optional: false,
                default: None,
                span: at,
            })),
        }
    }

    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::List(element) | Self::Set(element, _) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// The type of converted values, with `any` standing for the open parts.
    pub fn ty(&self, any: &Type) -> Type {
        match self {
            Self::Any => any.clone(),
            Self::Bool => Type::Bool,
            Self::Number => Type::Number,
            Self::String => Type::String,
            Self::List(element) => Type::list(element.ty(any)),
            Self::Set(element, _) => Type::set(element.ty(any)),
            Self::Map(element) => Type::map(element.ty(any)),
            Self::Tuple(items) => Type::Tuple(items.iter().map(|item| item.ty(any)).collect()),
            Self::Object(fields) => Type::Object(fields.map(|field| field.constraint.ty(any))),
        }
    }

    /// The type that a null, empty or unknown value of type `from` converts to.
    pub(super) fn result_type(&self, from: &Type) -> Type {
        let element = |to: &Self| match from {
            _ if from.element().is_some() => to.result_type(from.element().unwrap_or(from)),
            Type::Dynamic => to.ty(from),
            Type::Tuple(_) | Type::Object(_) => match super::unify(&from.members()) {
                super::Unified::Exact(common) => to.result_type(&common),
                _ if from.members().is_empty() => to.ty(&Type::Dynamic),
                _ => to.ty(&Type::Top),
            },
            _ => to.ty(&Type::Top),
        };
        match (self, from) {
            (Self::Any, _) => from.clone(),
            (Self::List(to), _) => Type::list(element(to)),
            (Self::Set(to, _), _) => Type::set(element(to)),
            (Self::Map(to), _) => Type::map(element(to)),
            (Self::Tuple(to), Type::Tuple(from)) => Type::Tuple(
                to.iter().zip(from.iter()).map(|(to, from)| to.result_type(from)).collect(),
            ),
            (Self::Object(to), Type::Object(from)) => {
                Type::Object(to.with_values(to.iter().map(|(name, to)| {
                    to.constraint.result_type(from.get(name).unwrap_or(&Type::Dynamic))
                })))
            }
            (_, Type::Dynamic) => self.ty(from),
            _ => self.ty(&Type::Top),
        }
    }

    /// A value that covers all that meet this constraint. Lists get the order `lists`.
    pub fn open_value(&self, lists: Order) -> Value {
        let mut facts = Facts::default();
        if let Self::Object(fields) = self {
            facts.fields = fields.map(|field| field.open_value(lists));
        } else if let Some(element) = self.element().filter(|it| !it.is_primitive()) {
            facts.element = Some(element.open_value(lists));
        }
        let order = match self {
            Self::Set(_, at) => Order::of_set(*at),
            Self::List(_) | Self::Tuple(_) => lists,
            _ => Order::Untracked,
        };
        Value::unknown(self.ty(&Type::Top), facts).ordered(order)
    }
}

impl Field {
    pub(super) fn open_value(&self, lists: Order) -> Value {
        let null = match &self.default {
            Some(default) if default.is_never_null() => Nullable::Never,
            _ if self.optional => Nullable::Expected,
            _ => Nullable::Possible,
        };
        let value = self.constraint.open_value(lists).refined(|facts| facts.null = null);
        self.stamp(value, OriginKind::Input)
    }

    fn stamp(&self, value: Value, kind: OriginKind) -> Value {
        if let Some(span) = self.span { value.made_at(span, kind) } else { value }
    }

    /// The value of this attribute when it is left out.
    pub(super) fn omitted(&self) -> Value {
        self.default.clone().unwrap_or_else(|| {
            self.stamp(Value::null(self.constraint.ty(&Type::Dynamic)), OriginKind::Omitted)
        })
    }
}
