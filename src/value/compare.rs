use super::{Bounds, Fields, Shape, Truth, Type, Value};

fn both<T>(a: Option<&T>, b: Option<&T>, agree: impl Fn(&T, &T) -> bool) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| agree(a, b))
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

    /// Whether nothing at all tells the two apart, tags and facts included.
    pub fn is_identical(&self, other: &Self) -> bool {
        let all = |a: &Fields<Self>, b: &Fields<Self>| {
            a.has_names_of(b) && a.values().zip(b.values()).all(|(a, b)| a.is_identical(b))
        };
        let has_same_shape = || match (self.shape(), other.shape()) {
            (Shape::Null, Shape::Null) => true,
            (Shape::Seq(a), Shape::Seq(b)) => {
                a.iter().zip(b.iter()).all(|(a, b)| a.is_identical(b))
            }
            (Shape::Map(a), Shape::Map(b)) => all(a, b),
            (Shape::Unknown(a), Shape::Unknown(b)) => {
                (a.why, a.null, a.length, &a.prefix, &a.path)
                    == (b.why, b.null, b.length, &b.prefix, &b.path)
                    && all(&a.fields, &b.fields)
                    && both(a.possible.as_ref(), b.possible.as_ref(), all)
                    && both(a.element.as_ref(), b.element.as_ref(), Self::is_identical)
            }
            (Shape::Bool(_) | Shape::Number(_) | Shape::String(_), _) => {
                self.equals(other) == Truth::Yes
            }
            _ => false,
        };
        let summary = |it: &Self| (it.size(), it.length(), it.marks(), it.order(), it.origin());
        self.is_same_node(other)
            || (summary(self) == summary(other) && has_same_shape() && self.ty() == other.ty())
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
