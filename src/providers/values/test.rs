//! One thing that a value is held to. A test refuses only what surely fails it.

use serde::{Deserialize, Serialize};

use super::Text;
use super::formats::{AzureId, Format};
use super::instance_types::InstanceTypes;
use super::pattern::Pattern;
use crate::providers::Outlook;
use crate::source::Name;

#[derive(Debug, Serialize, Deserialize)]
pub enum Test {
    Words {
        words: Vec<Name>,
        any_case: bool,
    },
    Numbers {
        numbers: Vec<f64>,
    },
    Length {
        min: usize,
        max: Option<usize>,
        /// How many characters the provider adds, which `max` leaves room for.
        suffix: usize,
    },
    Items {
        min: usize,
        max: Option<usize>,
    },
    Range {
        min: Option<f64>,
        max: Option<f64>,
    },
    MultipleOf {
        step: u32,
    },
    Pattern(Pattern),
    Characters(Characters),
    Format(Format),
    AzureId(AzureId),
    InstanceTypes(InstanceTypes),
    Retired {
        /// Each with the day since which it is refused, and its successor.
        runtimes: Vec<(Name, Name, Name)>,
    },
}

/// Those that are refused in each place. `A` stands for all capitals, and `1` for all digits.
#[derive(Debug, Serialize, Deserialize)]
pub struct Characters {
    inside: Name,
    first: Name,
    last: Name,
    doubled: Name,
}

impl Test {
    pub(super) fn refuses(&self, text: &Text) -> bool {
        let (whole, number) = (text.whole(), || text.number());
        match (self, text) {
            (Self::Items { min, max }, Text::Items(count)) => {
                count < min || max.is_some_and(|max| *count > max)
            }
            (Self::Items { .. }, _) | (_, Text::Items(_)) => false,
            (Self::Words { words, any_case }, _) => whole.is_some_and(|whole| {
                let is_listed = |word: &str| {
                    words
                        .iter()
                        .any(|it| it == word || (*any_case && it.eq_ignore_ascii_case(word)))
                };
                // Older providers list their words without quotes, so one with a space reads as two.
                !is_listed(whole) && !whole.split(' ').all(is_listed)
            }),
            (Self::Numbers { numbers }, _) => number().is_some_and(|it| !numbers.contains(&it)),
            // Some count bytes, and some characters.
            (Self::Length { min, max, .. }, _) => {
                whole.is_some_and(|it| it.len() < *min)
                    || max.is_some_and(|max| text.chars().nth(max).is_some())
            }
            (Self::Range { min, max }, _) => number().is_some_and(|it| {
                min.is_some_and(|min| it < min) || max.is_some_and(|max| it > max)
            }),
            (Self::MultipleOf { step }, _) => {
                number().is_some_and(|it| it % f64::from(*step) != 0.0)
            }
            (Self::Pattern(pattern), _) => pattern.refuses(text),
            (Self::Characters(characters), _) => characters.complaint(text).is_some(),
            (Self::Format(format), _) => format.refuses(text),
            (Self::AzureId(id), _) => id.refuses(text),
            (Self::InstanceTypes(types), _) => whole.is_some_and(|it| !types.has(it)),
            (Self::Retired { runtimes }, _) => {
                runtimes.iter().any(|(name, ..)| whole == Some(name))
            }
        }
    }

    /// For a `text` that it refuses.
    pub(super) fn outlook(&self, text: &Text) -> Outlook {
        match self {
            Self::Words { words, .. } => {
                Outlook::of_word(text.start(), words.iter().map(Name::as_str))
            }
            Self::InstanceTypes(types) => types.outlook(text.start()),
            Self::Format(Format::Json | Format::Network) => Outlook::Hopeless,
            _ => Outlook::Possible,
        }
    }
}

impl Characters {
    /// Where `text` has a character that it must not, as in " at its start", and which.
    pub fn complaint(&self, text: &Text) -> Option<(&'static str, char)> {
        let is_in = |refused: &str, it: char| {
            refused.contains(match it {
                'A'..='Z' => 'A',
                '0'..='9' => '1',
                _ => it,
            })
        };
        let (parts, known) = (text.parts(), text.chars().collect::<Vec<_>>());
        // A gap may be empty, so the outermost of the known characters may be at an end or not.
        let is_refused = |&(at, it): &(usize, &char)| {
            is_in(&self.inside, *it)
                && (at > 0 || is_in(&self.first, *it))
                && (at + 1 < known.len() || is_in(&self.last, *it))
        };
        let held = known.iter().enumerate().find(is_refused).map(|(_, it)| ("", *it));
        let first = parts.first()?.chars().next().filter(|it| is_in(&self.first, *it));
        let last = parts.last()?.chars().next_back().filter(|it| is_in(&self.last, *it));
        let is_doubled =
            |it: &char| parts.iter().any(|part| part.contains(&String::from_iter([it, it])));
        held.or(first.map(|it| (" at its start", it)))
            .or(last.map(|it| (" at its end", it)))
            .or_else(|| self.doubled.chars().find(is_doubled).map(|it| (" twice in a row", it)))
    }
}
