//! A value as a test sees it.

use crate::source::Name;
use crate::value::{Piece, Shape, Value};

#[derive(Clone, Debug)]
pub enum Text {
    /// A string, or how a number or a bool is written.
    Whole(Name),
    /// What is known before, between and after the gaps of a string. Any of it may be empty.
    Parts(Vec<Name>),
    /// A list of so many elements.
    Items(usize),
}

impl Text {
    /// `None` if nothing is known of it.
    pub fn of(value: &Value) -> Option<Self> {
        Some(match value.shape() {
            Shape::String(text) => Self::Whole(text.clone()),
            Shape::Number(number) => Self::Whole(number.to_string().into()),
            Shape::Bool(flag) => Self::Whole(flag.to_string().into()),
            Shape::Seq(items) => Self::Items(items.len()),
            Shape::Unknown(facts) => {
                let pieces = facts.sketch.as_ref()?.pieces();
                let parts =
                    pieces.split(|piece| matches!(piece, Piece::Gap(_))).map(|part| match part {
                        [Piece::Text(text)] => text.clone(),
                        _ => Name::default(),
                    });
                Self::Parts(parts.collect())
            }
            Shape::Null | Shape::Map(_) => return None,
        })
    }

    pub fn whole(&self) -> Option<&str> {
        if let Self::Whole(text) = self { Some(text) } else { None }
    }

    pub fn parts(&self) -> &[Name] {
        match self {
            Self::Whole(text) => std::slice::from_ref(text),
            Self::Parts(parts) => parts,
            Self::Items(_) => &[],
        }
    }

    pub(super) fn start(&self) -> &str {
        self.parts().first().map_or("", Name::as_str)
    }

    /// Whether it surely does not start with `prefix`.
    pub(super) fn lacks_prefix(&self, prefix: &str) -> bool {
        let start = self.start();
        !start.starts_with(prefix) && (self.whole().is_some() || !prefix.starts_with(start))
    }

    /// The characters that it surely holds, in order.
    pub fn chars(&self) -> impl Iterator<Item = char> {
        self.parts().iter().flat_map(|part| part.chars())
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.whole()?.parse().ok().filter(|number: &f64| number.is_finite())
    }
}
