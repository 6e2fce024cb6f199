//! Functions that read or rearrange one list, tuple or set.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::Param::{Any, Bool, Bools, List, Num, Strs};
use super::signature::element_type;
use super::{Args, Folded, Function, Rejection};
use crate::language::Since;
use crate::limits::Limit;
use crate::value::{Bounds, Facts, Kind, Shape, Truth, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::infer("alltrue", &[Bools], Bool, |args| Ok(Value::truth(Truth::all(truths(args)?))))
        .since(Since::both(0, 14)),
    Function::infer("anytrue", &[Bools], Bool, |args| Ok(Value::truth(Truth::any(truths(args)?))))
        .since(Since::both(0, 14)),
    Function::infer("chunklist", &[List, Num], List, chunklist).shallow(),
    Function::infer("compact", &[Strs], Strs, compact),
    Function::infer("contains", &[Any, Any], Bool, contains),
    Function::infer("distinct", &[List], List, distinct),
    Function::infer("element", &[Any, Num], Any, element).shallow(),
    Function::infer("flatten", &[Any], Any, flatten).shallow(),
    Function::infer("index", &[Any, Any], Num, index),
    Function::infer("length", &[Any], Num, length).shallow(),
    Function::infer("one", &[Any], Any, one).shallow().since(Since::both(0, 15)),
    Function::infer("reverse", &[Any], Any, reverse).shallow(),
    Function::infer("slice", &[Any, Num, Num], Any, slice).shallow(),
    Function::infer("sort", &[Strs], Strs, sort),
];

/// Null counts as false.
fn truths(args: &Args) -> Folded<impl Iterator<Item = Truth>> {
    let truth = |it: &Value| {
        if it.facts().is_some() { Truth::Maybe } else { (it.as_bool() == Some(true)).into() }
    };
    Ok(args.items(0)?.iter().map(truth))
}

/// A sequence of the same kind as `source`, with other items. Sets become lists.
pub(super) fn like(source: &Value, items: Vec<Value>) -> Value {
    match source.ty() {
        Type::Tuple(_) => Value::tuple(items),
        Type::Sequence => Value::new(Type::Sequence, Shape::Seq(items.into())),
        _ => Value::list(element_type(source), items),
    }
}

/// Some of the elements of `source`, of which the number is not known.
fn some_of(source: &Value, length: Bounds) -> Value {
    let ty = source.ty().element().map_or(Type::Sequence, |it| Type::list(it.clone()));
    Value::unknown(ty, Facts::collection(length, source.element())).ordered(source.order())
}

fn length(args: &Args) -> Folded {
    let value =
        args.expect(0, |ty| ty.is_collection() || *ty == Type::String, "a string or collection")?;
    let length = value.as_str().map(|it| it.graphemes(true).count()).or(value.length().exact());
    Ok(length.map_or_else(
        || Value::unknown(Type::Number, Facts::collection(value.length(), None)),
        Value::number,
    ))
}

fn element(args: &Args) -> Folded {
    let list = args.sequence(0)?.unpacked();
    let position = args[1].as_number().map(|_| args.integer(1)).transpose()?;
    let any = list.element().ok_or_else(|| Rejection::value(0, "it must not be empty"))?;
    let picked = list.items().zip(position).and_then(|(items, position)| {
        items.get(usize::try_from(position.rem_euclid(i64::try_from(items.len()).ok()?)).ok()?)
    });
    Ok(picked.cloned().unwrap_or(any))
}

fn one(args: &Args) -> Folded {
    let list = args.elements(0)?;
    match (list.length(), list.element()) {
        (Bounds { min: 2.., .. }, _) => {
            Err(Rejection::value(0, "it must have no more than one element"))
        }
        (_, None) => {
            Ok(Value::null(list.ty().element().cloned().unwrap_or(if list.ty().is_exact() {
                Type::Dynamic
            } else {
                Type::Top
            })))
        }
        (Bounds { min: 1, .. }, Some(element)) => Ok(element),
        (_, Some(element)) => Ok(element.join(&Value::null(element_type(list)))),
    }
}

fn contains(args: &Args) -> Folded {
    let list = args.elements(0)?;
    let answer = match list.items() {
        Some(items) => Truth::any(items.iter().map(|it| it.equals(&args[1]))),
        None => list.element().map_or(Truth::No, |it| it.equals(&args[1]).min(Truth::Maybe)),
    };
    Ok(Value::truth(answer))
}

fn index(args: &Args) -> Folded {
    args.sequence(0)?;
    for (at, item) in args.items(0)?.iter().enumerate() {
        if item.equals(&args[1]).known().ok_or(Rejection::Unmodelled)? {
            return Ok(Value::number(at));
        }
    }
    Err(Rejection::value(1, "the list does not hold it"))
}

fn compact(args: &Args) -> Folded {
    let list = &args[0];
    let Some(items) = list.items().filter(|_| list.is_known()) else {
        let strings = some_of(list, list.length().filtered())
            .refined(|it| it.element = Some(Value::some(Type::String)));
        return Ok(strings.awaiting(list.partly_awaits_apply()));
    };
    Ok(like(list, items.iter().filter(|it| !it.prefix().is_empty()).cloned().collect())
        .ordered(list.order()))
}

