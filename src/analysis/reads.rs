//! Holds a path that is written out against a provider's schema. Terraform does that before it
//! evaluates anything, so neither a condition nor `try` hides a mistake in one.

use crate::diag::Doubt;
use crate::eval::{Ground, Objection};
use crate::language::{Place, Role};
use crate::model::{BlockScope, ModuleId, Project, Reference, Scope, Site, Target};
use crate::providers::{BlockSchema, Flags, Layer, Outlook};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};

/// To what is read through `reference`, in the module `id`.
pub fn objections_to_read(
    project: &Project,
    id: ModuleId,
    scope: &Scope,
    reference: Reference,
) -> Vec<Objection> {
    let decl = match reference.target {
        Target::Declared(target) => project.module(id).decl(target),
        Target::Own if reference.root == "self" && scope.defines("self") => scope.decl,
        _ => return Vec::new(),
    };
    let is_trigger =
        scope.attribute.name() == "replace_triggered_by" && scope.role == Role::Address;
    let is_read = decl.kind().is_resource() && (scope.role == Role::Value || is_trigger);
    let Some(schema) =
        is_read.then(|| project.schema(id, Site { module: id, decl: decl.id })).flatten()
    else {
        return Vec::new();
    };
    let mut steps =
        std::iter::successors(scope.step_after(reference.expr), |step| scope.step_after(step));
    if decl.repetition().is_some() && !matches!(reference.target, Target::Own) {
        // The evaluator does not look at a trigger, whose key may be `each.key`.
        let is_instance = |step: &Expr| matches!(&step.kind, ExprKind::Index(_, key) if key.is_scalar_literal() || is_trigger);
        if !steps.next().is_some_and(is_instance) {
            return Vec::new();
        }
    }
    let Some((step, (_, name))) = steps.next().and_then(|step| Some((step, step.as_attr()?)))
    else {
        return Vec::new();
    };
    let mut found = follow(schema.clone(), &name.name, step.span, steps);
    // A plan that creates the resource passes.
    for objection in found.iter_mut().filter(|_| is_trigger) {
        objection.doubt = Some(Doubt::Accepted);
    }
    found
}

/// To the paths in `ignore_changes`, if `scope` is a `lifecycle` block of a resource in the module `id`.
pub fn objections_to_ignored(project: &Project, id: ModuleId, scope: BlockScope) -> Vec<Objection> {
    let ignored = scope.block.value("ignore_changes").filter(|_| scope.place() == Place::Lifecycle);
    let Some(ExprKind::Tuple(paths)) = ignored.map(|list| &list.kind) else { return Vec::new() };
    let Some(schema) = project.schema(id, Site { module: id, decl: scope.decl.id }) else {
        return Vec::new();
    };
    let of_path = |path| {
        let mut steps: Vec<_> =
            std::iter::successors(Some(path), |step: &&Expr| step.base()).collect();
        let root = steps.pop()?;
        let name = root.as_keyword().filter(|name| crate::value::is_identifier(name))?;
        Some(follow(schema.clone(), name, root.span, steps.into_iter().rev()))
    };
    let all = paths.iter().filter_map(of_path).flatten();
    all.filter(|objection| !matches!(objection.ground, Ground::Deprecated)).collect()
}

pub(super) fn to_deprecated(schema: &BlockSchema, name: &str, span: Span) -> Option<Objection> {
    let mut shapes = schema.picked(name).peekable();
    if shapes.peek().is_none() || !shapes.all(|(_, shape)| shape.has(Flags::DEPRECATED)) {
        return None;
    }
    let ruling = schema.rule_on_use(name, |_| false, Outlook::Hopeless);
    Objection::new(schema, name, span, ruling, || Ground::Deprecated)
}

/// Follows the attribute `name`, which is read at `span`, and the `steps` after it.
fn follow<'e>(
    mut schema: BlockSchema,
    mut name: &'e str,
    mut span: Span,
    mut steps: impl Iterator<Item = &'e Expr>,
) -> Vec<Objection> {
    let mut found = Vec::new();
    loop {
        found.extend(
            Objection::to_read(&schema, name, span).or_else(|| to_deprecated(&schema, name, span)),
        );
        let Some((_, shape)) =
            schema.picked(name).find(|(_, shape)| !shape.has(Flags::APPROXIMATE))
        else {
            return found;
        };
        for (depth, layer) in shape.layers.iter().enumerate() {
            let Some(step) = steps.next() else { return found };
            let (ground, refused): (_, &[Layer]) = match (&step.kind, layer) {
                (ExprKind::Index(_, key), Layer::Set) if key.is_scalar_literal() => {
                    (Ground::IndexedSet, &[Layer::Set])
                }
                (ExprKind::Attr(_, inner), Layer::List | Layer::Set) => {
                    (Ground::UnindexedList(inner.name.clone()), &[Layer::List, Layer::Set])
                }
                (ExprKind::Index(_, key), _) if key.is_scalar_literal() => continue,
                (ExprKind::Attr(..), _) => continue,
                _ => return found,
            };
            let allows = |other: &crate::providers::Shape| {
                other.has(Flags::APPROXIMATE)
                    || other.layers.get(depth).is_none_or(|layer| !refused.contains(layer))
            };
            found.extend(Objection::new(
                &schema,
                name,
                step.span,
                schema.rule_on_use(name, allows, Outlook::Hopeless),
                || ground,
            ));
            return found;
        }
        let inner = schema.inner(name, |other| other.layers.len() == shape.layers.len());
        let Some((inner, step)) = inner.zip(steps.next()) else { return found };
        let Some((_, next)) = step.as_attr() else { return found };
        (schema, name, span) = (inner, &next.name, step.span);
    }
}
