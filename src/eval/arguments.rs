//! Holds the values in a block against its provider's schema.

use rustc_hash::FxHashMap;

use super::{Argument, EvaluatedBlock, Evaluator, FaultKind, Ground, Objection, Operand, Reach};
use crate::diag::Doubt;
use crate::providers::{
    BlockSchema, Flags, Layer, Leaf, Outlook, Releases, Shape, Syntax, TypeKind,
};
use crate::source::{Name, Span};
use crate::syntax::{Block, Expr, ExprKind};
use crate::value::{Constraint, Field, Fields, Reason, Type, Value};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn check_argument(
        &mut self,
        schema: &BlockSchema,
        Argument { attribute, computed }: &Argument<'a>,
    ) {
        let (name, expr) = (attribute.name(), &attribute.value);
        let leaf =
            match (computed.as_ref().filter(|value| !value.is_null()).map(Value::ty), &expr.kind) {
                (Some(Type::String), _) | (None, ExprKind::String(_)) => Leaf::String,
                (Some(Type::Number), _) | (None, ExprKind::Number(_)) => Leaf::Number,
                (Some(Type::Bool), _) | (None, ExprKind::Bool(_)) => Leaf::Bool,
                _ => Leaf::Any,
            };
        let is_plain = |shape: &Shape| {
            shape.is_settable()
                && shape.layers.is_empty()
                && shape.leaf == leaf
                && leaf != Leaf::Any
        };
        if schema.picked(name).all(|(_, shape)| is_plain(shape)) {
            return;
        }
        let value = computed.clone().unwrap_or_else(|| self.evaluate(expr));
        if self.accepted.get(&expr.id()).is_some_and(|earlier| earlier.is_same_node(&value)) {
            return;
        }
        if self.is_spent() {
            return self.exceed_run(expr.span);
        }
        self.spend(value.size() - 1);
        let is_json = self.program.project.sources().file(expr.span.file).is_json();
        // To `validate`, what a reference gives is unknown, and so not null.
        let is_unknown =
            !schema.is_nested() && expr.root().as_name().is_some_and(|root| root != "local");
        let objections = objections(schema, name, &value, expr.span, is_json);
        if objections.is_empty() && value.size() > 1 {
            self.accepted.insert(expr.id(), value.clone());
        }
        for mut objection in objections {
            objection.doubt.take_if(|_| is_unknown);
            self.object_to(expr, objection, vec![Operand::new(expr, &value)]);
        }
    }

    /// A provider looks into the blocks of one type only once all that they hold is known. The faults
    /// from the `first` on are those of `block`.
    pub(super) fn doubt_beside_unknowns(&mut self, block: &EvaluatedBlock<'a>, first: usize) {
        let mut known = FxHashMap::default();
        for fault in &mut self.found.faults[first..] {
            let FaultKind::Objection(objection) = &mut fault.kind else { continue };
            if matches!(objection.ground, Ground::Mismatch(..))
                && follows_dynamic(block.written, objection.span)
            {
                objection.doubt = objection.doubt.or(Some(Doubt::BesideUnknown));
            }
            if !objection.owner.is_nested()
                || !matches!(
                    objection.ground,
                    Ground::Null(_)
                        | Ground::ReadOnly
                        | Ground::Refused(..)
                        | Ground::Conflict(..)
                        | Ground::Needs { .. }
                )
            {
                continue;
            }
            let kind = block.written.body.block_at(objection.span).map(Block::generated_type);
            let is_known = *known.entry(kind).or_insert_with(|| {
                block
                    .blocks
                    .iter()
                    .filter(|inner| Some(inner.kind) == kind)
                    .all(EvaluatedBlock::is_known)
            });
            objection.doubt = objection.doubt.or((!is_known).then_some(Doubt::BesideUnknown));
        }
    }

    /// Evaluation goes on, as another version of the provider may have no objection.
    pub(super) fn object_to(
        &mut self,
        expr: &'a Expr,
        objection: Objection,
        operands: Vec<Operand<'a>>,
    ) {
        self.note_fault(Reach::Always, expr, FaultKind::Objection(Box::new(objection)), operands);
    }
}

/// Terraform gives up on the blocks of a type at the first that is not known.
fn follows_dynamic(outer: &Block, span: Span) -> bool {
    outer.body.block_at(span).is_some_and(|inner| {
        let mut earlier = outer.body.blocks.iter().take_while(|it| it.span != inner.span);
        earlier.any(|it| it.kind() == "dynamic" && it.generated_type() == inner.generated_type())
            || follows_dynamic(inner, span)
    })
}

