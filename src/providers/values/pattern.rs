//! A regular expression, which can also refuse a string that is known only in part.

use std::sync::OnceLock;

use regex_lite::Regex;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde::{Deserialize, Serialize};

use super::Text;
use crate::source::Name;

/// Longer texts are documents, for which a search is slow and says little.
const MAX_SEARCHED: usize = 4096;

#[derive(Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub regex: String,
    /// What it describes, as in "a UUID".
    pub noun: Option<Name>,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
    /// Only if it spans all of a text.
    #[serde(skip)]
    anchored: OnceLock<Option<Hir>>,
}

impl Pattern {
    pub(super) fn refuses(&self, text: &Text) -> bool {
        match text.whole() {
            _ if text.parts().iter().map(Name::len).sum::<usize>() > MAX_SEARCHED => false,
            Some(whole) => {
                let compiled = self.compiled.get_or_init(|| Regex::new(&self.source()).ok());
                compiled.as_ref().is_some_and(|regex| !regex.is_match(whole))
            }
            None if text.chars().next().is_none() => false,
            None => {
                self.stray(text).is_some()
                    || self.longest().is_some_and(|it| text.chars().count() > it)
            }
        }
    }

    /// To Go and Java, these two escapes are no word boundaries.
    fn source(&self) -> String {
        self.regex.replace(r"\<", "<").replace(r"\>", ">")
    }

    fn anchored(&self) -> Option<&Hir> {
        let is_anchored = |hir: &Hir| {
            hir.properties().look_set_prefix().contains(Look::Start)
                && hir.properties().look_set_suffix().contains(Look::End)
        };
        self.anchored
            .get_or_init(|| regex_syntax::parse(&self.source()).ok().filter(is_anchored))
            .as_ref()
    }

    /// A character of `text` that no match holds.
    pub fn stray(&self, text: &Text) -> Option<char> {
        let hir = self.anchored()?;
        text.chars().find(|it| !may_hold(hir, *it))
    }

    /// No match has more characters.
    pub fn longest(&self) -> Option<usize> {
        longest(self.anchored()?)
    }
}

fn may_hold(hir: &Hir, wanted: char) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).contains(wanted),
        HirKind::Class(Class::Unicode(class)) => {
            class.ranges().iter().any(|range| (range.start()..=range.end()).contains(&wanted))
        }
        HirKind::Class(Class::Bytes(_)) => true,
        kind => kind.subs().iter().any(|part| may_hold(part, wanted)),
    }
}

fn longest(hir: &Hir) -> Option<usize> {
    let mut parts = hir.kind().subs().iter().map(longest);
    match hir.kind() {
        HirKind::Literal(literal) => Some(literal.0.len()),
        HirKind::Class(_) => Some(1),
        HirKind::Repetition(repeated) => parts.next()??.checked_mul(repeated.max? as usize),
        HirKind::Alternation(_) => parts.try_fold(0, |most, part| Some(part?.max(most))),
        _ => parts.sum(),
    }
}
