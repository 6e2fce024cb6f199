//! Arguments and blocks that exclude or need each other.

use super::{EvaluatedBlock, Evaluator, Ground, Objection, Operand, Reach};
use crate::diag::Doubt;
use crate::providers::{BlockSchema, Outlook, Quantity, Relation, Releases};
use crate::source::{Name, Span};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Truth, Value};

/// Whether an argument or block is set, and what decides that.
#[derive(Default)]
struct Presence<'a> {
    is_set: Truth,
    /// Where its name is written.
    span: Option<Span>,
    deciders: Vec<&'a Expr>,
    has_unknowns: bool,
}

impl<'a> Presence<'a> {
    fn of(block: &EvaluatedBlock<'a>, path: &[Name]) -> Self {
        let Some((name, rest)) = path.split_first() else {
            return Self { is_set: Truth::Yes, ..Self::default() };
        };
        if let Some(argument) = block.argument(name) {
            let (expr, value) = (&argument.attribute.value, argument.computed.as_ref());
            let is_set = match value {
                _ if matches!(expr.kind, ExprKind::Null) || value.is_some_and(Value::is_null) => {
                    Truth::No
                }
                // Providers differ on whether an empty collection is set.
                Some(value)
                    if !value.is_never_null()
                        || (!value.ty().is_primitive() && value.length().min == 0) =>
                {
                    Truth::Maybe
                }
                _ if rest.is_empty() => Truth::Yes,
                _ => Truth::Maybe,
            };
            let has_unknowns = value.is_some_and(|value| !value.is_known());
            return Self {
                is_set,
                span: Some(argument.attribute.key.span),
                deciders: vec![expr],
                has_unknowns,
            };
        }
        let written = || block.written.body.blocks.iter().filter(|it| it.generated_type() == name);
        let mut alike = block.blocks.iter().filter(|inner| inner.kind == name);
        let mut own = match (alike.next(), alike.next()) {
            // One that is malformed generates nothing here, and is reported as such.
            (None, _)
                if written().any(|it| {
                    it.value("for_each").is_none() || it.nested("content").count() != 1
                }) =>
            {
                Self { is_set: Truth::Maybe, ..Self::default() }
            }
            (None, _) => Self::default(),
            (Some(first), second)
                if first.reach == Reach::Always && (second.is_none() || rest.is_empty()) =>
            {
                Self { has_unknowns: !first.is_known(), ..Self::of(first, rest) }
            }
            _ => Self { is_set: Truth::Maybe, ..Self::default() },
        };
        own.span = own.span.or_else(|| Some(written().next()?.header()));
        own.deciders.extend(
            written().filter(|it| it.kind() == "dynamic").filter_map(|it| it.value("for_each")),
        );
        own
    }
}

/// A relation that does not hold.
struct Broken<'a> {
    name: Name,
    span: Span,
    ground: Ground,
    involved: Vec<Presence<'a>>,
}

fn broken<'a>(block: &EvaluatedBlock<'a>, relation: &Relation) -> Option<Broken<'a>> {
    let dotted = |path: &[Name]| Name::from(path.join("."));
    let when =
        Some(Presence::of(block, &relation.when)).filter(|when| when.is_set == Truth::Yes)?;
    let members = relation.members.iter().map(|path| (path, Presence::of(block, path)));
    if relation.kind == Quantity::AtMostOne {
        let mut set: Vec<_> = members.filter(|(_, member)| member.is_set == Truth::Yes).collect();
        set.sort_by_key(|(_, member)| member.span.map(Span::start));
        let ((name, later), (other, earlier)) = (set.pop()?, set.pop()?);
        let ground = Ground::Conflict(dotted(other), earlier.span?);
        return Some(Broken {
            name: dotted(name),
            span: later.span?,
            ground,
            involved: vec![later, earlier, when],
        });
    }
    let absent = members.map(|(_, member)| (member.is_set == Truth::No).then_some(member));
    let mut involved: Vec<_> = absent.collect::<Option<_>>()?;
    let any_of: Vec<_> = relation.members.iter().map(|path| dotted(path)).collect();
    let span = when.span.unwrap_or(block.written.header());
    let because = (!relation.when.is_empty()).then(|| dotted(&relation.when));
    involved.push(when);
    Some(Broken {
        name: any_of.first()?.clone(),
        span,
        ground: Ground::Needs { any_of, because },
        involved,
    })
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn check_relations(&mut self, schema: &BlockSchema, block: &EvaluatedBlock<'a>) {
        let is_split = block.kind == "_" || block.written.nested("_").next().is_some();
        let Some(constraints) = schema.constraints().filter(|_| !is_split) else { return };
        let each = constraints
            .relations()
            .filter_map(|(releases, relation)| Some((releases, broken(block, relation)?)));
        let mut each: Vec<_> = each.collect();
        each.sort_by_key(|(_, broken)| broken.involved.len());
        let mut found: Vec<(Releases, Broken)> = Vec::new();
        for (releases, new) in each {
            // Releases state the same in different ways.
            let is_alike = |(_, known): &&mut (_, Broken)| match (&known.ground, &new.ground) {
                (Ground::Conflict(a, _), Ground::Conflict(b, _)) => {
                    (a, &known.name) == (b, &new.name)
                }
                (Ground::Needs { any_of: a, .. }, Ground::Needs { any_of: b, .. }) => {
                    known.span == new.span && a.iter().any(|it| b.contains(it))
                }
                _ => false,
            };
            match found.iter_mut().find(is_alike) {
                Some((refusing, _)) => *refusing = *refusing | releases,
                None => found.push((releases, new)),
            }
        }
        for (refusing, Broken { name, span, ground, involved }) in found {
            // What is set instead may be a way that has been added since.
            let mut names = block
                .arguments
                .iter()
                .map(|it| it.attribute.name())
                .chain(block.blocks.iter().map(|it| it.kind));
            let may_be_met = matches!(ground, Ground::Needs { .. })
                && names.any(|name| schema.is_newer_than_constraints(name));
            let outlook = if may_be_met { Outlook::Open } else { Outlook::Possible };
            let Some(ruling) = constraints.rule_against(refusing, outlook) else { continue };
            let doubt = involved.iter().any(|it| it.has_unknowns).then_some(Doubt::BesideUnknown);
            let deciders: Vec<_> = involved.into_iter().flat_map(|it| it.deciders).collect();
            let expr = deciders.iter().find(|it| !it.is_literal()).or(deciders.first()).copied();
            let expr = expr.unwrap_or_else(|| {
                self.program.project.documents.keep_expression(Expr { span, kind: ExprKind::Null })
            });
            let operands =
                deciders.into_iter().map(|it| Operand::new(it, &Value::anything())).collect();
            self.object_to(
                expr,
                Objection { ground, span, name, owner: schema.clone(), ruling, doubt },
                operands,
            );
        }
    }
}
