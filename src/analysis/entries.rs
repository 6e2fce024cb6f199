//! The arguments and blocks of a body, in the same form for HCL and for JSON, which spells a block as
//! it does an object.

use crate::language::BlockType;
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind, Item};

const COMMENT_KEY: &str = "//";

#[derive(Clone, Copy)]
pub(super) enum Written<'a> {
    Block(&'a Block),
    /// In JSON.
    Object(&'a [Item]),
}

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Value(&'a Expr),
    Block(&'a Block),
    Dynamic(&'a Block),
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub span: Span,
    pub content: Content<'a>,
}

impl<'a> Written<'a> {
    /// What is meant for the provider, as against what `own` says is Terraform's.
    pub fn entries(self, own: Option<&BlockType>) -> Vec<Entry<'a>> {
        let block = match self {
            Self::Block(block) => block,
            Self::Object(items) => {
                let entry = |item: &'a Item| {
                    Some(Entry {
                        name: item.key.as_text().filter(|key| *key != COMMENT_KEY)?,
                        span: item.key.span,
                        content: Content::Value(&item.value),
                    })
                };
                return items.iter().filter_map(entry).collect();
            }
        };
        let arguments = block.body.attributes.iter().map(|argument| Entry {
            name: argument.name(),
            span: argument.key.span,
            content: Content::Value(&argument.value),
        });
        let blocks =
            block.body.blocks.iter().filter_map(|inner| match (inner.kind(), &*inner.labels) {
                ("dynamic", [label]) => Some(Entry {
                    name: &label.name,
                    span: label.span,
                    content: Content::Dynamic(inner),
                }),
                ("dynamic", _) => None,
                ("_", _) if own.is_some() => None,
                (name, _) => {
                    Some(Entry { name, span: inner.kind.span, content: Content::Block(inner) })
                }
            });
        let is_provided = |entry: &Entry| {
            own.is_none_or(|own| match entry.content {
                Content::Value(_) => {
                    own.argument(entry.name).is_none()
                        && own.block(entry.name).is_none()
                        && entry.name != "_"
                }
                _ => own.block(entry.name).is_none(),
            })
        };
        let escaped = block
            .nested("_")
            .filter(|_| own.is_some())
            .flat_map(|inner| Self::Block(inner).entries(None));
        arguments.chain(blocks).filter(is_provided).chain(escaped).collect()
    }

    /// The blocks that a value in JSON stands for, each with its place. `None` if it is no such value.
    pub fn in_json(value: &'a Expr) -> Option<Vec<(Self, Span)>> {
        match &value.kind {
            ExprKind::Null => Some(Vec::new()),
            ExprKind::Object(items) => Some(vec![(Self::Object(items), value.span)]),
            ExprKind::Tuple(each) => {
                each.iter().map(|one| Some((Self::Object(one.as_object()?), one.span))).collect()
            }
            _ => None,
        }
    }
}
