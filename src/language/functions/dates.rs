use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use regex_lite::Regex;

use super::signature::Param::{Num, Str};
use super::{Args, Body, Folded, Function, Rejection};
use crate::language::Since;
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::fold("formatdate", &[Str, Str], Str, formatdate),
    Function::infer("plantimestamp", &[], Str, |_| {
        Ok(Value::some(Type::String).marked(crate::value::Marks::VOLATILE))
    })
    .since(Since::both(1, 5)),
    Function::infer("timeadd", &[Str, Str], Str, timeadd),
    Function::fold("timecmp", &[Str, Str], Num, timecmp).since(Since::both(1, 3)),
    Function::new("timestamp", &[], Str, Body::Impure),
];

/// A time on the clock, and that clock's offset in minutes.
struct Moment {
    clock: DateTime,
    offset: i64,
}

/// Spellings outside RFC 3339 that some of the functions take.
fn is_borderline(text: &str) -> bool {
    static BORDERLINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"T\d:|:\d\d,\d|[-+]24:\d\d$|[-+]\d\d:60$").expect("the pattern is valid")
    });
    BORDERLINE.is_match(text)
}

impl Moment {
    fn read(args: &Args, at: usize) -> Folded<Self> {
        static RFC_3339: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(?:\.\d{1,9})?)\d*(?:Z|([-+])([01]\d|2[0-3]):([0-5]\d))$").expect("the pattern is valid")
        });
        let moment = RFC_3339.captures(args.text(at)?).and_then(|parts| {
            let number =
                |at| parts.get(at).and_then(|it| it.as_str().parse::<i64>().ok()).unwrap_or(0);
            let sign = if parts.get(2).is_some_and(|it| it.as_str() == "-") { -1 } else { 1 };
            Some(Self {
                clock: parts[1].parse().ok()?,
                offset: sign * (number(3) * 60 + number(4)),
            })
        });
        moment.ok_or_else(|| {
            if args.text(at).is_ok_and(is_borderline) {
                return Rejection::Unmodelled;
            }
            Rejection::value(at, "it is not a timestamp such as `2024-05-31T12:00:00Z`")
        })
    }

    fn zone(&self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }

    /// What a run of `length` equal letters stands for in a format.
    fn field(&self, letter: char, length: usize) -> Option<String> {
        let pattern = match (letter, length) {
            ('Y', 2) => "%y",
            ('Y', 4) => "%Y",
            ('M', 1..=4) => ["%-m", "%m", "%b", "%B"][length - 1],
            ('D', 1..=2) => ["%-d", "%d"][length - 1],
            ('E', 3..=4) => ["%a", "%A"][length - 3],
            ('h', 1..=2) => ["%-H", "%H"][length - 1],
            ('H', 1..=2) => ["%-I", "%I"][length - 1],
            ('m', 1..=2) => ["%-M", "%M"][length - 1],
            ('s', 1..=2) => ["%-S", "%S"][length - 1],
            ('A', 2) => "%p",
            ('a', 2) => "%P",
            ('Z', 1) if self.offset == 0 => "Z",
            ('Z', 3) if self.offset == 0 => "UTC",
            ('Z', 1 | 5) => return Some(self.zone(":")),
            ('Z', 3 | 4) => return Some(self.zone("")),
            _ => return None,
        };
        if pattern == "%y" {
            return Some(format!("{:02}", self.clock.year() % 100));
        }
        jiff::fmt::strtime::format(pattern, self.clock).ok()
    }

    fn format(&self, mut rest: &str) -> Option<String> {
        let mut text = String::new();
        let mut is_quoted = false;
        while let Some(next) = rest.chars().next() {
            let mut length = next.len_utf8();
            if rest.starts_with("''") {
                text.push('\'');
                length = 2;
            } else if next == '\'' {
                is_quoted = !is_quoted;
            } else if next.is_ascii_alphabetic() && !is_quoted {
                length = rest.chars().take_while(|it| *it == next).count();
                text.push_str(&self.field(next, length)?);
            } else {
                text.push(next);
            }
            rest = &rest[length..];
        }
        (!is_quoted).then_some(text)
    }
}

fn formatdate(args: &Args) -> Folded {
    let text = Moment::read(args, 1)?.format(args.text(0)?);
    text.map(Value::string).ok_or_else(|| {
        // At the very end, a doubled quote may close a quoted text.
        if args[0].prefix().ends_with("''") {
            return Rejection::Unmodelled;
        }
        Rejection::value(0, "it holds letters that are no date field, or an unclosed quote")
    })
}

/// Reads a duration such as `1h30m`.
fn duration(text: &str) -> Option<SignedDuration> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    let mut nanoseconds = (!rest.is_empty()).then_some(0_i128)?;
    while !rest.is_empty() && text.trim_start_matches(['-', '+']) != "0" {
        let is_numeric = |it: char| it.is_ascii_digit() || it == '.';
        let (number, after) = rest.split_at(rest.find(|it| !is_numeric(it))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale: i128 = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = fraction.get(..12).unwrap_or(fraction);
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        nanoseconds = nanoseconds.checked_add(
            digits.checked_mul(scale)? / 10_i128.pow(u32::try_from(fraction.len()).ok()?),
        )?;
        rest = after;
    }
    Some(SignedDuration::from_nanos(
        i64::try_from(if text.starts_with('-') { -nanoseconds } else { nanoseconds }).ok()?,
    ))
}

fn timeadd(args: &Args) -> Folded {
    let start = Moment::read(args, 0);
    let duration = duration(args.text(1)?).ok_or_else(|| {
        Rejection::value(1, "it is not a duration such as `1h30m`; the largest unit is `h`")
    })?;
    let start = start?;
    let end = Moment {
        clock: start.clock.checked_add(duration).map_err(|_| Rejection::Unmodelled)?,
        ..start
    };
    end.format("YYYY-MM-DD'T'hh:mm:ssZ").map(Value::string).ok_or(Rejection::Unmodelled)
}

fn timecmp(args: &Args) -> Folded {
    let (a, b) = (Moment::read(args, 0)?, Moment::read(args, 1)?);
    let lead = a.clock.duration_since(b.clock) - SignedDuration::from_mins(a.offset - b.offset);
    Ok(Value::number(i64::from(lead.signum())))
}
