//! Functions that choose among, or put together, several values.

use super::signature::Param::{Any, List, Nullable};
use super::signature::element_type;
use super::{Args, Class, Folded, Function, Rejection};
use crate::value::{Bounds, Facts, Order, Shape, Truth, Type, Unified, Value, unify};

pub const FUNCTIONS: &[Function] = &[
    Function::infer("coalesce", &[Nullable], Any, coalesce).variadic(Nullable).lazy(),
    Function::infer("coalescelist", &[Nullable], Any, coalescelist).variadic(Nullable).lazy(),
    Function::infer("concat", &[Any], Any, concat).variadic(Any).shallow(),
    Function::infer("matchkeys", &[List, List, List], List, matchkeys),
];

pub(super) fn common_type(values: &[Value]) -> Unified {
    unify(&values.iter().map(Value::ty).collect::<Vec<_>>())
}

pub(super) fn converted(args: &Args, at: usize, common: &Unified) -> Folded {
    args[at]
        .convert_to_common(common, args.span)
        .map_err(|it| Rejection::mismatch(at, Class::Type, &it))
}

/// Joins the candidates up to the first that is surely present.
fn first_present(candidates: impl Iterator<Item = Folded<(Value, Truth)>>, reason: &str) -> Folded {
    let mut possible = Vec::new();
    for candidate in candidates {
        let (value, is_present) = candidate?;
        if is_present != Truth::No {
            possible.push(value.not_null());
        }
        if is_present == Truth::Yes {
            break;
        }
    }
    let cause = possible.first().and_then(Value::awaits_apply);
    Ok(Value::join_all(possible).ok_or_else(|| Rejection::call(reason))?.awaiting(cause))
}

fn coalesce(args: &Args) -> Folded {
    let common = common_type(&args.values);
    if common == Unified::Never {
        return Err(Rejection::mixed_types("its arguments have no type in common"));
    }
    let candidates = (0..args.values.len()).map(|at| {
        let value = converted(args, at, &common)?;
        let may_be_empty =
            matches!(value.ty(), Type::String | Type::Top) && value.prefix().is_empty();
        let is_present = match value.shape() {
            Shape::Null => Truth::No,
            Shape::String(text) => (!text.is_empty()).into(),
            _ if may_be_empty || !value.is_never_null() => Truth::Maybe,
            _ => Truth::Yes,
        };
        Ok((value, is_present))
    });
    first_present(candidates, "every argument is null or an empty string")
}

fn coalescelist(args: &Args) -> Folded {
    for (at, value) in args.values.iter().enumerate() {
        if *args.sequence(at)?.ty() == Type::Dynamic && value.is_null() {
            return Err(Rejection::wrong_type(at, "a list is required, not a null without a type"));
        }
    }
    let candidates = args.values.iter().map(|value| {
        let is_present = match value.length() {
            _ if value.is_null() => Truth::No,
            Bounds { max: 0, .. } => Truth::No,
            Bounds { min: 1.., .. } if value.is_never_null() => Truth::Yes,
            _ => Truth::Maybe,
        };
        Ok((value.clone(), is_present))
    });
    first_present(candidates, "every argument is null or empty")
}

fn concat(args: &Args) -> Folded {
    let mut lists =
        (0..args.values.len()).map(|at| args.sequence(at).cloned()).collect::<Folded<Vec<_>>>()?;
    let may_be_lists = lists.iter().all(|it| !matches!(it.ty(), Type::Tuple(_)));
    let are_lists = lists.iter().all(|it| matches!(it.ty(), Type::List(_)));
    // Lists that unify give a list of the common type; anything else gives a tuple, unconverted.
    let ty = match common_type(&lists) {
        common @ Unified::Exact(Type::List(_)) if are_lists => {
            lists =
                (0..lists.len()).map(|at| converted(args, at, &common)).collect::<Folded<_>>()?;
            Some(lists[0].ty().clone())
        }
        Unified::Roughly(_) if may_be_lists => {
            let elements: Vec<_> = lists.iter().filter_map(Value::element).collect();
            let common = common_type(&elements);
            let widen = |it: &Value| {
                it.convert_to_common(&common, args.span)
                    .map_or_else(|_| it.clone(), |wider| wider.join(it))
            };
            lists = lists.iter().map(|list| list.map_members(widen)).collect();
            Some(Type::Sequence)
        }
        _ => None,
    };
    let order = lists
        .iter()
        .filter(|it| it.length().max > 0)
        .map(Value::order)
        .reduce(Order::join)
        .unwrap_or_default();
    let joined = match (lists.iter().map(Value::items).collect::<Option<Vec<_>>>(), ty) {
        (Some(items), Some(ty)) => Value::new(ty, Shape::Seq(items.concat().into())),
        (Some(items), None) => Value::tuple(items.concat()),
        (None, ty) => {
            let length = lists.iter().fold(Bounds::exactly(0), |total, it| total.plus(it.length()));
            Value::unknown(
                ty.unwrap_or(Type::Sequence),
                Facts::collection(length, Value::join_all(lists.iter().filter_map(Value::element))),
            )
        }
    };
    Ok(joined.ordered(order))
}

fn matchkeys(args: &Args) -> Folded {
    let common = common_type(&args.values[1..]);
    if common == Unified::Never {
        return Err(Rejection::mixed_types("the keys and the search set have no type in common"));
    }
    if args[0].length().exact().zip(args[1].length().exact()).is_some_and(|(a, b)| a != b) {
        return Err(Rejection::call("the values and the keys differ in length"));
    }
    let (keys, wanted) = (converted(args, 1, &common)?, converted(args, 2, &common)?);
    let (Some(values), Some(keys), Some(wanted)) = (args[0].items(), keys.items(), wanted.items())
    else {
        return Ok(Value::some(args[0].ty().clone()));
    };
    let mut kept = Vec::new();
    for (value, key) in values.iter().zip(keys) {
        if Truth::any(wanted.iter().map(|it| it.equals(key)))
            .known()
            .ok_or(Rejection::Unmodelled)?
        {
            kept.push(value.clone());
        }
    }
    Ok(Value::list(element_type(&args[0]), kept))
}
