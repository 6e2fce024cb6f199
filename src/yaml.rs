//! Builds a tree of any kind from YAML text. Terraform and the CI systems all read it as libyaml does.

use std::io::Read;
use std::ops::Range;
use std::sync::LazyLock;

use libyaml_safer::{
    EventData, MappingStyle, Mark, Parser, ScalarStyle, Scanner, SequenceStyle, Token, TokenData,
};
use regex_lite::Regex;
use rustc_hash::FxHashMap;

use crate::limits::Limit;

pub struct Scalar<'t> {
    pub text: &'t str,
    pub range: Range<usize>,
    /// Whether it has no quotes, so that YAML gives it a type by how it looks.
    pub is_plain: bool,
    /// Whether it stands between brackets or braces.
    pub is_in_flow: bool,
}

pub enum Node<'t, T> {
    Scalar(Scalar<'t>),
    Sequence(Vec<T>),
    /// Keys alternate with their values.
    Mapping(Vec<T>),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not YAML: line {line}: {problem}")]
    Syntax { line: u64, problem: &'static str },
    #[error("it has more than {0}")]
    Limit(Limit),
}

impl From<libyaml_safer::Error> for Error {
    fn from(error: libyaml_safer::Error) -> Self {
        mistake(error.problem_mark().unwrap_or_default(), error.problem())
    }
}

/// A collection whose members are being read.
struct Open<T> {
    anchor: Option<String>,
    tag: Option<String>,
    is_flow: bool,
    members: Vec<T>,
}

fn mistake(place: Mark, problem: &'static str) -> Error {
    Error::Syntax { line: place.line + 1, problem }
}

/// libyaml-safer panics on a tag that runs into a comma, so a copy with blanks there is scanned.
fn refuse_tags_before_commas(text: &str) -> Result<(), Error> {
    static SUSPECT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\B(!<[^>\s]*>|![^\s,]*),").expect("the pattern is valid"));
    let has_comma =
        |rest: &str| rest.split(char::is_whitespace).next().is_some_and(|it| it.contains(','));
    if !text.split('!').skip(1).any(has_comma) || !SUSPECT.is_match(text) {
        return Ok(());
    }
    let (copy, mut scanner) = (SUSPECT.replace_all(text, "$1 "), Scanner::new());
    scanner.set_input(copy.as_bytes().chain(&b"\n"[..]));
    let is_comma = |mark: Mark| {
        usize::try_from(mark.index).is_ok_and(|at| text.as_bytes().get(at) == Some(&b','))
    };
    scanner.try_for_each(|token| match token? {
        Token { data: TokenData::Tag { .. }, end_mark, .. } if is_comma(end_mark) => {
            Err(mistake(end_mark, "a tag runs into a comma"))
        }
        _ => Ok(()),
    })
}

/// The tree of each document. `build` gets every node with its tag, after its members. An alias is
/// a clone, so that should be cheap.
pub fn read<T: Clone, E: From<Error>>(
    text: &str,
    mut build: impl FnMut(Node<T>, Option<&str>) -> Result<T, E>,
) -> Result<Vec<T>, E> {
    refuse_tags_before_commas(text)?;
    let (mut open, mut documents) = (Vec::<Open<T>>::new(), Vec::new());
    let (mut anchors, mut parser) = (FxHashMap::<String, T>::default(), Parser::new());
    // libyaml-safer panics on a block scalar that lacks its last line break.
    let lacks_break = !text.ends_with('\n');
    parser.set_input(text.as_bytes().chain(&b"\n"[..usize::from(lacks_break)]));
    for event in parser {
        let event = event.map_err(Error::from)?;
        let is_flow = matches!(
            event.data,
            EventData::SequenceStart { style: SequenceStyle::Flow, .. }
                | EventData::MappingStart { style: MappingStyle::Flow, .. }
        );
        let (tree, anchor) = match event.data {
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let offset =
                    |mark: Mark| usize::try_from(mark.index).unwrap_or_default().min(text.len());
                let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
                let has_added_break = is_block
                    && lacks_break
                    && event.end_mark.index > text.len() as u64
                    && !text.rsplit('\n').next().unwrap_or_default().trim().is_empty();
                let scalar = Scalar {
                    text: if has_added_break {
                        value.strip_suffix('\n').unwrap_or(&value)
                    } else {
                        &value
                    },
                    range: offset(event.start_mark)..offset(event.end_mark),
                    is_plain: style == ScalarStyle::Plain || (is_block && value.is_empty()),
                    is_in_flow: open.last().is_some_and(|parent| parent.is_flow),
                };
                (build(Node::Scalar(scalar), tag.as_deref())?, anchor)
            }
            EventData::Alias { anchor } => (
                anchors
                    .get(&anchor)
                    .cloned()
                    .ok_or(mistake(event.start_mark, "an alias has no anchor before it"))?,
                None,
            ),
            EventData::SequenceStart { anchor, tag, .. }
            | EventData::MappingStart { anchor, tag, .. } => {
                open.push(Open { anchor, tag, is_flow, members: Vec::new() });
                Limit::ValueDepth.admit(open.len()).map_err(Error::Limit)?;
                continue;
            }
            end @ (EventData::SequenceEnd | EventData::MappingEnd) => {
                let Some(Open { anchor, tag, members, .. }) = open.pop() else { continue };
                let node =
                    if end == EventData::MappingEnd { Node::Mapping } else { Node::Sequence };
                (build(node(members), tag.as_deref())?, anchor)
            }
            _ => continue,
        };
        anchors.extend(anchor.map(|anchor| (anchor, tree.clone())));
        open.last_mut().map_or(&mut documents, |parent| &mut parent.members).push(tree);
    }
    Ok(documents)
}
