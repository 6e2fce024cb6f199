//! The bodies of blocks, `dynamic` ones included.

use super::{Evaluator, FaultKind, Reach, SightingKind};
use crate::limits::Limit;
use crate::model::{Place, Role, iterator_name};
use crate::syntax::Block;
use crate::value::Value;

impl<'a> Evaluator<'a, '_> {
    /// Evaluates the last of `blocks`, and returns the values of its own arguments.
    pub(super) fn body(
        &mut self,
        blocks: &mut Vec<&'a Block>,
        place: Place,
    ) -> Vec<(&'a str, Value)> {
        let Some(&block) = blocks.last() else { return Vec::new() };
        let (mut arguments, is_watched) = (Vec::new(), self.program.watches_all_arguments);
        for attribute in &block.body.attributes {
            let name = attribute.name();
            let is_read =
                blocks.len() == 1 && matches!(name, "input" | "triggers_replace" | "value");
            if place.role(name) != Role::Value
                || place.is_meta_argument(name)
                || (attribute.value.is_scalar_literal() && !is_read && !is_watched)
            {
                continue;
            }
            let value = self.evaluate(&attribute.value);
            if (is_watched || !value.deep_marks().is_empty()) && place != Place::Output {
                self.sight(
                    &attribute.value,
                    SightingKind::Argument(blocks.clone(), attribute, value.clone()),
                );
            }
            if is_read {
                arguments.push((name, value));
            }
        }
        for inner in &block.body.blocks {
            blocks.push(inner);
            self.nested_block(inner, blocks, place);
            blocks.pop();
        }
        arguments
    }

    fn nested_block(&mut self, block: &'a Block, blocks: &mut Vec<&'a Block>, outer: Place) {
        // These run only at apply or destroy, or merely warn.
        let is_optional = outer == Place::Check
            || block.value("when").is_some() && outer.inner(block.kind()) == Place::Provisioner;
        let trial = self.trial(|this| match outer.inner(block.kind()) {
            Place::Foreign => {}
            Place::Dynamic => this.dynamic(block, blocks),
            Place::Condition => {
                if let Some(test) =
                    this.failing_condition(block).filter(|_| block.kind() == "precondition")
                {
                    this.fail(test, FaultKind::Precondition, Vec::new());
                }
            }
            place => drop(this.body(blocks, place)),
        });
        self.commit(trial, if is_optional { Reach::Maybe } else { Reach::Always }, None);
    }

    fn dynamic(&mut self, block: &'a Block, blocks: &mut Vec<&'a Block>) {
        let (Some(for_each), Some(iterator)) = (block.value("for_each"), iterator_name(block))
        else {
            return;
        };
        let collection = self.evaluate(for_each);
        let collection =
            self.iterable(for_each, for_each, collection).unwrap_or_else(Value::anything);
        for pass in self.passes(for_each, &collection, Limit::Instances) {
            let symbol = Value::object(
                [("key".into(), pass.key.clone()), ("value".into(), pass.value.clone())]
                    .into_iter()
                    .collect(),
            );
            let iteration = (format!("{iterator}.key").into(), pass.key.clone());
            self.with_symbols([(iterator, symbol)], Some(iteration), |this| {
                this.guarded(pass.reach(), for_each, |this| {
                    for content in block.nested("content") {
                        if pass.reach() == Reach::Always {
                            this.sight(for_each, SightingKind::Content);
                        }
                        blocks.push(content);
                        this.body(blocks, Place::Nested);
                        blocks.pop();
                    }
                });
            });
        }
    }
}
