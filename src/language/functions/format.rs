//! `format` and `formatlist`.

use dashu_base::UnsignedAbs;
use unicode_segmentation::UnicodeSegmentation;

use super::signature::Param::{Nullable, Str, Strs};
use super::{Args, Class, Folded, Function, Rejection, json};
use crate::limits::Limit;
use crate::value::{Constraint, Kind, Number, Rendering, Shape, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::infer("format", &[Str], Str, |args| format(args.text(0)?, &args.values))
        .variadic(Nullable),
    Function::infer("formatlist", &[Str], Strs, formatlist).variadic(Nullable),
];

/// A `%` sequence.
struct Verb<'f> {
    flags: &'f str,
    width: usize,
    precision: Option<usize>,
    /// The position among all arguments of the call.
    argument: usize,
    letter: char,
}

fn invalid() -> Rejection {
    Rejection::value(0, "it holds a `%` that starts no valid verb")
}

fn take_number(rest: &mut &str) -> Folded<Option<usize>> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    let number = (!digits.is_empty())
        .then(|| digits.parse().ok().filter(|&width| width <= Limit::FormatWidth.value()));
    number.map(|width| width.ok_or(Limit::FormatWidth.into())).transpose()
}

impl<'f> Verb<'f> {
    fn take(rest: &mut &'f str, next_argument: usize) -> Folded<Self> {
        let (flags, after) =
            rest.split_at(rest.bytes().take_while(|it| b"0#-+ ".contains(it)).count());
        *rest = after;
        let width = take_number(rest)?.unwrap_or(0);
        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(take_number(rest)?.unwrap_or(0));
        }
        let mut argument = next_argument;
        if let Some(after) = rest.strip_prefix('[').filter(|it| !it.starts_with('0')) {
            *rest = after;
            argument = take_number(rest)?.ok_or_else(invalid)?;
            *rest = rest.strip_prefix(']').ok_or_else(invalid)?;
        }
        let letter =
            rest.chars().next().filter(|it| "vtbdoxXeEfgGsq".contains(*it)).ok_or_else(invalid)?;
        *rest = &rest[1..];
        Ok(Self { flags, width, precision, argument, letter })
    }

    fn render(&self, value: &Value) -> Folded {
        let to = match self.letter {
            'v' => Constraint::Any,
            _ if value.is_null() => {
                return Err(Rejection::Refused {
                    argument: Some(self.argument),
                    class: Class::Null,
                    reason: format!("`%{}` cannot show null", self.letter),
                    is_certain: true,
                });
            }
            't' => Constraint::Bool,
            's' | 'q' => Constraint::String,
            _ => Constraint::Number,
        };
        let value = value
            .convert(&to)
            .map_err(|it| Rejection::mismatch(self.argument, Class::Type, &it))?;
        if self.letter == 's' && self.width == 0 && self.precision.is_none() {
            return Ok(value);
        }
        let text = match (self.letter, value.shape()) {
            _ if !value.is_known() => {
                return Ok(Value::some(Type::String).awaiting(value.partly_awaits_apply()));
            }
            ('t', Shape::Bool(flag)) => flag.to_string(),
            ('s' | 'q', Shape::String(text)) => {
                let kept: String = text
                    .graphemes(true)
                    .take(self.precision.filter(|&it| it > 0).unwrap_or(usize::MAX))
                    .collect();
                self.pad(&if self.letter == 'q' { json::quote(&kept) } else { kept })
            }
            ('v', Shape::String(text)) if !self.flags.contains('#') => self.pad(text),
            ('v', Shape::Number(number)) if !self.flags.contains('#') => {
                let sign = if number.to_string().starts_with('-') { "-" } else { "" };
                self.pad(&format!(
                    "{sign}{}",
                    general(number, None, 'e').ok_or(Rejection::Unmodelled)?
                ))
            }
            ('v', _) => self.pad(&json::encode(&value)?),
            ('e' | 'E' | 'f' | 'g' | 'G', Shape::Number(number)) => {
                self.float(number).ok_or(Rejection::Unmodelled)?
            }
            (_, Shape::Number(number)) => self.integer(number)?,
            _ => return Err(Rejection::Unmodelled),
        };
        Ok(Value::string(text))
    }

    fn pad(&self, text: &str) -> String {
        let filler = if self.flags.contains('0') { "0" } else { " " };
        let padding = filler.repeat(self.width.saturating_sub(text.graphemes(true).count()));
        if self.flags.contains('-') {
            format!("{text}{padding}")
        } else {
            format!("{padding}{text}")
        }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let flagged = ["+", " "].into_iter().find(|it| self.flags.contains(it));
        if is_negative { "-" } else { flagged.unwrap_or_default() }
    }

    /// Pads a number, whose zeros go between `lead` and `digits`.
    fn pad_number(&self, lead: &str, digits: &str, with_zeros: bool) -> String {
        let missing = self.width.saturating_sub(lead.len() + digits.len());
        if with_zeros {
            format!("{lead}{}{digits}", "0".repeat(missing))
        } else if self.flags.contains('-') {
            format!("{lead}{digits}{}", " ".repeat(missing))
        } else {
            format!("{}{lead}{digits}", " ".repeat(missing))
        }
    }

    fn integer(&self, number: &Number) -> Folded<String> {
        let refusal =
            || Rejection::value(self.argument, format!("`%{}` needs a whole number", self.letter));
        let size = number.as_integer().ok_or_else(refusal)?.unsigned_abs();
        let (prefix, digits) = match self.letter {
            _ if size.is_zero() && self.precision == Some(0) => return Ok(String::new()),
            'b' => ("0b", format!("{size:b}")),
            'o' => ("0", format!("{size:o}")),
            'x' => ("0x", format!("{size:x}")),
            'X' => ("0X", format!("{size:X}")),
            _ => ("", size.to_string()),
        };
        let lead = format!(
            "{}{}",
            self.sign(number.is_negative()),
            if self.flags.contains('#') { prefix } else { "" }
        );
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        Ok(self.pad_number(
            &lead,
            &digits,
            self.flags.contains('0') && !self.flags.contains('-') && self.precision.is_none(),
        ))
    }

    fn float(&self, number: &Number) -> Option<String> {
        let marker = if self.letter.is_uppercase() { 'E' } else { 'e' };
        let digits = match self.letter {
            'f' => number.fixed(self.precision.unwrap_or(6))?,
            'e' | 'E' => scientific(&number.digits(self.precision.unwrap_or(6) + 1)?, marker),
            _ => general(number, self.precision, marker)?,
        };
        Some(self.pad_number(
            self.sign(number.to_string().starts_with('-')),
            &digits,
            self.flags.contains('0'),
        ))
    }
}

