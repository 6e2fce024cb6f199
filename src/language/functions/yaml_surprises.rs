//! Bare words that `yamldecode` does not leave as they are written.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::yaml::plain_scalar;
use crate::yaml::{self, Node};

/// Each has a line's number, and the key that is written there.
#[derive(Default)]
pub struct YamlSurprises {
    /// Keys such as `on`, which become "true" or "false".
    pub boolean_keys: Vec<(usize, String)>,
    /// Numbers such as `0600`, or a version such as `1.10`.
    pub lost_digits: Vec<(usize, String)>,
}

impl YamlSurprises {
    pub fn of(text: &str) -> Self {
        let mut found = Self::default();
        if !text.lines().any(may_surprise) {
            return found;
        }
        // A scalar leaves its start and text, and whether it is bare.
        let read = yaml::read(text, |node: Node<Option<(usize, String, bool)>>, tag| {
            if let Node::Mapping(members) = &node {
                for pair in members.chunks_exact(2) {
                    let Some((start, key, is_bare)) = &pair[0] else { continue };
                    let entry = || {
                        (
                            text.as_bytes()[..*start].split(|byte| *byte == b'\n').count(),
                            key.clone(),
                        )
                    };
                    found.boolean_keys.extend((*is_bare && is_boolean_word(key)).then(entry));
                    found.lost_digits.extend(
                        matches!(&pair[1], Some((_, value, true)) if loses_digits(key, value))
                            .then(entry),
                    );
                }
            }
            let Node::Scalar(scalar) = node else { return Ok::<_, yaml::Error>(None) };
            Ok(Some((scalar.range.start, scalar.text.to_owned(), scalar.is_plain && tag.is_none())))
        });
        if read.is_ok() { found } else { Self::default() }
    }
}

/// A cheap test that spares parsing most texts again.
fn may_surprise(line: &str) -> bool {
    line.split([',', '{']).filter_map(|entry| entry.split_once(':')).any(|(key, value)| {
        let (key, value) = (
            key.trim_start_matches([' ', '-']),
            value.split_whitespace().next().unwrap_or_default(),
        );
        is_boolean_word(key) || loses_digits(key, value.trim_end_matches('}'))
    })
}

fn is_boolean_word(word: &str) -> bool {
    word.len() <= "yes".len() && plain_scalar(word).is_ok_and(|value| value.as_bool().is_some())
}

fn loses_digits(key: &str, value: &str) -> bool {
    static SPELLINGS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"^0\d+$", r"^\d+\.\d*0$"].map(|it| Regex::new(it).expect("the pattern is valid"))
    });
    value.starts_with(|first: char| first.is_ascii_digit())
        && (SPELLINGS[0].is_match(value)
            || (SPELLINGS[1].is_match(value) && key.to_lowercase().ends_with("_version")))
}
