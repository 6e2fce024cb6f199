//! Values, reduced to what it takes to tell them apart.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::value::{Piece, Shape, Sketch, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Digest {
    hash: u64,
    /// Whether nothing of the value is unknown.
    pub is_whole: bool,
    /// Whether it holds text or a number, which unrelated objects are less likely to share.
    pub is_telling: bool,
}

/// The same however git has converted the line endings.
pub(super) fn of_text(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.split('\r').for_each(|part| hasher.write(part.as_bytes()));
    hasher.finish()
}

impl Digest {
    /// `None` if nothing is known.
    pub fn of(value: &Value) -> Option<Self> {
        let mut digest = Self { hash: 0, is_whole: true, is_telling: false };
        let mut hasher = DefaultHasher::new();
        digest.add(value, &mut hasher);
        (digest.is_whole || digest.is_telling).then(|| Self { hash: hasher.finish(), ..digest })
    }

    /// For an argument that several nested blocks have, in any order.
    pub fn beside(self, other: Self) -> Self {
        Self {
            hash: self.hash.wrapping_add(other.hash),
            is_whole: self.is_whole && other.is_whole,
            is_telling: self.is_telling || other.is_telling,
        }
    }

    /// As providers convert between them, `1` and `"1"` are the same.
    fn add(&mut self, value: &Value, hasher: &mut DefaultHasher) {
        let mut add_text = |text: &str| {
            self.is_telling |= !text.is_empty();
            of_text(text).hash(hasher);
        };
        match value.shape() {
            Shape::Null => {}
            Shape::Bool(flag) => flag.hash(hasher),
            Shape::Number(number) => add_text(&number.to_string()),
            Shape::String(text) => add_text(text),
            Shape::Seq(items) => items.iter().for_each(|item| self.add(item, hasher)),
            Shape::Map(fields) => {
                for (name, member) in fields.iter() {
                    name.hash(hasher);
                    self.add(member, hasher);
                }
            }
            Shape::Unknown(facts) => {
                for piece in facts.sketch.iter().flat_map(Sketch::pieces) {
                    if let Piece::Text(text) = piece {
                        add_text(text);
                    }
                }
                self.is_whole = false;
            }
        }
    }
}
