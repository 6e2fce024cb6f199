use super::combine::{common_type, converted};
use super::signature::Param::{Any, Set};
use super::signature::element_type;
use super::{Args, Class, Folded, Function, Rejection};
use crate::limits::Limit;
use crate::value::{Bounds, Constraint, Facts, Order, SetOrigin, Truth, Type, Unified, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::infer("setintersection", &[Set], Set, |args| combine(args, Some(true))).variadic(Set),
    Function::infer("setproduct", &[Any, Any], Any, setproduct).variadic(Any).shallow(),
    Function::infer("setsubtract", &[Set, Set], Set, |args| combine(args, Some(false))),
    Function::infer("setunion", &[Set], Set, |args| combine(args, None)).variadic(Set),
];

/// Keeps the elements of the first set that are `shared` with the others, or with `None` all.
fn combine(args: &Args, shared: Option<bool>) -> Folded {
    // An empty set without an element type takes any.
    let typed: Vec<_> = args
        .values
        .iter()
        .filter(|it| it.length().max > 0 || element_type(it) != Type::Dynamic)
        .cloned()
        .collect();
    let common = common_type(if typed.is_empty() { &args.values } else { &typed });
    let (Unified::Exact(ty) | Unified::Roughly(ty)) = &common else {
        return Err(Rejection::mixed_types("the sets have no element type in common"));
    };
    let sets = (0..args.values.len())
        .map(|at| converted(args, at, &common))
        .collect::<Folded<Vec<_>>>()?;
    let lists: Option<Vec<_>> =
        sets.iter().map(|it| it.items().filter(|_| it.is_known())).collect();
    let Some(lists) = lists else {
        let sources = if shared.is_some() { &sets[..1] } else { &sets };
        let facts = Facts::collection(
            Bounds::ANY,
            Value::join_all(sources.iter().filter_map(Value::element)),
        );
        return Ok(
            Value::unknown(ty.clone(), facts).ordered(Order::FromSet(SetOrigin::at(args.span)))
        );
    };
    let members: usize = lists.iter().map(|list| list.len()).sum();
    if shared.is_some() {
        Limit::Comparisons.admit(lists[0].len().saturating_mul(members))?;
    }
    let holds = |list: &[Value], item: &Value| list.iter().any(|it| it.equals(item) == Truth::Yes);
    let items = match shared {
        Some(shared) => lists[0]
            .iter()
            .filter(|item| lists[1..].iter().all(|it| holds(it, item) == shared))
            .cloned()
            .collect(),
        None => lists.concat(),
    };
    Ok(Value::set(element_type(&sets[0]), items, args.span)
        .ordered(Order::FromSet(SetOrigin::at(args.span))))
}

fn setproduct(args: &Args) -> Folded {
    let as_list = |at| {
        args.elements(at)?
            .convert(&Constraint::list(Constraint::Any))
            .map_err(|it| Rejection::mismatch(at, Class::Type, &it))
    };
    let lists = (0..args.values.len()).map(as_list).collect::<Folded<Vec<_>>>()?;
    let row_type = Type::Tuple(lists.iter().map(element_type).collect());
    let is_set = args.values.iter().any(|it| it.ty().is_set());
    let is_sure = is_set || args.values.iter().all(|it| it.ty().is_sequence());
    let rows = lists
        .iter()
        .try_fold(lists.len(), |size, it| size.checked_mul(it.length().max))
        .filter(|&size| size <= Limit::ValueSize.value());
    if rows.is_none() && lists.iter().all(|list| list.items().is_some()) {
        return Err(Limit::ValueSize.into());
    }
    let Some(columns) = lists
        .iter()
        .map(Value::items)
        .collect::<Option<Vec<_>>>()
        .filter(|_| rows.is_some() && is_sure)
    else {
        let row = lists.iter().map(Value::element).collect::<Option<Vec<_>>>().map(Value::tuple);
        let length = if row.is_none() { Bounds::exactly(0) } else { Bounds::ANY };
        let ty = if is_set {
            Type::set(row_type)
        } else if is_sure {
            Type::list(row_type)
        } else {
            Type::Top
        };
        return Ok(Value::unknown(ty, Facts::collection(length, row)));
    };
    let mut rows = vec![Vec::new(); usize::from(rows != Some(0))];
    for column in columns {
        rows = rows
            .iter()
            .flat_map(|row| {
                column.iter().map(move |item| [&row[..], std::slice::from_ref(item)].concat())
            })
            .collect();
    }
    let rows = rows.into_iter().map(Value::tuple);
    Ok(if is_set {
        Value::set(row_type, rows.collect(), args.span)
    } else {
        Value::list(row_type, rows)
    })
}
