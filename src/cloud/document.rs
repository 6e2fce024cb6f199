//! JSON that is known in part, and what may be wrong with it.

use std::borrow::Cow;
use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use serde_json::Value as Json;

use crate::diag::Doubt;
use crate::diag::wording::{did_you_mean, nearest};
use crate::value::{Piece, Reading, Value};

/// A character of private use stands for each gap, from this one on.
const FIRST_GAP: u32 = 0xF_0000;

pub(super) fn is_gap(character: char) -> bool {
    u32::from(character) >= FIRST_GAP
}

/// One step into a document.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug)]
pub struct Flaw {
    pub path: Vec<Step>,
    /// The key or string that is at fault, with `…` for each gap. Otherwise it is all that the path names.
    pub culprit: Option<String>,
    /// What follows the culprit in a sentence. It holds nothing of the document.
    pub fault: Cow<'static, str>,
    pub help: Option<String>,
    pub doubt: Option<Doubt>,
}

impl Flaw {
    pub(super) fn help(&mut self, help: impl Into<String>) {
        self.help = Some(help.into());
    }

    pub(super) fn suggest<'k>(&mut self, word: &str, known: impl IntoIterator<Item = &'k str>) {
        self.help = nearest(word, known).map(did_you_mean);
    }
}

pub(super) struct Document {
    json: Json,
    gaps: Vec<Option<Arc<Reading>>>,
    /// How many characters it surely has, without blanks.
    pub size: usize,
    flaws: RefCell<Vec<Flaw>>,
}

impl Document {
    /// Gives the flaws that `check` finds in `value`, if that is JSON with each gap in place of a value or
    /// within a string.
    pub fn check(value: &Value, check: impl FnOnce(&Node)) -> Vec<Flaw> {
        let Some(document) = Self::read(value) else { return Vec::new() };
        check(&Node { document: &document, json: &document.json, parent: None });
        document.flaws.take()
    }

    fn read(value: &Value) -> Option<Self> {
        let (mut text, mut gaps, mut size) = (String::new(), Vec::new(), 0);
        let (mut is_quoted, mut is_escaped) = (false, false);
        let whole = value.as_name().map(|text| [Piece::Text(text.clone())]);
        let pieces = whole
            .as_ref()
            .map(|it| &it[..])
            .or_else(|| Some(value.facts()?.sketch.as_ref()?.pieces()))?;
        for piece in pieces {
            match piece {
                Piece::Text(known) => {
                    for byte in known.bytes() {
                        is_quoted ^= byte == b'"' && !is_escaped;
                        is_escaped = byte == b'\\' && !is_escaped;
                        size += usize::from(byte.is_ascii_graphic());
                    }
                    text.push_str(known);
                }
                Piece::Gap(reading) => {
                    let quote = if is_quoted { "" } else { "\"" };
                    let gap = char::from_u32(FIRST_GAP + u32::try_from(gaps.len()).ok()?)?;
                    text.extend(quote.chars().chain([gap]).chain(quote.chars()));
                    gaps.push(reading.clone());
                }
            }
        }
        Some(Self {
            json: serde_json::from_str(&text).ok()?,
            gaps,
            size,
            flaws: RefCell::default(),
        })
    }
}

#[derive(Clone, Copy)]
enum Link<'d> {
    Key(&'d str),
    Index(usize),
}

/// A value within a document.
#[derive(Clone, Copy)]
pub(super) struct Node<'d> {
    pub document: &'d Document,
    pub json: &'d Json,
    parent: Option<(&'d Node<'d>, Link<'d>)>,
}

impl<'d> Node<'d> {
    fn child(&'d self, link: Link<'d>, json: &'d Json) -> Self {
        Self { json, parent: Some((self, link)), ..*self }
    }

    /// Null counts as absent.
    pub fn get(&'d self, key: &'d str) -> Option<Self> {
        Some(self.child(Link::Key(key), self.json.get(key).filter(|json| !json.is_null())?))
    }

    /// Those whose keys are known.
    pub fn members(&'d self) -> impl Iterator<Item = (&'d str, Self)> {
        let all =
            self.json.as_object().into_iter().flatten().filter(|(key, _)| !key.contains(is_gap));
        all.map(|(key, json)| (key.as_str(), self.child(Link::Key(key), json)))
    }

    /// Whether it is an object of which all keys are known.
    pub fn is_closed(&self) -> bool {
        self.json.as_object().is_some_and(|object| !object.keys().any(|key| key.contains(is_gap)))
    }

    /// The elements of a list, or else itself.
    pub fn items(&'d self) -> Vec<Self> {
        self.json.as_array().map_or_else(
            || vec![*self],
            |items| {
                items
                    .iter()
                    .enumerate()
                    .map(|(at, json)| self.child(Link::Index(at), json))
                    .collect()
            },
        )
    }

    /// A string, which may have gaps.
    pub fn text(&self) -> Option<&'d str> {
        self.json.as_str()
    }

    pub fn known_text(&self) -> Option<&'d str> {
        self.text().filter(|text| !text.contains(is_gap))
    }

    /// Whether nothing is known of it, not even that it is there.
    pub fn is_unknown(&self) -> bool {
        self.text().is_some_and(|text| !text.is_empty() && text.chars().all(is_gap))
    }

    /// The attribute that all of `text` stands for.
    pub fn reading_of(&self, text: &str) -> Option<&'d Reading> {
        let at = u32::from(text.parse::<char>().ok()?).checked_sub(FIRST_GAP)?;
        self.document.gaps.get(at as usize)?.as_deref()
    }

    pub fn reading(&self) -> Option<&'d Reading> {
        self.reading_of(self.text()?)
    }

    /// Notes a flaw in its value.
    pub fn flag(&self, fault: impl Into<Cow<'static, str>>) -> RefMut<'d, Flaw> {
        let culprit = match self.reading() {
            Some(reading) => Some(format!("{}.….{}", reading.type_name, reading.attribute)),
            None => self.text().map(|text| text.replace(is_gap, "…")),
        };
        self.note(culprit, fault.into())
    }

    /// Notes a flaw in the key that it has in its object.
    pub fn flag_key(&self, fault: impl Into<Cow<'static, str>>) -> RefMut<'d, Flaw> {
        let key = self.parent.and_then(|(_, link)| {
            if let Link::Key(key) = link { Some(key.to_owned()) } else { None }
        });
        self.note(key, fault.into())
    }

    fn note(&self, culprit: Option<String>, fault: Cow<'static, str>) -> RefMut<'d, Flaw> {
        let links = std::iter::successors(self.parent, |(parent, _)| parent.parent);
        let mut path: Vec<_> = links
            .map(|(_, link)| match link {
                Link::Key(key) => Step::Key(key.to_owned()),
                Link::Index(at) => Step::Index(at),
            })
            .collect();
        path.reverse();
        RefMut::map(self.document.flaws.borrow_mut(), |flaws| {
            let at = flaws.len();
            flaws.push(Flaw { path, culprit, fault, help: None, doubt: None });
            &mut flaws[at]
        })
    }

    /// Flags each key that is not `known`, and says whether there was none.
    pub fn expect_keys(&'d self, what: &str, known: &[&str]) -> bool {
        let mut is_clean = true;
        for (key, member) in self.members().filter(|(key, _)| !known.contains(key)) {
            member.flag_key(format!("is not a key of {what}")).suggest(key, known.iter().copied());
            is_clean = false;
        }
        is_clean
    }
}
