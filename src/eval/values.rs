//! Holds the values in a block against what its provider and its cloud take.

use super::{
    Argument, EvaluatedBlock, Evaluator, Ground, Guard, Objection, Operand, Reach, SightingKind,
};
use crate::diag::Doubt;
use crate::providers::{BlockSchema, Constrained, Ruling, Shape, Text};
use crate::syntax::{Expr, ExprKind};
use crate::value::Value;

/// An objection to one part of a value.
struct Complaint<'v> {
    name: &'v str,
    ground: Ground,
    ruling: Ruling,
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn check_value(
        &mut self,
        schema: &BlockSchema,
        Argument { attribute, computed }: &Argument<'a>,
    ) {
        let (name, expr) = (attribute.name(), &attribute.value);
        let is_taken = |(_, shape): (_, &Shape)| shape.is_settable();
        let Some(constraints) = schema.constraints().and_then(|own| own.member(name)) else {
            return;
        };
        if self.is_spent() || !schema.picked(name).any(is_taken) {
            return;
        }
        let value = computed.clone().unwrap_or_else(|| self.evaluate(expr));
        self.spend(value.size() - 1);
        self.object_to_value(schema, constraints, (name, expr), expr, &value);
        if let (ExprKind::Conditional(parts), Some(_)) = (&expr.kind, value.facts()) {
            for arm in parts[1..].iter().filter(|arm| arm.is_scalar_literal()) {
                self.guarded(Reach::Maybe, Guard::Condition(&parts[0]), |this| {
                    let value = this.evaluate(arm);
                    this.object_to_value(schema, constraints, (name, expr), arm, &value);
                });
            }
        }
    }

    /// `part` is all of the argument, or one arm of it.
    fn object_to_value(
        &mut self,
        schema: &BlockSchema,
        constraints: Constrained,
        (name, expr): (&str, &'a Expr),
        part: &Expr,
        value: &Value,
    ) {
        let Some(Complaint { name, ground, ruling }) = complaint(constraints, name, value) else {
            return;
        };
        // `validate` passes over a collection with anything unknown in it.
        let doubt = (value.size() > 1 && !value.is_known()).then_some(Doubt::BesideUnknown);
        let objection = Objection {
            ground,
            span: part.span,
            name: name.into(),
            owner: schema.clone(),
            ruling,
            doubt,
        };
        self.object_to(expr, objection, vec![Operand::new(expr, value)]);
    }

    /// Notes the name that an instance takes for itself.
    pub(super) fn claim_name(&mut self, schema: &BlockSchema, block: &EvaluatedBlock<'a>) {
        let name = schema.constraints().and_then(Constrained::unique_name);
        let Some(argument) = name.and_then(|name| block.argument(name)) else { return };
        let (name, region) = (
            argument.value(self.program),
            block.argument("region").map(|it| it.value(self.program)),
        );
        if name.as_str().is_some_and(|name| !name.is_empty())
            && region.as_ref().is_none_or(Value::is_known)
        {
            let region = region.and_then(|region| region.as_name().cloned());
            self.sight(&argument.attribute.value, SightingKind::Claim { name, region });
        }
    }
}

/// The first one, to `value` or to anything in it.
fn complaint<'v>(
    constraints: Constrained,
    name: &'v str,
    value: &'v Value,
) -> Option<Complaint<'v>> {
    let marks = value.marks();
    let inner = |constraints, name, member: &'v Value| {
        let mut found = complaint(constraints, name, member)?;
        if let Ground::Refused(member, _) = &mut found.ground {
            *member = member.clone().marked(marks);
        }
        Some(found)
    };
    let misread = |value: &Value| {
        let ground = Ground::Misread(value.clone(), constraints.misreading(value.reading()?)?);
        Some(Complaint { name, ground, ruling: Ruling::default() })
    };
    let refused = || {
        let (breach, ruling) = constraints.judge(&Text::of(value)?)?;
        Some(Complaint { name, ground: Ground::Refused(value.clone(), breach), ruling })
    };
    misread(value)
        .or_else(refused)
        .or_else(|| misread(value.facts()?.element.as_ref()?))
        .or_else(|| value.items()?.iter().find_map(|item| inner(constraints, name, item)))
        .or_else(|| {
            value
                .fields()?
                .iter()
                .find_map(|(key, member)| inner(constraints.member(key)?, key, member))
        })
}
