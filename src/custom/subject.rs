//! A block as a rule sees it in `self`.

use std::collections::{BTreeMap, BTreeSet};

use super::definition::Reads;
use crate::eval::{EvaluatedBlock, Program, Reach};
use crate::inputs::Refusal;
use crate::language::{BlockType, Others};
use crate::providers::{BlockSchema, Shape};
use crate::source::Name;
use crate::syntax::{Attribute, Block};
use crate::value::{Marks, Type, Value};

/// The arguments that are no values, and are given as they are written.
const WRITTEN: [&str; 3] = ["type", "provider", "depends_on"];

#[derive(Clone, Copy)]
pub(super) struct Subject<'s, 'a> {
    pub program: &'s Program<'a>,
    pub reads: &'s Reads,
    pub written: &'a Block,
    /// `None` for a block that Terraform does not evaluate.
    pub evaluated: Option<&'s EvaluatedBlock<'a>>,
    pub block_type: &'s BlockType,
    pub schema: Option<&'s BlockSchema>,
}

impl<'a> Subject<'_, 'a> {
    /// An object with its members that are `wanted`. Those that the rule reads and it does not set are there too.
    pub fn value(self, is_wanted: &dyn Fn(&str) -> bool) -> Value {
        let names = self.reads.names.iter().filter(|name| is_wanted(name));
        let mut members: BTreeMap<Name, Value> =
            names.filter_map(|name| Some((name.clone(), self.unset(name)?))).collect();
        for attribute in
            self.written.body.attributes.iter().filter(|attribute| is_wanted(attribute.name()))
        {
            let value = self.argument(attribute);
            let is_secret = self.program.is_secret(&value)
                || self.schema.is_some_and(|schema| schema.is_secret(attribute.name()));
            members.insert(
                attribute.key.name.clone(),
                if is_secret { value.marked(Marks::HIDDEN) } else { value },
            );
        }

        let kinds: BTreeSet<_> = self
            .written
            .body
            .blocks
            .iter()
            .map(Block::generated_type)
            .filter(|kind| is_wanted(kind))
            .collect();
        members.extend(kinds.into_iter().map(|kind| (kind.into(), self.blocks(kind))));
        Value::object(members.into_iter().collect())
    }

    /// `None` if the block can have no such member.
    fn unset(self, name: &str) -> Option<Value> {
        let (nothing, no_blocks) = (Value::null(Type::Dynamic), Value::tuple([]));
        match self.schema {
            _ if self.block_type.block(name).is_some() => Some(no_blocks),
            _ if self.block_type.argument(name).is_some() => Some(nothing),
            Some(schema) if schema.admitted(name).any(Shape::takes_blocks) => Some(no_blocks),
            Some(schema) if schema.admitted(name).any(Shape::is_settable) => Some(nothing),
            Some(schema) if schema.admitted(name).next().is_some() => Some(Value::anything()),
            Some(schema) if !schema.is_open() => None,
            None if self.block_type.others == Others::Nothing => None,
            _ if self.block_type.others == Others::Provided && self.reads.lists.contains(name) => {
                Some(no_blocks)
            }
            _ => Some(nothing),
        }
    }

    fn argument(self, attribute: &'a Attribute) -> Value {
        match self.evaluated.and_then(|block| block.argument(attribute.name())) {
            Some(argument) => argument.value(self.program),
            None if WRITTEN.contains(&attribute.name()) => {
                Value::string(self.program.quote(attribute.value.span).to_string())
            }
            None if Refusal::of_constant(&attribute.value).is_none() => {
                self.program.evaluate_in(None, &attribute.value).0
            }
            None => Value::some(Type::Top),
        }
    }

    fn blocks(self, kind: &str) -> Value {
        let schema = self.schema.and_then(|outer| outer.of_block(kind));
        let inner = |written, evaluated| {
            let subject = Subject {
                written,
                evaluated,
                block_type: self.block_type.inner(kind),
                schema: schema.as_ref(),
                ..self
            };
            let object = subject.value(&|_| true);
            match (written.label(0), object.fields()) {
                (Some(label), Some(fields)) => {
                    let others = fields
                        .iter()
                        .filter(|(name, _)| *name != "label")
                        .map(|(name, member)| (name.clone(), member.clone()));
                    Value::object(others.chain([("label".into(), Value::string(label))]).collect())
                }
                _ => object,
            }
        };
        let generated: Vec<_> = self
            .evaluated
            .iter()
            .flat_map(|block| &block.blocks)
            .filter(|block| block.kind == kind)
            .collect();
        if generated.is_empty() {
            return Value::tuple(
                self.written
                    .body
                    .blocks
                    .iter()
                    .filter(|block| block.kind() == kind)
                    .map(|block| inner(block, None)),
            );
        }
        if generated.iter().any(|block| block.reach == Reach::Maybe) {
            return Value::some(Type::Sequence);
        }
        Value::tuple(generated.into_iter().map(|block| inner(block.written, Some(block))))
    }
}