fn distinct(args: &Args) -> Folded {
    let list = &args[0];
    let Some(items) = list.items().filter(|_| list.is_known()) else {
        return Ok(some_of(list, list.length().deduplicated()).awaiting(list.partly_awaits_apply()));
    };
    Limit::Comparisons.admit(items.len().saturating_pow(2))?;
    let is_first =
        |(at, item): &(usize, &Value)| items[..*at].iter().all(|it| it.equals(item) == Truth::No);
    Ok(like(list, items.iter().enumerate().filter(is_first).map(|it| it.1.clone()).collect())
        .ordered(list.order()))
}

fn sort(args: &Args) -> Folded {
    if !args[0].is_known() {
        let sorted = Value::unknown(
            Type::list(Type::String),
            Facts::collection(args[0].length(), args[0].element()),
        );
        return Ok(sorted.awaiting(args[0].partly_awaits_apply()));
    }
    let mut texts = args.texts(0)?;
    texts.sort_unstable();
    Ok(Value::strings(texts))
}

fn reverse(args: &Args) -> Folded {
    let list = args.elements(0)?;
    Ok(match list.items() {
        Some(items) => like(list, items.iter().rev().cloned().collect()),
        None => some_of(list, list.length()).ordered(crate::value::Order::Untracked),
    })
}

fn slice(args: &Args) -> Folded {
    let list = args.sequence(0)?;
    let bound = |at: usize| match args[at]
        .as_number()
        .map(|_| args.integer(at))
        .transpose()?
        .map(usize::try_from)
    {
        Some(Err(_)) => Err(Rejection::value(at, "it must not be negative")),
        Some(Ok(bound)) if bound > list.length().max => {
            Err(Rejection::value(at, "it lies past the end of the list"))
        }
        known => Ok(known.and_then(Result::ok)),
    };
    match (bound(1)?.zip(bound(2)?), list.items()) {
        (Some((start, end)), _) if start > end => {
            Err(Rejection::value(1, "the start lies past the end"))
        }
        (Some((start, end)), Some(items)) => {
            Ok(like(list, items[start..end].to_vec()).ordered(list.order()))
        }
        (range, _) => Ok(some_of(
            list,
            range.map_or(list.length().filtered(), |(start, end)| Bounds::exactly(end - start)),
        )),
    }
}

fn chunklist(args: &Args) -> Folded {
    let list = &args[0];
    let size =
        args[1].as_number().map(|_| args.integer(1)).transpose()?.map(usize::try_from).transpose();
    let size = size.map_err(|_| Rejection::value(1, "it must not be negative"))?;
    let Some((items, size)) = list.items().zip(size) else {
        return Ok(Value::some(Type::list(list.ty().clone())));
    };
    let chunks = items
        .chunks(if size == 0 { usize::MAX } else { size })
        .map(|chunk| like(list, chunk.to_vec()));
    Ok(Value::list(list.ty().clone(), chunks))
}

/// The leaves of nested sequences, each with how often it may occur.
#[derive(Default)]
struct Leaves {
    found: Vec<(Value, Bounds)>,
    marks: crate::value::Marks,
    cause: Option<crate::source::Span>,
    orders: Vec<crate::value::Order>,
}

impl Leaves {
    fn add(&mut self, value: &Value, times: Bounds) {
        let is_nested = value.ty().kind() == Some(Kind::Elements);
        if value.is_null() || (!is_nested && value.ty().kind().is_some()) {
            return self.found.push((value.clone(), times));
        }
        self.marks |=
            if times.min > 0 && is_nested { value.marks() } else { value.marks().possible() };
        if value.length().max > 1 {
            self.orders.push(value.order());
        }
        match value.items() {
            Some(items) => items.iter().for_each(|item| self.add(item, times)),
            None if is_nested => {
                self.cause = self.cause.or(value.awaits_apply().filter(|_| times.min > 0));
                let inner = Bounds::at_least(times.min.min(value.length().min));
                value.element().into_iter().for_each(|element| self.add(&element, inner));
            }
            // It may be a list of any length, or no list at all.
            None => self.found.push((
                Value::anything()
                    .awaiting(value.awaits_apply())
                    .marked(value.deep_marks().possible()),
                Bounds::ANY,
            )),
        }
    }
}

fn flatten(args: &Args) -> Folded {
    let mut leaves = Leaves::default();
    leaves.add(args.elements(0)?, Bounds::exactly(1));
    let length = leaves.found.iter().fold(Bounds::exactly(0), |total, it| total.plus(it.1));
    let is_unrolled = leaves.found.iter().all(|it| it.1 == Bounds::exactly(1));
    let values = leaves.found.into_iter().map(|it| it.0);
    let flat = if is_unrolled {
        Value::tuple(values)
    } else {
        Value::unknown(Type::Sequence, Facts::collection(length, Value::join_all(values)))
    };
    let order = leaves.orders.into_iter().reduce(crate::value::Order::join).unwrap_or_default();
    Ok(flat.ordered(order).awaiting(leaves.cause).marked(leaves.marks))
}