fn objections(
    schema: &BlockSchema,
    name: &str,
    value: &Value,
    span: Span,
    is_json: bool,
) -> Vec<Objection> {
    let Some(inner) = is_json.then(|| schema.of_json_block(name)).flatten() else {
        return Vec::from_iter(objection(schema, name, value, span));
    };
    let blocks = value.items().unwrap_or(std::slice::from_ref(value));
    let arguments = blocks.iter().filter_map(Value::fields).flat_map(Fields::iter);
    let place = |value: &Value| {
        value
            .origin()
            .map(|origin| origin.span)
            .filter(|inside| span.contains(*inside))
            .unwrap_or(span)
    };
    arguments
        .flat_map(|(name, value)| objections(&inner, name, value, place(value), is_json))
        .collect()
}

fn objection(schema: &BlockSchema, name: &str, value: &Value, span: Span) -> Option<Objection> {
    // The keys of an object may differ between releases of one shape.
    let grounds = |(releases, shape): (Releases, &Shape)| {
        let each: Vec<_> =
            if shape.leaf == Leaf::Object { releases.each().collect() } else { vec![releases] };
        each.into_iter()
            .filter_map(|releases| Some((releases, ground(schema, name, shape, releases, value)?)))
            .collect::<Vec<_>>()
    };
    let (_, ground) = schema.picked(name).flat_map(grounds).next()?;
    let taking = schema.releases_where(name, Shape::is_argument);
    let failing: Releases =
        schema.shapes(name).flat_map(grounds).map(|(releases, _)| releases).collect();
    let outlook = match &ground {
        Ground::Mismatch(_, mismatch) if matches!(mismatch.reason, Reason::WrongType { .. }) => {
            Outlook::Hopeless
        }
        _ => Outlook::Possible,
    };
    let doubt =
        (matches!(ground, Ground::ReadOnly) && !value.is_never_null()).then_some(Doubt::MayBeNull);
    // Leaving a null out comes to the same, so only then does it not matter who else takes the name.
    let ruling = if value.is_null() {
        schema.rule_against(failing, outlook)
    } else {
        schema.rule_for(taking - failing, outlook)
    };
    Some(Objection { doubt, ..Objection::new(schema, name, span, ruling, || ground)? })
}

/// Why `releases`, in which `name` has this `shape`, refuse `value` for it.
fn ground(
    schema: &BlockSchema,
    name: &str,
    shape: &Shape,
    releases: Releases,
    value: &Value,
) -> Option<Ground> {
    match () {
        () if !shape.is_argument() || value.is_failed() => None,
        // Terraform asks for what a provider's own block lacks.
        () if value.is_null() => (shape.has(Flags::REQUIRED)
            && schema.kind() != TypeKind::Provider)
            .then(|| Ground::Null(value.clone())),
        () if !shape.is_settable() => Some(Ground::ReadOnly),
        () => {
            let mismatch = value.convert(&constraint(schema, name, shape, releases)).err()?;
            mismatch.certain.then(|| Ground::Mismatch(value.clone(), mismatch))
        }
    }
}

fn constraint(schema: &BlockSchema, name: &str, shape: &Shape, release: Releases) -> Constraint {
    let leaf = match shape.leaf {
        _ if shape.has(Flags::APPROXIMATE) => return Constraint::Any,
        // Elements of any type would have to agree, which is more than is known here.
        Leaf::Any => return Constraint::Any,
        Leaf::Bool => Constraint::Bool,
        Leaf::Number => Constraint::Number,
        Leaf::String => Constraint::String,
        Leaf::Object => {
            let Some((inner, fields)) = schema.fields(name, release) else {
                return Constraint::Any;
            };
            let field = |(key, own): (&Name, &Shape)| {
                let optional = shape.syntax != Syntax::Argument && !own.has(Flags::REQUIRED);
                (
                    key.clone(),
                    Field {
                        constraint: constraint(&inner, key, own, release),
                        optional,
                        default: None,
                        span: None,
                    },
                )
            };
            Constraint::Object(fields.into_iter().map(field).collect())
        }
    };
    shape.layers.iter().rev().fold(leaf, |element, layer| match layer {
        Layer::List => Constraint::list(element),
        Layer::Set => Constraint::set(element, None),
        Layer::Map => Constraint::map(element),
    })
}

/// The type that an argument takes in the newest version that `init` would pick.
pub fn argument_type(schema: &BlockSchema, name: &str) -> Option<Type> {
    let (releases, shape) = schema.picked(name).last()?;
    shape.is_argument().then(|| {
        constraint(schema, name, shape, releases.each().last().unwrap_or(releases))
            .ty(&Type::Dynamic)
    })
}
