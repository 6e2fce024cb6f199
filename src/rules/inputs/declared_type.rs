//! The `type` to give a variable that has none.

use crate::analysis::CollectionUse;
use crate::diag::Fix;
use crate::model::Decl;
use crate::rules::Ctx;
use crate::value::{Type, Unified, Value, unify};

/// Adds `type` to a variable. That is unsafe, as its values are converted from then on.
pub(super) fn declare_type(
    cx: &Ctx,
    variable: &Decl,
    ty: &Type,
    sample: Option<&Value>,
) -> Option<Fix> {
    // Uses alone do not tell what a collection holds, nor one sample what others may have too.
    let is_record = matches!(ty, Type::Object(_)) || ty.element().is_some_and(Type::is_collection);
    let is_guess =
        (ty.is_collection() && sample.is_none()) || (is_record && is_probed(cx, variable));
    let argument = format!("type = {}", if is_guess { &Type::Dynamic } else { ty });
    let block = variable.block()?;
    let description = block.body.attributes.first().filter(|it| it.name() == "description");
    Some(Fix::risky(format!("add `{argument}`"), cx.add_argument(block, description, &argument)?))
}

/// Whether an argument that reads the variable allows for members that are missing.
fn is_probed(cx: &Ctx, variable: &Decl) -> bool {
    let mut parts = cx.module.uses_of(variable.id).flat_map(|it| it.attribute.value.descendants());
    parts.any(|it| it.as_call().is_some_and(|it| matches!(it.name(), "try" | "can" | "lookup")))
}

/// The type to declare for a variable that holds values like `sample` and is used as in `uses`.
pub(super) fn type_to_declare(sample: Option<&Value>, uses: &[&CollectionUse]) -> Type {
    let wanted = uses.iter().find_map(|it| it.wanted.clone());
    let sample = sample.filter(|it| it.ty().is_collection());
    match (sample.map(|it| declarable(it).unwrap_or(Type::Dynamic)), wanted) {
        (Some(Type::List(element)), Some(Type::Set(_))) => Type::Set(element),
        (Some(sample), Some(wanted)) if sample.has_dynamic() && sample.kind() == wanted.kind() => {
            wanted
        }
        (Some(ty), _) | (None, Some(ty)) => ty,
        (None, None) => Type::Dynamic,
    }
}

/// The type of `value`, with collections wherever all members are alike. `None` if any but `any`
/// would convert a member.
fn declarable(value: &Value) -> Option<Type> {
    let Some(members) = value.members() else {
        return Some(match value.ty() {
            ty if ty.is_primitive() => ty.clone(),
            ty if ty.is_keyed() => Type::map(Type::Dynamic),
            ty if ty.is_collection() => Type::list(Type::Dynamic),
            _ => Type::Dynamic,
        });
    };
    let types: Vec<_> = members.iter().map(declarable).collect();
    let is_uniform = types.iter().all(|ty| ty.is_some() && *ty == types[0]);
    match value.fields() {
        Some(_) if is_uniform => {
            Some(Type::map(types.into_iter().flatten().next().unwrap_or(Type::Dynamic)))
        }
        Some(_) if value.is_hidden() => None,
        Some(fields) => {
            let types = types.into_iter().map(|it| it.unwrap_or(Type::Dynamic));
            Some(Type::Object(fields.with_values(types.collect::<Vec<_>>())))
        }
        None if types.is_empty() => Some(Type::list(Type::Dynamic)),
        None => {
            let types: Vec<_> = types.iter().map(Option::as_ref).collect::<Option<_>>()?;
            let Unified::Exact(element) = unify(&types) else { return None };
            types.iter().all(|it| stays(it, &element)).then(|| Type::list(element))
        }
    }
}

/// Whether each primitive in a value of type `from` keeps its type as part of a `to`.
fn stays(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Dynamic, _) => true,
        (Type::Object(_), Type::Object(_)) => {
            from.members().iter().zip(to.members()).all(|(from, to)| stays(from, to))
        }
        _ => to.element().map_or(from == to, |to| from.members().iter().all(|it| stays(it, to))),
    }
}
