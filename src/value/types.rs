use triomphe::Arc;

use super::{Fields, Truth};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// tfsift cannot tell. Passes every check.
    Top,
    /// A list or a tuple; tfsift cannot tell which, or how long.
    Sequence,
    /// A map or an object; tfsift cannot tell which, or its keys.
    Mapping,
    /// Terraform's own "no type yet": that of `null`, or of the elements of `tolist([])`.
    Dynamic,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<[Type]>),
    Object(Fields<Type>),
}

/// The families of types between which no conversion exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Primitive,
    /// Lists, sets and tuples.
    Elements,
    /// Maps and objects.
    Keyed,
}

impl Type {
    pub fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn set(element: Self) -> Self {
        Self::Set(Arc::new(element))
    }

    pub fn map(element: Self) -> Self {
        Self::Map(Arc::new(element))
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Top | Self::Dynamic => None,
            Self::Bool | Self::Number | Self::String => Some(Kind::Primitive),
            Self::Sequence | Self::List(_) | Self::Set(_) | Self::Tuple(_) => Some(Kind::Elements),
            Self::Mapping | Self::Map(_) | Self::Object(_) => Some(Kind::Keyed),
        }
    }

    pub fn is_primitive(&self) -> bool {
        self.kind() == Some(Kind::Primitive)
    }

    pub fn is_keyed(&self) -> bool {
        self.kind() == Some(Kind::Keyed)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.kind(), Some(Kind::Elements | Kind::Keyed))
    }

    /// Whether this is a list or a tuple.
    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::Sequence | Self::List(_) | Self::Tuple(_))
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Self::Set(_))
    }

    /// The one element type of a list, set or map.
    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The types directly inside this one.
    pub fn members(&self) -> Vec<&Self> {
        match self {
            Self::Tuple(items) => items.iter().collect(),
            Self::Object(fields) => fields.values().collect(),
            _ => self.element().into_iter().collect(),
        }
    }

    fn holds(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Tuple(items) => items.iter().any(|item| item.holds(test)),
                Self::Object(fields) => fields.values().any(|field| field.holds(test)),
                _ => self.element().is_some_and(|element| element.holds(test)),
            }
    }

    /// Whether this is precisely the type that Terraform would have.
    pub fn is_exact(&self) -> bool {
        !self.holds(|ty| matches!(ty, Self::Top | Self::Sequence | Self::Mapping))
    }

    pub fn has_dynamic(&self) -> bool {
        self.holds(|ty| matches!(ty, Self::Dynamic))
    }

    /// The same kind of type, with nothing said of its members.
    pub fn outline(&self) -> Self {
        match self {
            Self::Set(_) => Self::set(Self::Top),
            _ if self.is_sequence() => Self::Sequence,
            _ if self.is_keyed() => Self::Mapping,
            _ => self.clone(),
        }
    }

    /// Whether Terraform would see the two as one type.
    pub fn same_as(&self, other: &Self) -> Truth {
        let pairwise =
            || Truth::all(self.members().iter().zip(other.members()).map(|(a, b)| a.same_as(b)));
        match (self, other) {
            (Self::Top, _) | (_, Self::Top) => Truth::Maybe,
            (Self::Sequence | Self::Mapping, _) | (_, Self::Sequence | Self::Mapping) => {
                if self.outline() == other.outline() { Truth::Maybe } else { Truth::No }
            }
            (Self::List(a), Self::List(b))
            | (Self::Set(a), Self::Set(b))
            | (Self::Map(a), Self::Map(b)) => a.same_as(b),
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => pairwise(),
            (Self::Object(a), Self::Object(b)) if a.has_names_of(b) => pairwise(),
            _ => (self == other).into(),
        }
    }

    /// What holds for a value of either type. Unlike unification, this converts nothing.
    pub fn join(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::List(a), Self::List(b)) => Self::list(a.join(b)),
            (Self::Set(a), Self::Set(b)) => Self::set(a.join(b)),
            (Self::Map(a), Self::Map(b)) => Self::map(a.join(b)),
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => {
                Self::Tuple(a.iter().zip(b.iter()).map(|(a, b)| a.join(b)).collect())
            }
            (Self::Object(a), Self::Object(b)) if a.has_names_of(b) => {
                Self::Object(a.with_values(a.values().zip(b.values()).map(|(a, b)| a.join(b))))
            }
            _ if self.outline() == other.outline() => self.outline(),
            _ => Self::Top,
        }
    }
}
