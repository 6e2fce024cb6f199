use std::collections::BTreeMap;

use super::signature::Param::{Any, MapOfStrs, Nullable, Str, Strs};
use super::signature::element_type;
use super::{Args, Class, Folded, Function, Rejection};
use crate::source::Name;
use crate::value::{Bounds, Constraint, Facts, Fields, Shape, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::infer("keys", &[Any], Any, keys).shallow(),
    Function::infer("lookup", &[Any, Str], Any, lookup).optional(Nullable, 1).own_marks().lazy(),
    Function::infer("merge", &[], Any, merge).variadic(Nullable).own_marks(),
    Function::fold("transpose", &[MapOfStrs], MapOfStrs, transpose),
    Function::infer("values", &[Any], Any, values).shallow(),
    Function::infer("zipmap", &[Strs, Any], Any, zipmap).shallow(),
];

/// A map gives a list, and an object a tuple.
fn column(source: &Value, element: Type, items: Option<Vec<Value>>, any: Option<Value>) -> Value {
    let ty = if matches!(source.ty(), Type::Map(_)) { Type::list(element) } else { Type::Sequence };
    match items {
        Some(items) if matches!(source.ty(), Type::Object(_)) => Value::tuple(items),
        Some(items) => Value::new(ty, Shape::Seq(items.into())),
        None => Value::unknown(ty, Facts::collection(source.length(), any)),
    }
}

fn keys(args: &Args) -> Folded {
    let map = args.keyed(0)?;
    let keys = map.keys().map(|keys| keys.into_iter().map(Value::string).collect());
    Ok(column(map, Type::String, keys, Some(Value::some(Type::String))))
}

fn values(args: &Args) -> Folded {
    let map = args.keyed(0)?;
    let values = map.keys().map(|keys| keys.iter().filter_map(|key| map.field(key)).collect());
    Ok(column(map, element_type(map), values, map.element()))
}

fn lookup(args: &Args) -> Folded {
    let map = args.keyed(0)?;
    let default = match (args.values.get(2), map.ty()) {
        (Some(default), Type::Map(element)) if element.is_exact() => {
            let converted = default.convert(&Constraint::of(element, Some(args.span)));
            Some(converted.map_err(|it| Rejection::mismatch(2, Class::Type, &it))?)
        }
        (Some(default), Type::Object(_)) => Some(default.clone()),
        // A map would convert the default to its element type.
        (Some(default), _) => Some(default.join(&default.blurred(&Type::Top))),
        (None, _) => None,
    };
    let key = args[1].as_str();
    let found = match key.and_then(|key| map.field(key)) {
        Some(member) => Some(member),
        None if key.is_some() && map.keys().is_some() => default,
        None => {
            let possible = key.zip(map.possible_fields()).map(|(key, all)| all.get(key).cloned());
            Value::join_all(possible.unwrap_or_else(|| map.element()).into_iter().chain(default))
        }
    };
    let found = found
        .ok_or_else(|| Rejection::value(1, "the map has no such key, and there is no default"))?;
    Ok(found.awaiting(args[1].awaits_apply()).marked(map.marks() | args[1].marks()))
}

/// Objects whose attributes are declared merge into one with all of those, as in `validate`.
fn merge_declared(args: &Args) -> Option<Value> {
    let is_object = |it: &Value| {
        matches!(it.ty(), Type::Object(_)) && it.nullable() != crate::value::Nullable::Expected
    };
    if !args.values.iter().all(is_object) || args.values.iter().all(|it| it.facts().is_none()) {
        return None;
    }
    let members = args.values.iter().flat_map(|it| {
        it.keys().into_iter().flatten().filter_map(|key| Some((key.into(), it.field(key)?)))
    });
    // Should one of them be null after all, an earlier member shows through.
    let mut fields = BTreeMap::<Name, Value>::new();
    let is_sure = |key: &str| {
        args.values.iter().rfind(|it| it.field(key).is_some()).is_some_and(Value::is_never_null)
    };
    for (key, member) in members.collect::<Vec<(Name, Value)>>() {
        let shown = fields
            .get(&key)
            .filter(|it| !is_sure(&key) && it.ty() == member.ty())
            .map(|earlier| earlier.join(&member));
        fields.insert(key, shown.unwrap_or(member));
    }
    Some(
        Value::object(fields.into_iter().collect())
            .forgotten()
            .marked(args.values.iter().map(Value::marks).collect()),
    )
}

