//! The hazards that tfsift was made for.

mod dynamic_rewrite;
mod for_each_type;
mod quoted_reference;
mod repeated_blocks;
mod set_to_list;
mod untyped_collection_variable;
mod untyped_tf_var;
mod zipmap_over_set;

use crate::analysis::CollectionUse;
use crate::diag::Fix;
use crate::model::Decl;
use crate::rules::Ctx;
use crate::value::{Type, Unified, Value, unify};

/// Adds `type` to a variable. That is unsafe, as its values are converted from then on.
/// Uses alone do not tell what a collection holds, so without a `sample` it is left open.
fn declare_type(cx: &Ctx, variable: &Decl, ty: &Type, sample: Option<&Value>) -> Option<Fix> {
    let ty = if ty.is_collection() && sample.is_none() { &Type::Dynamic } else { ty };
    let (block, argument) = (variable.block()?, format!("type = {ty}"));
    let description = block.body.attributes.first().filter(|it| it.name() == "description");
    Some(Fix::risky(format!("add `{argument}`"), cx.add_argument(block, description, &argument)?))
}

/// The type to declare for a variable that holds values like `sample` and is used as in `uses`.
fn type_to_declare(sample: Option<&Value>, uses: &[&CollectionUse]) -> Type {
    let wanted = uses.iter().find_map(|it| it.wanted.clone());
    match (sample.filter(|it| it.ty().is_collection()).map(declarable), wanted) {
        (Some(Type::List(element)), Some(Type::Set(_))) => Type::Set(element),
        (Some(sample), Some(wanted)) if sample.has_dynamic() && sample.kind() == wanted.kind() => {
            wanted
        }
        (Some(ty), _) | (None, Some(ty)) => ty,
        (None, None) => Type::Dynamic,
    }
}

/// The type of `value`, with collections wherever all members are alike.
fn declarable(value: &Value) -> Type {
    let Some(members) = value.members() else {
        return match value.ty() {
            ty if ty.is_primitive() => ty.clone(),
            ty if ty.is_keyed() => Type::map(Type::Dynamic),
            ty if ty.is_collection() => Type::list(Type::Dynamic),
            _ => Type::Dynamic,
        };
    };
    let types: Vec<_> = members.iter().map(declarable).collect();
    let is_uniform = types.iter().all(|ty| *ty == types[0]);
    let element = match unify(&types.iter().collect::<Vec<_>>()) {
        Unified::Exact(ty) if is_uniform || value.fields().is_none() => ty,
        Unified::Never if !types.is_empty() && value.fields().is_none() => return Type::Dynamic,
        _ => Type::Dynamic,
    };
    match value.fields() {
        Some(fields) if !is_uniform && !value.is_hidden() => {
            Type::Object(fields.with_values(types))
        }
        Some(_) if !is_uniform => Type::Dynamic,
        Some(_) => Type::map(element),
        None => Type::list(element),
    }
}
