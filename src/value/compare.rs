use std::mem::discriminant;

use super::{Bounds, Facts, Fields, Shape, Sketch, Truth, Type, Value};

/// How far one value is from another, for what evaluation makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    /// They were only written or made at other places, which no more than labels show.
    Places,
    Content,
}

impl Change {
    fn unless(is_same: bool, change: Self) -> Self {
        if is_same { Self::None } else { change }
    }

    fn of_all<'v>(pairs: impl IntoIterator<Item = (&'v Value, &'v Value)>) -> Self {
        let mut most = Self::None;
        for (a, b) in pairs {
            most = most.max(a.change_from(b));
            if most == Self::Content {
                break;
            }
        }
        most
    }

    fn of_fields(a: &Fields<Value>, b: &Fields<Value>) -> Self {
        if a.has_names_of(b) { Self::of_all(a.values().zip(b.values())) } else { Self::Content }
    }

    fn of_options<T>(a: Option<&T>, b: Option<&T>, change: impl Fn(&T, &T) -> Self) -> Self {
        a.zip(b)
            .map_or(Self::unless(a.is_none() && b.is_none(), Self::Content), |(a, b)| change(a, b))
    }

    fn of_facts(a: &Facts, b: &Facts) -> Self {
        let content = |facts: &Facts| (discriminant(&facts.why), facts.null, facts.length);
        if content(a) != content(b)
            || a.prefix != b.prefix
            || a.path != b.path
            || !a.has_attributes_of(b)
        {
            return Self::Content;
        }
        Self::unless(a.why == b.why, Self::Places)
            .max(Self::of_options(a.sketch.as_ref(), b.sketch.as_ref(), Sketch::change_from))
            .max(Self::of_fields(&a.fields, &b.fields))
            .max(Self::of_options(a.possible.as_ref(), b.possible.as_ref(), Self::of_fields))
            .max(Self::of_options(a.element.as_ref(), b.element.as_ref(), Value::change_from))
    }
}

impl Value {
    /// Terraform's `==`, which converts nothing: values of different types are never equal.
    pub fn equals(&self, other: &Self) -> Truth {
        match (self.is_null(), other.is_null()) {
            (true, true) => return Truth::Yes,
            (true, false) if other.is_never_null() => return Truth::No,
            (false, true) if self.is_never_null() => return Truth::No,
            (false, false) => {}
            _ => return Truth::Maybe,
        }
        match self.equals_unless_null(other) {
            Truth::No if !self.is_never_null() && !other.is_never_null() => Truth::Maybe,
            answer => answer,
        }
    }

    /// Compares all that there is to the two, tags and facts included. Where a set is made counts
    /// as content, as that is its identity.
    pub fn change_from(&self, other: &Self) -> Change {
        if self.is_same_node(other) {
            return Change::None;
        }
        let summary = |value: &Self| {
            (value.size(), value.length(), value.marks(), value.order(), value.origin_kind())
        };
        if summary(self) != summary(other) {
            return Change::Content;
        }
        let inside = match (self.shape(), other.shape()) {
            (Shape::Null, Shape::Null) => Change::None,
            (Shape::Seq(a), Shape::Seq(b)) => Change::of_all(a.iter().zip(b.iter())),
            (Shape::Map(a), Shape::Map(b)) => Change::of_fields(a, b),
            (Shape::Unknown(a), Shape::Unknown(b)) => Change::of_facts(a, b),
            (Shape::Bool(_) | Shape::Number(_) | Shape::String(_), _) => {
                Change::unless(self.equals(other) == Truth::Yes, Change::Content)
            }
            _ => Change::Content,
        };
        if inside == Change::Content || self.ty() != other.ty() {
            return Change::Content;
        }
        inside.max(Change::unless(self.origin() == other.origin(), Change::Places))
    }

    /// The limits on a number that is known to be whole and not negative, such as a length.
    pub fn range(&self) -> Option<Bounds> {
        match self.shape() {
            Shape::Number(number) => number.as_usize().map(Bounds::exactly),
            Shape::Unknown(facts) if *self.ty() == Type::Number => {
                Some(facts.length).filter(|it| *it != Bounds::ANY)
            }
            _ => None,
        }
    }

    fn equals_unless_null(&self, other: &Self) -> Truth {
        let same_type = self.ty().same_as(other.ty());
        if same_type == Truth::No {
            return Truth::No;
        }
        let same_content = match (self.shape(), other.shape()) {
            (Shape::Bool(a), Shape::Bool(b)) => (a == b).into(),
            (Shape::Number(a), Shape::Number(b)) => a.equals(b).into(),
            (Shape::String(a), Shape::String(b)) => (a == b).into(),
            (Shape::Seq(a), Shape::Seq(b)) if a.len() == b.len() => {
                Truth::all(a.iter().zip(b.iter()).map(|(a, b)| a.equals(b)))
            }
            (Shape::Map(a), Shape::Map(b)) if a.has_names_of(b) => {
                Truth::all(a.values().zip(b.values()).map(|(a, b)| a.equals(b)))
            }
            (Shape::Seq(_), Shape::Seq(_)) | (Shape::Map(_), Shape::Map(_)) => Truth::No,
            (Shape::String(text), Shape::Unknown(facts))
            | (Shape::Unknown(facts), Shape::String(text))
                if !text.starts_with(facts.prefix.as_str()) =>
            {
                Truth::No
            }
            (Shape::String(text), Shape::Unknown(facts))
            | (Shape::Unknown(facts), Shape::String(text))
                if text.is_empty() && facts.length.min > 0 =>
            {
                Truth::No
            }
            _ if self
                .range()
                .zip(other.range())
                .is_some_and(|(a, b)| a.min > b.max || b.min > a.max) =>
            {
                Truth::No
            }
            _ if self.length().min > other.length().max => Truth::No,
            _ if other.length().min > self.length().max => Truth::No,
            _ => Truth::Maybe,
        };
        same_type.min(same_content)
    }
}
