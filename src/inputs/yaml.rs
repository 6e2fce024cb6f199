//! YAML with the place of every scalar, for compose files and CI definitions.

use std::ops::Range;
use std::sync::Arc;

use super::shell::{Script, Variables};
use super::spelling::hole;
use crate::diag::Reason;
use crate::limits::Limit;
use crate::source::{FileId, SourceFile, Span};
use crate::yaml::{self, Node};

#[derive(Clone)]
pub(super) enum Yaml {
    Scalar(Arc<Scalar>),
    Sequence(Arc<[Yaml]>),
    Mapping(Arc<[(Arc<Scalar>, Yaml)]>),
    /// GitLab's `!reference`, with the keys that lead to what it stands for.
    Reference(Arc<[Yaml]>),
    /// A collection with another tag, which may stand for anything.
    Tagged,
}

#[derive(Clone)]
pub(super) struct Scalar {
    pub text: String,
    pub file: FileId,
    pub range: Range<usize>,
    pub is_plain: bool,
}

impl Scalar {
    pub fn span(&self) -> Span {
        Span::new(self.file, self.range.clone())
    }

    /// Its text, or a hole if that is not sure.
    pub fn spelling(&self) -> String {
        if self.may_be_respelt() { hole(&self.text) } else { self.text.clone() }
    }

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

impl From<yaml::Error> for Reason {
    fn from(error: yaml::Error) -> Self {
        if let yaml::Error::Limit(limit) = error { limit.into() } else { Self::unread(error) }
    }
}

impl Yaml {
    pub fn parse(file: &SourceFile) -> Result<Self, Reason> {
        let start = file.content_start();
        let text = &file.text[start..];

        // Each tree comes with its size, which aliases could make as large as they like.
        let build = |node: Node<(Self, usize)>, tag: Option<&str>| {
            let (tree, sizes): (_, Vec<_>) = match node {
                Node::Sequence(keys) if tag == Some("!reference") => {
                    let (keys, sizes): (Vec<_>, _) = keys.into_iter().unzip();
                    (Self::Reference(keys.into()), sizes)
                }
                Node::Sequence(_) | Node::Mapping(_) if tag.is_some() => (Self::Tagged, Vec::new()),
                Node::Scalar(yaml::Scalar { text, range, is_plain, .. }) => {
                    let range = start + range.start..start + range.end;
                    (
                        Self::Scalar(Arc::new(Scalar {
                            text: text.to_owned(),
                            range,
                            file: file.id,
                            is_plain,
                        })),
                        Vec::new(),
                    )
                }
                Node::Sequence(members) => {
                    let (members, sizes): (Vec<_>, _) = members.into_iter().unzip();
                    (Self::Sequence(members.into()), sizes)
                }
                Node::Mapping(members) => {
                    let (members, sizes): (Vec<_>, Vec<_>) = members.into_iter().unzip();
                    // Merging copies entries, so that must not start on too many.
                    Limit::PipelineNodes.admit(sizes.iter().sum())?;
                    (Self::mapping(&members), sizes)
                }
            };
            let size = 1 + sizes.iter().sum::<usize>();
            Limit::PipelineNodes.admit(size)?;
            Ok::<_, Reason>((tree, size))
        };
        let last = yaml::read(text, build)?.pop();
        last.map(|(document, _)| document).ok_or_else(|| Reason::unread("it is empty"))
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
        Self::Mapping(merged.chain(own).collect())
    }

    pub fn entries(&self) -> &[(Arc<Scalar>, Self)] {
        if let Self::Mapping(entries) = self { entries } else { &[] }
    }

    /// The items of a sequence, or else this node alone.
    pub fn items(&self) -> &[Self] {
        if let Self::Sequence(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rfind(|it| it.0.text == key).map(|it| &it.1)
    }

    pub fn has_tag(&self) -> bool {
        match self {
            Self::Scalar(_) => false,
            Self::Sequence(items) => items.iter().any(Self::has_tag),
            Self::Mapping(entries) => entries.iter().any(|(_, value)| value.has_tag()),
            Self::Reference(_) | Self::Tagged => true,
        }
    }

    /// From its first scalar to its last, as far as those are written in order.
    pub fn extent(&self) -> Option<Span> {
        let (first, last) = match self {
            Self::Scalar(scalar) => return Some(scalar.span()),
            Self::Sequence(items) => (items.first()?.extent()?, items.last()?.extent()),
            Self::Mapping(entries) => (entries.first()?.0.span(), entries.last()?.1.extent()),
            Self::Reference(_) | Self::Tagged => return None,
        };
        let last = last.filter(|last| last.file == first.file && last.end() >= first.end());
        Some(last.map_or(first, |last| first.to(last)))
    }

    /// The items under `key`, if there are any.
    pub fn list(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// The entries under `key`, if there are any.
    pub fn table(&self, key: &str) -> &[(Arc<Scalar>, Self)] {
        self.get(key).map_or(&[], Self::entries)
    }

    /// The text of all of its scalars but the keys.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Scalar(scalar) => vec![&scalar.text],
            Self::Sequence(items) => items.iter().flat_map(Self::texts).collect(),
            Self::Mapping(entries) => entries.iter().flat_map(|(_, value)| value.texts()).collect(),
            Self::Reference(_) | Self::Tagged => Vec::new(),
        }
    }

    /// Whether each of its keys is one of `known`.
    pub fn has_only(&self, known: &[&str]) -> bool {
        self.entries().iter().all(|(key, _)| known.contains(&key.text.as_str()))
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
    }

    /// Adds the mapping under `key` to `variables`, after `expand` has filled in each value. One value
    /// does not see another of the same mapping.
    pub fn export(
        &self,
        key: &str,
        file: &SourceFile,
        variables: &mut Variables,
        expand: impl Fn(&str, &Variables) -> String,
    ) {
        let Some(mapping) = self.get(key) else { return };
        let outer = variables.clone();
        for (name, value) in mapping.entries() {
            // A value with a description is a field of a form.
            let is_form_field = value.get("description").is_some();
            let Some(value) = value.get("value").unwrap_or(value).scalar() else { continue };
            let text = if value.may_be_respelt() || is_form_field || value.text.contains("$[[") {
                hole(&name.text)
            } else {
                expand(&value.text, &outer)
            };
            variables.inherit(&name.text, text, file, (name.span(), value.span()));
        }
    }
}
