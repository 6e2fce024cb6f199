//! Finds the key or the word of a configuration that its schema does not have, to say what was meant.

use std::ops::Range;

use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::file::Mistake;
use super::schema;
use crate::diag::wording;
use crate::rules::Rule;

pub(super) fn unknown_word(text: &str) -> Option<Mistake> {
    let table = DeTable::parse(text).ok()?;
    find(&schema::inlined(), table.span(), &DeValue::Table(table.into_inner()))
}

/// The same within the value of one of a rule's keys.
pub(super) fn unknown_option(rule: &Rule, key: &str, value: &toml::Value) -> Option<String> {
    let text = value.to_string();
    let value = DeValue::parse(&text).ok()?;
    let (_, message) =
        find(schema::inlined_properties(rule).get(key)?, value.span(), value.get_ref())?;
    Some(message)
}

pub(super) fn unknown(noun: &str, name: &str, known: &[&str]) -> String {
    let all = || format!("there are `{}`", known.join("`, `"));
    let help =
        wording::related(name, known.iter().copied()).map_or_else(all, wording::did_you_mean);
    format!("unknown {noun} `{name}`; {help}")
}

/// `schema`, and all that it is a choice or a combination of.
fn alternatives(schema: &Json) -> Vec<&Json> {
    let inner =
        ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    std::iter::once(schema).chain(inner.flat_map(alternatives)).collect()
}

fn find(schema: &Json, span: Range<usize>, value: &DeValue) -> Option<Mistake> {
    let find_in = |schema, value: &Spanned<DeValue>| find(schema, value.span(), value.get_ref());
    let mut forms = alternatives(schema).into_iter();
    match value {
        DeValue::String(word) => {
            let words = forms.flat_map(|form| {
                form["enum"].as_array().into_iter().flatten().chain([&form["const"]])
            });
            let words: Vec<_> = words.filter_map(Json::as_str).collect();
            (!words.is_empty() && !words.contains(&&**word))
                .then(|| (span, unknown("value", word, &words)))
        }
        DeValue::Array(items) => items.iter().find_map(|item| find_in(&schema["items"], item)),
        DeValue::Table(table) => {
            let closed = forms.find(|form| form["additionalProperties"] == false)?;
            let properties = closed["properties"].as_object()?;
            table.iter().find_map(|(key, value)| {
                let Some(inner) = properties.get(&**key.get_ref()) else {
                    let known: Vec<_> = properties.keys().map(String::as_str).collect();
                    return Some((key.span(), unknown("key", key.get_ref(), &known)));
                };
                find_in(inner, value)
            })
        }
        _ => None,
    }
}
