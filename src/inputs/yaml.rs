//! YAML with the place of every scalar, for compose files and CI definitions.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::shell::{Script, Variables};
use super::spelling::hole;
use crate::source::SourceFile;

const MAX_DEPTH: usize = 64;
/// Aliases could make a list of any length.
const MAX_SCALARS: usize = 2_000;

#[derive(Clone)]
pub(super) enum Yaml {
    Scalar(Rc<Scalar>),
    Sequence(Rc<[Yaml]>),
    Mapping(Rc<[(Rc<Scalar>, Yaml)]>),
}

pub(super) struct Scalar {
    pub text: String,
    pub range: Range<usize>,
    is_plain: bool,
}

impl Scalar {
    pub fn script<'f>(&self, file: &'f SourceFile, expand: impl Fn(&str) -> String) -> Script<'f> {
        Script::embedded(file, self.range.clone(), &expand(&self.text))
    }

    /// Whether YAML's own typing may change how it is spelt, as for `True`, `010` or `1.10`.
    fn may_be_respelt(&self) -> bool {
        let text = self.text.to_lowercase();
        let is_odd_number = text.parse::<f64>().is_ok_and(|number| number.to_string() != text)
            || text.starts_with("0x");
        let is_odd_word = matches!(&*text, "" | "~" | "null" | "yes" | "no" | "on" | "off")
            || (text.parse::<bool>().is_ok() && text != self.text);
        self.is_plain && (is_odd_number || is_odd_word)
    }
}

impl Yaml {
    pub fn parse(file: &SourceFile) -> Result<Self, String> {
        let start = file.content_start();
        let text = &file.text[start..];
        // The parser counts characters.
        let offsets: Vec<_> =
            if text.is_ascii() { Vec::new() } else { text.char_indices().map(|it| it.0).collect() };
        let offset = |index: usize| {
            start
                + if text.is_ascii() {
                    index.min(text.len())
                } else {
                    offsets.get(index).copied().unwrap_or(text.len())
                }
        };
        let (mut open, mut anchors, mut document) =
            (Vec::<(usize, Vec<Self>)>::new(), FxHashMap::default(), None);
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| {
                format!("it is not YAML: line {}: {}", error.marker().line(), error.info())
            })?;
            let (node, anchor) = match event {
                Event::Scalar(text, style, anchor, _) => {
                    let range = offset(span.start.index())
                        ..offset(span.end.index().max(span.start.index()));
                    (
                        Self::Scalar(Rc::new(Scalar {
                            text: text.into_owned(),
                            range,
                            is_plain: style == ScalarStyle::Plain,
                        })),
                        anchor,
                    )
                }
                Event::Alias(anchor) => {
                    (anchors.get(&anchor).cloned().ok_or("an alias refers to itself")?, 0)
                }
                Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _)
                    if open.len() < MAX_DEPTH =>
                {
                    open.push((anchor, Vec::new()));
                    continue;
                }
                Event::SequenceStart(..) | Event::MappingStart(..) => {
                    return Err("it is too deeply nested".to_owned());
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    let (anchor, members) = open.pop().unwrap_or_default();
                    (
                        if event == Event::MappingEnd {
                            Self::mapping(&members)
                        } else {
                            Self::Sequence(members.into())
                        },
                        anchor,
                    )
                }
                _ => continue,
            };
            anchors.insert(anchor, node.clone());
            match open.last_mut() {
                Some(parent) => parent.1.push(node),
                None => document = Some(node),
            }
        }
        document.ok_or_else(|| "it is empty".to_owned())
    }

    /// Merged entries come first, so that a mapping's own replace them.
    fn mapping(keys_and_values: &[Self]) -> Self {
        let pairs = keys_and_values.chunks_exact(2).filter_map(|pair| match &pair[0] {
            Self::Scalar(key) => Some((key.clone(), pair[1].clone())),
            _ => None,
        });
        let (merges, own): (Vec<_>, Vec<_>) = pairs.partition(|it| it.0.text == "<<");
        let merged = merges
            .iter()
            .flat_map(|it| it.1.items().iter().rev())
            .flat_map(|it| it.entries().iter().cloned());
        Self::Mapping(merged.take(MAX_SCALARS).chain(own).collect())
    }

    pub fn entries(&self) -> &[(Rc<Scalar>, Self)] {
        if let Self::Mapping(entries) = self { entries } else { &[] }
    }

    /// The items of a sequence, or else this node alone.
    pub fn items(&self) -> &[Self] {
        if let Self::Sequence(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rfind(|it| it.0.text == key).map(|it| &it.1)
    }

    pub fn scalar(&self) -> Option<&Scalar> {
        if let Self::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    /// The text under a path of keys.
    pub fn text(&self, path: &[&str]) -> Option<&str> {
        Some(&path.iter().try_fold(self, |node, key| node.get(key))?.scalar()?.text)
    }

    /// The scalars under `key`: one, a list of them, or a list of such lists.
    pub fn scalars(&self, key: &str) -> impl Iterator<Item = &Scalar> {
        self.get(key)
            .into_iter()
            .flat_map(Self::items)
            .flat_map(Self::items)
            .filter_map(Self::scalar)
            .take(MAX_SCALARS)
    }

    /// Adds the mapping under `key` to `variables`, after `expand` has filled in each value.
    pub fn export(
        &self,
        key: &str,
        file: &SourceFile,
        variables: &mut Variables,
        expand: impl Fn(&str, &Variables) -> String,
    ) {
        for (name, value) in self.get(key).map_or(&[][..], Self::entries) {
            // A value with a description is a field of a form.
            let is_form_field = value.get("description").is_some();
            let Some(value) = value.get("value").unwrap_or(value).scalar() else { continue };
            let text = if value.may_be_respelt() || is_form_field || value.text.contains("$[[") {
                hole(&name.text)
            } else {
                expand(&value.text, variables)
            };
            variables.inherit(
                &name.text,
                text,
                file,
                (file.span(name.range.clone()), file.span(value.range.clone())),
            );
        }
    }
}
