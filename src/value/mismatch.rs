//! Why a type or a value does not convert.

use std::fmt;

use super::{Constraint, Kind, Origin, Type, Unified, Value, unify};
use crate::diag::wording;
use crate::source::Name;

#[derive(Clone, Debug)]
pub struct Mismatch {
    /// From the outermost value to the member at fault.
    pub path: Vec<Step>,
    pub reason: Reason,
    /// Where the member at fault was written.
    pub origin: Option<Origin>,
    /// False when the conversion fails only if some collection has elements.
    pub certain: bool,
}

#[derive(Clone, Debug)]
pub enum Step {
    Key(Name),
    Index(usize),
    AnyElement,
}

#[derive(Clone, Debug)]
pub enum Reason {
    WrongType {
        wanted: Type,
        found: Type,
    },
    /// A string that does not spell the wanted number or bool.
    WrongText {
        wanted: Type,
    },
    MissingAttributes(Vec<Name>),
    WrongLength {
        wanted: usize,
        found: usize,
    },
    MixedElements,
}

impl Mismatch {
    pub(super) fn new(reason: Reason) -> Self {
        Self { path: Vec::new(), reason, origin: None, certain: true }
    }

    pub(super) fn wrong_type(to: &Constraint, found: &Type) -> Self {
        Self::new(Reason::WrongType { wanted: to.ty(&Type::Top), found: found.clone() })
    }

    pub(super) fn within(mut self, step: Step) -> Self {
        self.path.insert(0, step);
        self
    }

    pub(super) fn of(mut self, value: &Value) -> Self {
        self.origin = self.origin.or(value.origin());
        // The keys of a secret are part of it.
        if value.marks().contains(super::Marks::HIDDEN) {
            self.path.fill(Step::AnyElement);
        }
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            f.write_str("at `")?;
            for step in &self.path {
                match step {
                    Step::Key(key) if super::is_identifier(key) => write!(f, ".{key}")?,
                    Step::Key(key) => write!(f, "[{}]", super::quote(key))?,
                    Step::Index(index) => write!(f, "[{index}]")?,
                    Step::AnyElement => f.write_str("[*]")?,
                }
            }
            f.write_str("`, ")?;
        }
        match &self.reason {
            Reason::WrongType { wanted, found } => {
                write!(f, "{} is required, not {}", wanted.noun(), found.noun())
            }
            Reason::WrongText { wanted } => {
                write!(f, "the string does not spell {}", wanted.noun())
            }
            Reason::MissingAttributes(names) => {
                let verb = if names.len() == 1 { "is" } else { "are" };
                write!(f, "{} {verb} missing", wording::names(names))
            }
            Reason::WrongLength { wanted, found } => {
                write!(f, "{} are required, not {found}", wording::count(*wanted, "element"))
            }
            Reason::MixedElements => f.write_str("the elements have no type in common"),
        }
    }
}

impl Constraint {
    /// Fails only if no value of type `from` converts, not even null or an empty collection.
    pub fn admit(&self, from: &Type) -> Result<(), Mismatch> {
        let Some(kind) = from.kind() else { return Ok(()) };
        match (self, from) {
            (Self::Any, _)
            | (Self::String, Type::String | Type::Number | Type::Bool)
            | (Self::Number, Type::String | Type::Number)
            | (Self::Bool, Type::String | Type::Bool)
            | (Self::Tuple(_), Type::Sequence)
            | (Self::Object(_), Type::Mapping) => Ok(()),
            (Self::List(to) | Self::Set(to, _), _) if kind == Kind::Elements => {
                to.admit_members(from)
            }
            (Self::Map(to), _) if kind == Kind::Keyed => to.admit_members(from),
            (Self::Tuple(to), Type::Tuple(items)) => {
                require_length(to, items.len())?;
                let mut pairs = to.iter().zip(items.iter()).enumerate();
                pairs.try_for_each(|(at, (to, ty))| {
                    to.admit(ty).map_err(|it| it.within(Step::Index(at)))
                })
            }
            (Self::Object(to), Type::Object(fields)) => {
                self.require_attributes(|name| fields.get(name).is_some())?;
                to.iter().try_for_each(|(name, to)| {
                    let admitted = fields.get(name).map_or(Ok(()), |ty| to.constraint.admit(ty));
                    admitted.map_err(|it| it.within(Step::Key(name.clone())))
                })
            }
            (Self::Object(to), Type::Map(element)) => {
                to.iter().filter(|(_, to)| !to.optional).try_for_each(|(name, to)| {
                    to.constraint.admit(element).map_err(|it| it.within(Step::Key(name.clone())))
                })
            }
            _ => Err(Mismatch::wrong_type(self, from)),
        }
    }

    fn admit_members(&self, collection: &Type) -> Result<(), Mismatch> {
        let members = collection.members();
        if matches!(self, Self::Any) && members.len() > 1 {
            common_type(&members, !collection.is_keyed())?;
        }
        members.iter().try_for_each(|ty| self.admit(ty).map_err(|it| it.within(Step::AnyElement)))
    }

    pub(super) fn require_attributes(&self, has: impl Fn(&str) -> bool) -> Result<(), Mismatch> {
        let Self::Object(fields) = self else { return Ok(()) };
        let missing: Vec<_> = (fields.iter())
            .filter(|(name, field)| !field.optional && !has(name))
            .map(|(name, _)| name.clone())
            .collect();
        if missing.is_empty() {
            Ok(())
        } else {
            Err(Mismatch::new(Reason::MissingAttributes(missing)))
        }
    }
}

pub(super) fn require_length(to: &[Constraint], found: usize) -> Result<(), Mismatch> {
    if to.len() == found {
        return Ok(());
    }
    Err(Mismatch::new(Reason::WrongLength { wanted: to.len(), found }))
}

/// The element type of a collection made from members of these types.
pub(super) fn common_type(members: &[&Type], is_list: bool) -> Result<Unified, Mismatch> {
    match unify(members) {
        Unified::Never => Err(Mismatch::new(Reason::MixedElements)),
        // An untyped null beside collections leaves a list without an element type.
        Unified::Exact(Type::Dynamic)
            if is_list && members.iter().any(|ty| ty.kind().is_some()) =>
        {
            Err(Mismatch::new(Reason::MixedElements))
        }
        common => Ok(common),
    }
}
