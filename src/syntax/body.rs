//! Blocks and attributes.

use super::{Expr, ExprKind, Ident};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub key: Ident,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Ident,
    pub labels: Vec<Ident>,
    pub body: Body,
    pub span: Span,
    /// Set when the body did not parse. It holds every name that looks like an attribute's.
    pub broken: Option<Box<[Ident]>>,
}

impl Attribute {
    pub fn name(&self) -> &str {
        &self.key.name
    }

    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }
}

impl Block {
    pub fn kind(&self) -> &str {
        &self.kind.name
    }

    /// The type of the blocks that it stands for, which for a `dynamic` one is its label.
    pub fn generated_type(&self) -> &str {
        if self.kind() == "dynamic" { self.label(0).unwrap_or(self.kind()) } else { self.kind() }
    }

    /// The name by which a `dynamic` block's content reads the current element.
    pub fn iterator_name(&self) -> Option<&str> {
        self.value("iterator").map_or(self.label(0), Expr::as_keyword)
    }

    pub fn label(&self, index: usize) -> Option<&str> {
        self.labels.get(index).map(|label| label.name.as_str())
    }

    /// The block's type and labels.
    pub fn header(&self) -> Span {
        self.kind.span.to(self.labels.last().unwrap_or(&self.kind).span)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.body.attribute(name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    /// The argument `name`, if it is written as a bool.
    pub fn flag(&self, name: &str) -> Option<bool> {
        match &self.value(name)?.kind {
            ExprKind::Bool(flag) => Some(*flag),
            ExprKind::String(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// Whether it has the type and the labels of `other`.
    pub fn has_address_of(&self, other: &Self) -> bool {
        self.kind() == other.kind() && self.label_names().eq(other.label_names())
    }

    fn label_names(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(|label| &*label.name)
    }

    pub fn nested<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Self> {
        self.body.blocks_of(kind)
    }
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name() == name)
    }

    /// The block of this body that holds `span`.
    pub fn block_at(&self, span: Span) -> Option<&Block> {
        let after = self.blocks.partition_point(|it| it.span.start() <= span.start());
        self.blocks[..after].last().filter(|it| it.span.contains(span))
    }

    /// The blocks that hold `span`, outermost first, and the argument that does.
    pub fn enclosing(&self, span: Span) -> (Vec<&Block>, Option<&Attribute>) {
        let blocks: Vec<_> =
            std::iter::successors(self.block_at(span), |outer| outer.body.block_at(span)).collect();
        let attributes = &blocks.last().map_or(self, |block| &block.body).attributes;
        let after =
            attributes.partition_point(|attribute| attribute.key.span.start() <= span.start());
        (blocks, attributes[..after].last().filter(|attribute| attribute.span().contains(span)))
    }

    /// The attributes of this body and of the blocks in it, at any depth.
    pub fn all_attributes(&self) -> impl Iterator<Item = &Attribute> {
        let mut pending = vec![self];
        let bodies = std::iter::from_fn(move || {
            pending.pop().inspect(|body| pending.extend(body.blocks.iter().map(|it| &it.body)))
        });
        bodies.flat_map(|body| &body.attributes)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind() == kind)
    }
}