fn merge(args: &Args) -> Folded {
    if let Some(merged) = merge_declared(args) {
        return Ok(merged);
    }
    let mut fields = Vec::<(Name, Value)>::new();
    let (mut unplaced, mut length, mut marks) =
        (Vec::new(), Bounds::exactly(0), crate::value::Marks::empty());
    for (at, map) in args.values.iter().enumerate() {
        let is_checked =
            map.is_never_null() || args.values[..at].iter().all(|it| it.ty().kind().is_some());
        if is_checked {
            args.keyed(at)?;
        }
        if map.is_null() {
            continue;
        }
        marks |= if map.is_never_null() { map.marks() } else { map.marks().possible() };
        let sure =
            map.fields().or(map.facts().filter(|_| map.is_never_null()).map(|it| &it.fields));
        if map.fields().is_none() {
            // Any of its members may replace an earlier one.
            let (keys, element) = (map.keys(), map.element());
            for (name, earlier) in &mut fields {
                let later = if keys.is_some() { map.field(name) } else { element.clone() };
                *earlier = later.map_or_else(|| earlier.clone(), |later| earlier.join(&later));
            }
            unplaced.extend(element);
            length = length.plus(map.length());
        }
        fields.extend(
            sure.into_iter().flat_map(Fields::iter).map(|(name, it)| (name.clone(), it.clone())),
        );
    }
    let shared = args
        .values
        .first()
        .map(Value::ty)
        .filter(|first| args.values.iter().all(|it| it.ty() == *first));
    let is_inexact =
        args.values.iter().all(|it| !matches!(it.ty(), Type::Object(_) | Type::Dynamic))
            && args.values.iter().any(|it| !it.ty().is_exact());
    let fields: Fields<_> = fields.into_iter().collect();
    let ty = shared.filter(|ty| matches!(ty, Type::Map(_)) && ty.is_exact()).cloned();
    let merged = if args.values.iter().any(|it| it.facts().is_some()) {
        let element = Value::join_all(fields.values().cloned().chain(unplaced));
        let length = length.filtered().plus(Bounds::exactly(fields.len()));
        Value::unknown(
            ty.unwrap_or(Type::Mapping),
            Facts { fields, ..Facts::collection(length, element) },
        )
    } else {
        match ty.or(is_inexact.then_some(Type::Mapping)) {
            Some(ty) => Value::new(ty, Shape::Map(fields)),
            None => Value::object(fields),
        }
    };
    Ok(merged.marked(marks))
}

fn transpose(args: &Args) -> Folded {
    let mut transposed = BTreeMap::<Name, Vec<Name>>::new();
    for (key, list) in args[0].fields().ok_or(Rejection::Unmodelled)?.iter() {
        for item in list.items().ok_or_else(|| Rejection::null_element(0))? {
            transposed
                .entry(item.as_name().ok_or_else(|| Rejection::null_element(0))?.clone())
                .or_default()
                .push(key.clone());
        }
    }
    Ok(Value::map(
        Type::list(Type::String),
        transposed.into_iter().map(|(key, it)| (key, Value::strings(it))).collect(),
    ))
}

fn zipmap(args: &Args) -> Folded {
    let (keys, values) = (&args[0], args.sequence(1)?);
    if let Some((a, b)) = keys.length().exact().zip(values.length().exact()).filter(|(a, b)| a != b)
    {
        let counts = if keys.is_hidden() || values.is_hidden() {
            String::new()
        } else {
            format!(" ({a} and {b})")
        };
        return Err(Rejection::call(format!("the keys and the values differ in number{counts}")));
    }
    let ty = values.ty().element().map_or(Type::Mapping, |it| Type::map(it.clone()));
    let zipped = match (keys.is_known().then(|| args.texts(0)).transpose()?, values.items()) {
        (Some(keys), Some(items)) => {
            let fields = keys.into_iter().map(Name::from).zip(items.iter().cloned()).collect();
            if matches!(values.ty(), Type::Tuple(_)) {
                Value::object(fields)
            } else {
                Value::new(ty, Shape::Map(fields))
            }
        }
        _ => Value::unknown(ty, Facts::collection(keys.length().deduplicated(), values.element())),
    };
    Ok(zipped.awaiting(keys.partly_awaits_apply()).marked(keys.deep_marks()))
}
