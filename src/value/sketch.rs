//! The parts that are known of a string that is not.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Change, Value};
use crate::source::{Name, Span};

/// Past either, the rest of a string is one gap.
const MAX_PIECES: usize = 2_000;
const MAX_BYTES: usize = 1 << 16;

/// A string is its pieces, in order.
#[derive(Clone, Debug)]
pub struct Sketch(Arc<[Piece]>);

#[derive(Clone, Debug)]
pub enum Piece {
    Text(Name),
    /// Any text, or that of an attribute.
    Gap(Option<Arc<Reading>>),
}

/// An attribute of a resource or data source.
#[derive(Debug)]
pub struct Reading {
    pub type_name: Name,
    pub attribute: Name,
    /// If the attribute identifies the resource, and it is known how.
    pub form: Option<Form>,
    /// Whether arguments are named for the type. Others often take the ID of what they attach to.
    pub is_referred_to: bool,
    /// The header of the resource.
    pub declared: Span,
}

/// A way to identify a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Arn,
    Name,
    /// Neither of the others.
    Id,
}

impl Form {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Arn => "an ARN",
            Self::Name => "a name",
            Self::Id => "an ID",
        }
    }
}

impl Sketch {
    pub fn of_reading(reading: Reading) -> Self {
        Self([Piece::Gap(Some(Arc::new(reading)))].into())
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    pub(super) fn change_from(&self, other: &Self) -> Change {
        let change = |pair: (&Piece, &Piece)| match pair {
            (Piece::Text(a), Piece::Text(b)) if a == b => Change::None,
            (Piece::Gap(None), Piece::Gap(None)) => Change::None,
            (Piece::Gap(Some(a)), Piece::Gap(Some(b)))
                if (&a.type_name, &a.attribute) == (&b.type_name, &b.attribute) =>
            {
                if a.declared == b.declared { Change::None } else { Change::Places }
            }
            _ => Change::Content,
        };
        match () {
            () if Arc::ptr_eq(&self.0, &other.0) => Change::None,
            () if self.0.len() != other.0.len() => Change::Content,
            () => self.0.iter().zip(&*other.0).map(change).max().unwrap_or(Change::None),
        }
    }
}

impl Value {
    /// The attribute that all of this string is.
    pub fn reading(&self) -> Option<&Arc<Reading>> {
        match self.facts()?.sketch.as_ref()?.pieces() {
            [Piece::Gap(reading)] => reading.as_ref(),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Sketcher {
    pieces: Vec<Piece>,
    /// What follows those.
    text: String,
    bytes: usize,
}

impl Sketcher {
    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES || self.pieces.len() > MAX_PIECES
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.pieces.push(Piece::Text(self.text.as_str().into()));
            self.text.clear();
        }
    }

    pub fn push_text(&mut self, text: &str) {
        self.bytes += text.len();
        if !self.is_full() {
            self.text.push_str(text);
        }
    }

    pub fn push_gap(&mut self, reading: Option<&Arc<Reading>>) {
        if !self.is_full() {
            self.end_text();
            self.pieces.push(Piece::Gap(reading.cloned()));
        }
    }

    pub fn push(&mut self, value: &Value) {
        self.push_changed(value, Self::push_text);
    }

    /// Adds a string, with `push_text` for what is known of it.
    pub fn push_changed(&mut self, value: &Value, push_text: impl Fn(&mut Self, &str)) {
        let Some(sketch) = value.facts().and_then(|facts| facts.sketch.as_ref()) else {
            push_text(self, value.prefix());
            if value.as_str().is_none() {
                self.push_gap(None);
            }
            return;
        };
        for piece in sketch.pieces() {
            match piece {
                _ if self.is_full() => break,
                Piece::Text(text) => push_text(self, text),
                Piece::Gap(reading) => self.push_gap(reading.as_ref()),
            }
        }
    }

    /// `None` if it says nothing.
    pub fn finish(mut self) -> Option<Sketch> {
        let is_cut = self.is_full();
        self.end_text();
        self.pieces.extend(is_cut.then_some(Piece::Gap(None)));
        let is_blank = self.pieces.iter().all(|piece| matches!(piece, Piece::Gap(None)));
        (!is_blank).then(|| Sketch(self.pieces.into()))
    }
}
