//! Resources, and what a reference to one gives.

use super::attributes::ProvidedObject;
use super::{EvaluatedBlock, Evaluator, Program, Reach, reads_stack};
use crate::language::DeclKind;
use crate::model::Decl;
use crate::providers::{BlockSchema, Flags};
use crate::source::{Name, Span};
use crate::syntax::Block;
use crate::value::{Attributes, Facts, Marks, OriginKind, Type, Value};

const BUILT_IN: &str = "terraform_data";

/// Whether a reference to `decl` gives the same for each instance and in each run, whatever its arguments.
pub(super) fn is_uniform(decl: &Decl) -> bool {
    !decl.passes_arguments_on() && !reads_stack(decl)
}

impl<'a> Evaluator<'a, '_> {
    /// Evaluates a resource, or another block that has no value of its own.
    pub(super) fn provided_block(&mut self, decl: &Decl<'a>, block: &'a Block) -> Value {
        let (project, block_type) = (self.program.project, decl.kind().block_type());
        let schema = self.top.zip(self.site()).and_then(|(top, site)| project.schema(top, site));
        let deferral = (decl.kind() == DeclKind::Data).then(|| self.deferral_of(decl)).flatten();
        let is_uniform = is_uniform(decl) && !self.reads_arguments;
        let mut uniform = self.frame.values[decl.id.index()]
            .clone()
            .filter(|_| is_uniform && decl.switch().is_none());
        if self.focus.zip(self.site()).is_some_and(|(focus, site)| focus.skips_body(project, site))
        {
            let blank = EvaluatedBlock::empty(block);
            let value = uniform.unwrap_or_else(|| {
                instance(self.program, decl, &blank, schema, deferral, Vec::new())
            });
            return self.expand_instances(decl, &mut |_| value.clone());
        }
        self.expand_instances(decl, &mut |this| {
            let first = this.found.faults.len();
            let evaluated = this.body(block, block_type, schema);
            this.doubt_beside_unknowns(&evaluated, first);
            if let Some(schema) = schema {
                this.claim_name(schema, &evaluated);
            }
            this.find_import_target(decl);
            let value = uniform.take().unwrap_or_else(|| {
                let mut lent = this.borrow_outputs(decl, &evaluated);
                this.found.has_borrowed |= !lent.is_empty();
                if this.reads_arguments {
                    lent.extend(evaluated.members(this.program, schema));
                }
                instance(this.program, decl, &evaluated, schema, deferral, lent)
            });
            uniform = is_uniform.then(|| value.clone());
            this.observe(evaluated);
            value
        })
    }
}

/// One instance of `decl`.
fn instance<'a>(
    program: &Program<'a>,
    decl: &Decl,
    block: &EvaluatedBlock<'a>,
    schema: Option<&BlockSchema>,
    deferral: Option<Span>,
    lent: Vec<(Name, Value)>,
) -> Value {
    let object = schema.map(|schema| ProvidedObject {
        schema: schema.clone(),
        declared: decl.span,
        deferral,
    });
    let mut fields = if decl.address.type_name == BUILT_IN {
        built_in_fields(program, decl, block)
    } else if let Some(policy) = block.as_policy(program, decl, Reach::Always) {
        let names = ["json", "minified_json"]
            .into_iter()
            .filter(|name| schema.is_some_and(|it| it.surely_has(name)));
        names.map(|name| (name.into(), policy.clone())).collect()
    } else {
        identifiers(decl, object.as_ref())
    };
    // They make the whole resource unfit for an output, so they cannot wait to be read.
    if let Some(object) = &object {
        let sensitive = object
            .schema
            .names(|shape| shape.has(Flags::SENSITIVE))
            .filter(|name| object.schema.surely_has(name));
        fields.extend(sensitive.filter_map(|name| Some((name.clone(), object.get(name)?))));
    }
    fields.extend(lent);
    let marks = if decl.kind() == DeclKind::Ephemeral {
        Marks::EPHEMERAL | Marks::HIDDEN
    } else {
        Marks::empty()
    };
    let facts = Facts {
        fields: fields.into_iter().collect(),
        ..object.map_or_else(Facts::never_null, ProvidedObject::facts)
    };
    Value::unknown(Type::Mapping, facts).marked(marks).made_at(decl.span, OriginKind::Resource)
}

/// A resource has these only once it exists, whatever its schema says.
fn identifiers(decl: &Decl, object: Option<&ProvidedObject>) -> Vec<(Name, Value)> {
    let is_generated = |name: &&str| {
        decl.kind() == DeclKind::Resource
            && decl.value(name).is_none()
            && object.is_none_or(|object| object.schema.surely_has(name))
    };
    let value = |name| {
        object.map_or_else(Value::anything, |object| object.typed(name)).awaiting(Some(decl.span))
    };
    ["id", "arn"].into_iter().filter(is_generated).map(|name| (name.into(), value(name))).collect()
}

fn built_in_fields<'a>(
    program: &Program<'a>,
    decl: &Decl,
    block: &EvaluatedBlock<'a>,
) -> Vec<(Name, Value)> {
    let generated = |value: Value| value.awaiting(Some(decl.span));
    let input = block
        .argument("input")
        .map(|input| input.value(program))
        .filter(|input| !input.is_failed());
    let output = input.as_ref().map_or_else(Value::anything, |input| {
        generated(Value::anything()).marked(input.deep_marks() & Marks::HIDDEN)
    });
    vec![
        ("id".into(), generated(Value::some(Type::String))),
        ("input".into(), input.unwrap_or_else(Value::anything)),
        ("output".into(), output),
    ]
}
