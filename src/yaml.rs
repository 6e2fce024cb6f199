//! Builds a tree of any kind from YAML text.

use std::ops::Range;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};

use crate::limits::Limit;

pub struct Scalar<'t> {
    pub text: &'t str,
    /// Counted in characters.
    pub range: Range<usize>,
    /// Whether it has no quotes, so that YAML gives it a type by how it looks.
    pub is_plain: bool,
}

pub enum Node<'t, T> {
    Scalar(Scalar<'t>),
    Sequence(Vec<T>),
    /// Keys alternate with their values.
    Mapping(Vec<T>),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not YAML: line {}: {}", .0.marker().line(), .0.info())]
    Syntax(ScanError),
    #[error("an alias refers to itself")]
    Recursion,
    #[error("it has more than {0}")]
    Limit(Limit),
}

/// The tree of each document. `build` gets every node, and whether it has a tag, after its members.
/// An alias is a clone, so that should be cheap.
pub fn read<T: Clone, E: From<Error>>(
    text: &str,
    mut build: impl FnMut(Node<T>, bool) -> Result<T, E>,
) -> Result<Vec<T>, E> {
    struct Open<T> {
        anchor: usize,
        is_tagged: bool,
        members: Vec<T>,
    }
    let (mut open, mut documents) = (Vec::<Open<T>>::new(), Vec::new());
    let mut anchors = FxHashMap::<usize, T>::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(Error::Syntax)?;
        let (tree, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let range = span.start.index()..span.end.index().max(span.start.index());
                let scalar = Scalar { text: &text, range, is_plain: style == ScalarStyle::Plain };
                (build(Node::Scalar(scalar), tag.is_some())?, anchor)
            }
            Event::Alias(anchor) => (anchors.get(&anchor).ok_or(Error::Recursion)?.clone(), 0),
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                open.push(Open { anchor, is_tagged: tag.is_some(), members: Vec::new() });
                Limit::ValueDepth.admit(open.len()).map_err(Error::Limit)?;
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { anchor, is_tagged, members }) = open.pop() else { continue };
                let node = if event == Event::MappingEnd { Node::Mapping } else { Node::Sequence };
                (build(node(members), is_tagged)?, anchor)
            }
            _ => continue,
        };
        if anchor > 0 {
            anchors.insert(anchor, tree.clone());
        }
        open.last_mut().map_or(&mut documents, |parent| &mut parent.members).push(tree);
    }
    Ok(documents)
}