fn scientific((digits, power): &(String, isize), marker: char) -> String {
    let (first, rest) = digits.split_at(1);
    format!("{first}{}{rest}{marker}{power:+03}", if rest.is_empty() { "" } else { "." })
}

/// `%g`: the size of `number`, with an exponent only where that is large or small.
fn general(number: &Number, precision: Option<usize>, marker: char) -> Option<String> {
    let (mut digits, power) =
        precision.map_or_else(|| number.shortest_digits(), |it| number.digits(it.max(1)))?;
    digits.truncate(digits.trim_end_matches('0').len().max(1));
    let limit = isize::try_from(precision.unwrap_or(6).max(1)).ok()?;
    if power < -4 || power >= limit {
        return Some(scientific(&(digits, power), marker));
    }
    number.fixed((digits.len() - 1).saturating_add_signed(-power))
}

/// `values` are all the arguments of the call, the format first.
fn format(mut rest: &str, values: &[Value]) -> Folded {
    let mut rendering = Rendering::default();
    let (mut next_argument, mut highest) = (1, 0);
    while let Some((text, after)) = rest.split_once('%') {
        rendering.push_text(text);
        if let Some(after) = after.strip_prefix('%') {
            rendering.push_text("%");
            rest = after;
            continue;
        }
        rest = after;
        let verb = Verb::take(&mut rest, next_argument)?;
        let value = values
            .get(verb.argument)
            .ok_or_else(|| Rejection::value(0, "it has more verbs than there are values"))?;
        rendering.push(&verb.render(value)?);
        (next_argument, highest) = (verb.argument + 1, highest.max(verb.argument));
    }
    if highest + 1 < values.len() {
        return Err(Rejection::value(highest + 1, "the format has no verb for it"));
    }
    rendering.push_text(rest);
    rendering.length()?;
    Ok(rendering.finish())
}

fn formatlist(args: &Args) -> Folded {
    let is_iterated = |it: &Value| it.ty().kind() == Some(Kind::Elements) && !it.is_null();
    let mut rows = None;
    for (at, value) in args.values.iter().enumerate().filter(|(_, it)| is_iterated(it)) {
        let length = value
            .length()
            .exact()
            .filter(|_| value.is_never_null() || matches!(value.ty(), Type::Tuple(_)));
        if length.zip(rows).is_some_and(|(length, rows)| length != rows) {
            return Err(Rejection::value(at, "its length differs from that of the other lists"));
        }
        rows = rows.or(length);
    }
    if args.values.iter().any(|it| it.facts().is_some() && !it.ty().is_primitive()) {
        return Err(Rejection::Unmodelled);
    }
    let row = |row: usize| {
        let values: Vec<_> = args
            .values
            .iter()
            .map(|it| it.items().map_or(it, |items| &items[row]).clone())
            .collect();
        format(args.text(0)?, &values)
    };
    let order = args
        .values
        .iter()
        .filter(|it| is_iterated(it))
        .map(Value::order)
        .reduce(crate::value::Order::join);
    Ok(Value::list(Type::String, (0..rows.unwrap_or(1)).map(row).collect::<Folded<Vec<_>>>()?)
        .ordered(order.unwrap_or_default()))
}
