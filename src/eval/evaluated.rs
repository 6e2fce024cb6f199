//! Blocks with the values of their arguments. There can be too many to keep, so each instance is
//! handed to an [`Observer`] and then dropped.

use std::collections::BTreeMap;

use super::{Context, Evaluator, Program, Reach};
use crate::providers::BlockSchema;
use crate::source::Name;
use crate::syntax::{Attribute, Block};
use crate::value::{Marks, Type, Value};

/// One instance of a declaration that is a block.
pub struct Instance<'a> {
    pub context: Context<'a>,
    pub block: EvaluatedBlock<'a>,
}

pub struct EvaluatedBlock<'a> {
    /// For one that `dynamic` generates, the type that it names.
    pub kind: &'a str,
    /// For one that `dynamic` generates, its `content`.
    pub written: &'a Block,
    /// Whether it is sure to be there, once the block around it is.
    pub reach: Reach,
    /// Without those that Terraform itself consumes, such as `count`.
    pub arguments: Vec<Argument<'a>>,
    /// In order, with `dynamic` ones expanded.
    pub blocks: Vec<Self>,
}

pub struct Argument<'a> {
    pub attribute: &'a Attribute,
    /// `None` for a plain literal, which is only made a value if someone asks.
    pub computed: Option<Value>,
}

/// Gets each instance, and says whether it has made something of it. An instance that is like an
/// earlier one of which it has not, is left out.
pub type Observer<'o, 'a> = &'o mut dyn FnMut(&Instance<'a>) -> bool;

impl<'a> Argument<'a> {
    pub fn value(&self, program: &Program<'a>) -> Value {
        self.computed
            .clone()
            .unwrap_or_else(|| Evaluator::new(program).evaluate(&self.attribute.value))
    }
}

impl<'a> EvaluatedBlock<'a> {
    pub(super) fn empty(written: &'a Block) -> Self {
        let (arguments, blocks) = Default::default();
        Self { kind: written.kind(), written, reach: Reach::Always, arguments, blocks }
    }

    pub fn argument(&self, name: &str) -> Option<&Argument<'a>> {
        self.arguments.iter().rfind(|argument| argument.attribute.name() == name)
    }

    /// What is written in it: the value of each argument, and a list of objects for each type of block.
    pub fn members(
        &self,
        program: &Program<'a>,
        schema: Option<&BlockSchema>,
    ) -> Vec<(Name, Value)> {
        let hide = |name: &str, value: Value| {
            let is_secret =
                program.is_secret(&value) || schema.is_some_and(|schema| schema.is_secret(name));
            (Name::from(name), value.marked(if is_secret { Marks::HIDDEN } else { Marks::empty() }))
        };
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        self.blocks.iter().for_each(|block| by_kind.entry(block.kind).or_default().push(block));
        let list = |(kind, blocks): (&str, Vec<&Self>)| {
            let inner = schema.and_then(|schema| schema.of_block(kind));
            let objects = blocks.iter().map(|block| {
                Value::object(block.members(program, inner.as_ref()).into_iter().collect())
            });
            let is_sure = blocks.iter().all(|block| block.reach == Reach::Always);
            hide(kind, if is_sure { Value::tuple(objects) } else { Value::some(Type::Sequence) })
        };
        let arguments = self
            .arguments
            .iter()
            .map(|argument| hide(argument.attribute.name(), argument.value(program)));
        arguments.chain(by_kind.into_iter().map(list)).collect()
    }

    /// Whether it is sure to be there, and all that it holds is known.
    pub(super) fn is_known(&self) -> bool {
        self.reach == Reach::Always
            && self
                .arguments
                .iter()
                .all(|argument| argument.computed.as_ref().is_none_or(Value::is_known))
            && self.blocks.iter().all(Self::is_known)
    }

    /// The arguments of this block, and of those in it at any depth.
    pub fn all_arguments(&self) -> impl Iterator<Item = &Argument<'a>> {
        let mut pending = vec![self];
        let blocks = std::iter::from_fn(move || {
            pending.pop().inspect(|block| pending.extend(block.blocks.iter().rev()))
        });
        blocks.flat_map(|block| &block.arguments)
    }
}
