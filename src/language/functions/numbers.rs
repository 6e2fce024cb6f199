use dashu_int::IBig;

use super::signature::Param::{Any, Num, Nums};
use super::{Args, Folded, Function, Rejection};
use crate::language::Since;
use crate::value::{Constraint, Number, Type, Value};

const MAX_RANGE: usize = 1024;

pub const FUNCTIONS: &[Function] = &[
    Function::fold("abs", &[Num], Num, |args| Ok(Value::number(args.number(0)?.abs()))),
    Function::fold("ceil", &[Num], Num, |args| modelled(args.number(0)?.ceil())),
    Function::fold("floor", &[Num], Num, |args| modelled(args.number(0)?.floor())),
    Function::fold("log", &[Num, Num], Num, log),
    Function::fold("max", &[Num], Num, |args| extreme(args, std::cmp::Ordering::Greater))
        .variadic(Num),
    Function::fold("min", &[Num], Num, |args| extreme(args, std::cmp::Ordering::Less))
        .variadic(Num),
    Function::infer("parseint", &[Any, Num], Num, parseint),
    Function::fold("pow", &[Num, Num], Num, pow),
    Function::fold("range", &[Num], Nums, range).optional(Num, 2),
    Function::fold("signum", &[Num], Num, |args| Ok(Value::number(args.integer(0)?.signum()))),
    Function::infer("sum", &[Any], Num, sum).since(Since::both(0, 13)),
];

fn modelled(number: Option<Number>) -> Folded {
    number.map(Value::number).ok_or(Rejection::Unmodelled)
}

fn extreme(args: &Args, wanted: std::cmp::Ordering) -> Folded {
    let numbers = args.values.iter().filter_map(Value::as_number);
    modelled(numbers.reduce(|best, it| if it.compare(best) == wanted { it } else { best }).cloned())
}

/// The last bit of a logarithm differs between math libraries, so few results are folded.
fn log(args: &Args) -> Folded {
    let (value, base) = (args.number(0)?.to_float(), args.number(1)?.to_float());
    let result = value.ln() / base.ln();
    if result.is_nan() {
        return Err(Rejection::call("the logarithm is not defined for these numbers"));
    }
    let is_power_of_two = |it: f64| it.to_bits().trailing_zeros() >= 52;
    let is_exact = !result.is_normal() || (is_power_of_two(value) && is_power_of_two(base));
    modelled(Number::from_float(result).filter(|_| is_exact))
}

fn pow(args: &Args) -> Folded {
    let (base, power) = (args.number(0)?, args.number(1)?);
    let result = base.to_float().powf(power.to_float());
    if result.is_nan() {
        return Err(Rejection::call("a negative number has no fractional power"));
    }
    // Only a result that needed no rounding is the same in every math library.
    let is_exact = power.as_i64().is_some()
        && result.to_bits().trailing_zeros() >= 8
        && base.to_float().to_bits().trailing_zeros() >= 20;
    modelled(Number::from_float(result).filter(|_| is_exact))
}

fn parseint(args: &Args) -> Folded {
    args.expect(0, |ty| *ty == Type::String, "a string")?;
    let base = u32::try_from(args.integer(1)?).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or_else(|| Rejection::value(1, "the base must be from 2 to 62"))?;
    let text = args.text(0)?;
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.len() > 1_000 {
        return Err(Rejection::Unmodelled);
    }
    // Above base 36, capitals are digits of their own.
    let digit = |it: char| {
        Some(it.to_digit(36)? + if base > 36 && it.is_ascii_uppercase() { 26 } else { 0 })
            .filter(|it| *it < base)
    };
    let size = digits
        .chars()
        .try_fold(IBig::ZERO, |size, it| Some(size * base + digit(it)?))
        .filter(|_| !digits.is_empty());
    let size = size.ok_or_else(|| Rejection::value(0, "it is not a whole number in that base"))?;
    modelled(Number::from_integer(if text.starts_with('-') { -size } else { size }))
}

fn range(args: &Args) -> Folded {
    let zero = Number::from(0_i64);
    let (start, end) = if args.values.len() == 1 {
        (&zero, args.number(0)?)
    } else {
        (args.number(0)?, args.number(1)?)
    };
    let step = match args.values.len() {
        3 => args.number(2)?.clone(),
        _ => Number::from(if end.compare(start).is_lt() { -1_i64 } else { 1 }),
    };
    let ahead =
        if step.is_negative() { std::cmp::Ordering::Greater } else { std::cmp::Ordering::Less };
    if start.compare(end) == ahead.reverse() {
        return Err(Rejection::value(1, "the step leads away from the end"));
    }
    let (mut numbers, mut next) = (Vec::new(), start.clone());
    while next.compare(end) == ahead && !next.equals(end) {
        if numbers.len() == MAX_RANGE {
            return Err(Rejection::call(format!("it would give more than {MAX_RANGE} numbers")));
        }
        numbers.push(Value::number(next.clone()));
        next = next.add(&step).ok_or(Rejection::Unmodelled)?;
    }
    Ok(Value::list(Type::Number, numbers))
}

fn sum(args: &Args) -> Folded {
    if args.elements(0)?.length().max == 0 {
        return Err(Rejection::value(0, "it must not be empty"));
    }
    let numbers = args.items(0)?.iter().map(|item| match item.convert(&Constraint::Number) {
        _ if item.is_null() => Err(Rejection::null_element(0)),
        converted => {
            converted.map_err(|it| Rejection::mismatch(0, crate::language::Class::Type, &it))
        }
    });
    let numbers = numbers.collect::<Folded<Vec<_>>>()?;
    let numbers = numbers.iter().map(|it| it.as_number().cloned());
    modelled(numbers.reduce(|total, it| total?.add(&it?)).flatten())
}
