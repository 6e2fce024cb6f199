//! The bodies of blocks, `dynamic` ones included.

use rustc_hash::FxHashSet;

use super::evaluated::Argument;
use super::{
    EvaluatedBlock, Evaluator, FaultKind, Ground, Guard, Instance, Objection, Reach, SightingKind,
};
use crate::language::{BlockType, Place, Role};
use crate::limits::Limit;
use crate::providers::BlockSchema;
use crate::syntax::Block;
use crate::value::Value;

impl<'a> Evaluator<'a, '_> {
    pub(super) fn body(
        &mut self,
        block: &'a Block,
        block_type: &BlockType,
        schema: Option<&BlockSchema>,
    ) -> EvaluatedBlock<'a> {
        let mut arguments = Vec::with_capacity(block.body.attributes.len());
        for attribute in &block.body.attributes {
            let name = attribute.name();
            if block_type.role(name) == Role::Value && !block_type.is_meta_argument(name) {
                let is_plain = attribute.value.is_scalar_literal();
                let computed = (!is_plain).then(|| self.evaluate(&attribute.value));
                let argument = Argument { attribute, computed };
                self.check_built_in(block, block_type, &argument);
                self.check_stored(block_type.place, schema, &argument);
                if let Some(schema) = schema.filter(|_| !(is_plain && self.is_repeat())) {
                    self.check_argument(schema, &argument);
                    self.check_value(schema, &argument);
                }
                arguments.push(argument);
            }
        }
        let mut blocks = Vec::new();
        // A connection is only validated, unless a provisioner uses it.
        let has_provisioner = || {
            block_type.place == Place::Provisioner || block.nested("provisioner").next().is_some()
        };
        for inner in &block.body.blocks {
            if block_type.inner(inner.kind()).place == Place::Connection && !has_provisioner() {
                let mut trial =
                    self.trial(|this| this.nested_block(inner, block_type, None, &mut blocks));
                let validated = self.take_validated(&mut trial);
                self.found.faults.extend(validated);
            } else {
                let schema = schema.and_then(|outer| outer.of_block(inner.generated_type()));
                self.nested_block(inner, block_type, schema.as_ref(), &mut blocks);
            }
        }
        let evaluated = EvaluatedBlock { arguments, blocks, ..EvaluatedBlock::empty(block) };
        if let Some(schema) = schema {
            self.count_generated(schema, block, &evaluated.blocks);
            self.check_relations(schema, &evaluated);
        }
        evaluated
    }

    /// Holds the number of blocks against the schema, for each type that a `dynamic` one adds to.
    fn count_generated(
        &mut self,
        schema: &BlockSchema,
        block: &'a Block,
        blocks: &[EvaluatedBlock<'a>],
    ) {
        let mut counted = FxHashSet::default();
        for dynamic in block.nested("dynamic") {
            let kind = dynamic.generated_type();
            let is_first = schema.picked(kind).next().is_some() && counted.insert(kind);
            let Some(for_each) = dynamic
                .value("for_each")
                .filter(|_| is_first && dynamic.nested("content").count() == 1)
            else {
                continue;
            };
            let alike = blocks.iter().filter(|other| other.kind == kind);
            let sure = alike.clone().filter(|other| other.reach == Reach::Always).count();
            let objection =
                Objection::to_count(schema, kind, for_each.span, sure).filter(|objection| {
                    matches!(objection.ground, Ground::TooManyBlocks { .. })
                        || sure == alike.count()
                });
            if let Some(objection) = objection {
                self.object_to(for_each, objection, Vec::new());
            }
        }
    }

    /// Hands the current instance to the observer, unless it does not run or is out of focus.
    pub(super) fn observe(&mut self, block: EvaluatedBlock<'a>) {
        let is_examined = || self.focus.zip(self.site()).is_none_or(|(it, site)| it.examines(site));
        let Some(reach) = self.presence.filter(|_| self.observer.is_some() && is_examined()) else {
            return;
        };
        let instance =
            Instance { context: self.context(), block: EvaluatedBlock { reach, ..block } };
        if self.observer.as_mut().is_some_and(|observer| observer(&instance)) {
            self.observed += 1;
        }
    }

    fn nested_block(
        &mut self,
        block: &'a Block,
        outer: &BlockType,
        schema: Option<&BlockSchema>,
        blocks: &mut Vec<EvaluatedBlock<'a>>,
    ) {
        let block_type = outer.inner(block.kind());
        // These run only at apply or destroy, or merely warn.
        let is_optional = outer.place == Place::Check
            || (block_type.place == Place::Provisioner && block.value("when").is_some());
        let trial = self.trial(|this| match block_type.place {
            _ if block_type.declares.is_some() => {}
            Place::Foreign => {}
            Place::Dynamic => this.dynamic(block, block_type, schema, blocks),
            Place::Condition => {
                if let Some(test) = this.failing_condition(block)
                    && block.kind() == "precondition"
                {
                    this.fail(test, FaultKind::Precondition(block), Vec::new());
                }
            }
            place => {
                blocks.push(this.body(
                    block,
                    block_type,
                    schema.filter(|_| place == Place::Nested),
                ));
            }
        });
        self.commit(trial, if is_optional { Reach::Maybe } else { Reach::Always }, None);
    }

    fn dynamic(
        &mut self,
        block: &'a Block,
        block_type: &BlockType,
        schema: Option<&BlockSchema>,
        blocks: &mut Vec<EvaluatedBlock<'a>>,
    ) {
        let (Some(for_each), Some(iterator)) = (block.value("for_each"), block.iterator_name())
        else {
            return;
        };
        let collection = self.evaluate(for_each);
        let collection =
            self.iterable(for_each, for_each, collection).unwrap_or_else(Value::anything);
        for pass in self.passes(for_each, &collection, Limit::Instances) {
            let members = [("key".into(), pass.key.clone()), ("value".into(), pass.value.clone())];
            let symbol = Value::object(members.into_iter().collect());
            let iteration = (format!("{iterator}.key").into(), pass.key.clone());
            let reach = pass.reach();
            let generate = |this: &mut Self| {
                for content in block.nested("content") {
                    if reach == Reach::Always && this.callers.is_empty() {
                        this.sight(for_each, SightingKind::Content);
                    }
                    let evaluated = this.body(content, block_type.inner(content.kind()), schema);
                    blocks.push(EvaluatedBlock {
                        kind: block.generated_type(),
                        reach,
                        ..evaluated
                    });
                }
            };
            self.with_symbols([(iterator, symbol)], Some(iteration), |this| {
                this.guarded(reach, Guard::Repetition(for_each), generate);
            });
        }
    }
}
