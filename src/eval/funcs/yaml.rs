use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};

use super::signature::Param::{Any, Nullable, Str};
use super::{Args, Folded, Function, Rejection};
use crate::eval::budget::{MAX_STRING_BYTES, MAX_VALUE_DEPTH, MAX_VALUE_SIZE};
use crate::source::Name;
use crate::value::{Constraint, Number, Order, Shape, Type, Value};

/// Terraform breaks a quoted string at a space past this column.
const LINE_WIDTH: usize = 80;
const MAX_PLAIN_KEY: usize = 120;

pub const FUNCTIONS: &[Function] = &[
    Function::fold("yamldecode", &[Str], Any, yamldecode).decoder(),
    Function::fold("yamlencode", &[Nullable], Str, yamlencode),
];

/// A sequence or mapping that is being read. A mapping's members alternate with its keys.
struct Open {
    anchor: usize,
    members: Vec<Value>,
}

fn yamldecode(args: &Args) -> Folded {
    let (mut open, mut anchors, mut result) = (Vec::<Open>::new(), FxHashMap::default(), None);
    for event in Parser::new_from_str(args.text(0)?.trim_start_matches('\u{feff}')) {
        let (value, anchor) = match event.map_err(|error| syntax_error(&error))?.0 {
            Event::DocumentStart(_) if result.is_some() => {
                return Err(Rejection::value(0, "it holds more than one document"));
            }
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain_scalar(&text)?, anchor),
            Event::Scalar(text, _, anchor, None) => (Value::string(text), anchor),
            Event::Alias(anchor) => {
                (anchors.get(&anchor).cloned().ok_or(Rejection::Unmodelled)?, 0)
            }
            Event::SequenceStart(anchor, None) | Event::MappingStart(anchor, None)
                if open.len() < MAX_VALUE_DEPTH =>
            {
                open.push(Open { anchor, members: Vec::new() });
                continue;
            }
            end @ (Event::SequenceEnd | Event::MappingEnd) => {
                let Open { anchor, members } = open.pop().ok_or(Rejection::Unmodelled)?;
                (
                    if end == Event::MappingEnd {
                        mapping(&members)?
                    } else {
                        Value::tuple(members).ordered(Order::Written)
                    },
                    anchor,
                )
            }
            Event::Scalar(..) | Event::SequenceStart(..) | Event::MappingStart(..) => {
                return Err(Rejection::Unmodelled);
            }
            _ => continue,
        };
        if value.size() > MAX_VALUE_SIZE || value.depth() > MAX_VALUE_DEPTH {
            return Err(Rejection::Unmodelled);
        }
        if anchor > 0 {
            anchors.insert(anchor, value.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.members.push(value),
            None => result = Some(value),
        }
    }
    result.ok_or_else(|| Rejection::value(0, "it holds no document"))
}

/// YAML parsers disagree at the edges, so only mistakes that all of them refuse count.
fn syntax_error(error: &ScanError) -> Rejection {
    let is_universal = [
        "mapping values are not allowed",
        "unexpected end of stream",
        "expected ',' or",
        "unknown anchor",
        "unclosed bracket",
    ]
    .iter()
    .any(|words| error.info().contains(words));
    if is_universal {
        Rejection::value(
            0,
            format!("it is not YAML: line {}: {}", error.marker().line(), error.info()),
        )
    } else {
        Rejection::Unmodelled
    }
}

fn mapping(members: &[Value]) -> Folded {
    let mut fields: Vec<(Name, Value)> = Vec::new();
    for pair in members.chunks_exact(2) {
        let key = pair[0].convert(&Constraint::String).ok().and_then(|it| it.as_name().cloned());
        match (key.ok_or(Rejection::Unmodelled)?, pair[1].fields()) {
            (key, Some(merged)) if key == "<<" => {
                fields.extend(merged.iter().map(|(name, it)| (name.clone(), it.clone())));
            }
            (key, None) if key == "<<" => return Err(Rejection::Unmodelled),
            (key, _) => fields.push((key, pair[1].clone())),
        }
    }
    Ok(Value::object(fields.into_iter().collect()))
}

fn plain_scalar(text: &str) -> Folded {
    // Other bases, separators, leading zeros, infinities and timestamps.
    static UNUSUAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(?:[-+]?(?:0[xob][0-9a-f_]+|0[0-9]+|[0-9.]+_[0-9_.e]*|\.inf|\.nan)$|[0-9]{4}-[0-9]{1,2}-[0-9])").expect("the pattern is valid")
    });
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(Type::Dynamic),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Value::bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Value::bool(false)
        }
        _ if !text.starts_with(|it: char| it.is_ascii_digit() || "+-.".contains(it)) => {
            Value::string(text)
        }
        _ if UNUSUAL.is_match(text) => Value::some(Type::Top),
        _ if text.contains(['p', 'P', 'f']) => Value::string(text),
        _ => match Number::parse(text) {
            Ok(number) => Value::number(number.ok_or(Rejection::Unmodelled)?),
            Err(()) => Value::string(text),
        },
    })
}

fn yamlencode(args: &Args) -> Folded {
    let mut out = String::new();
    write(&args[0], 0, &mut out)?;
    // A document that is one unquoted scalar is closed explicitly.
    let is_bare = matches!(args[0].shape(), Shape::Null | Shape::Bool(_) | Shape::Number(_));
    Ok(Value::string(if is_bare { out + "...\n" } else { out }))
}

/// Writes `value` from the current column on, and ends the line.
fn write(value: &Value, indent: usize, out: &mut String) -> Folded<()> {
    let pad = " ".repeat(indent);
    match value.shape() {
        _ if out.len() > MAX_STRING_BYTES => return Err(Rejection::Unmodelled),
        Shape::Seq(items) if !items.is_empty() => {
            for (at, item) in items.iter().enumerate() {
                out.extend([if at > 0 { &pad } else { "" }, "- "]);
                write(item, indent + 2, out)?;
            }
        }
        Shape::Map(fields) if !fields.is_empty() => {
            for (at, (name, member)) in fields.iter().enumerate() {
                let key = Some(name)
                    .filter(|it| it.len() <= MAX_PLAIN_KEY && !it.contains('\n'))
                    .ok_or(Rejection::Unmodelled)?;
                out.extend([if at > 0 { &pad } else { "" }, &quoted(key)?, ":"]);
                let inner = if member.items().is_some() { indent } else { indent + 2 };
                let is_block = member.members().is_some_and(|it| !it.is_empty());
                out.push(if is_block { '\n' } else { ' ' });
                out.push_str(&" ".repeat(if is_block { inner } else { 0 }));
                write(member, inner, out)?;
            }
        }
        Shape::String(text) if text.contains('\n') => write_literal(text, indent.max(2), out)?,
        Shape::String(text) => {
            let column = out.len() - out.rfind('\n').map_or(0, |at| at + 1);
            if text.rfind(' ').is_some_and(|space| {
                column + space + text.matches(['"', '\\', '\t']).count() >= LINE_WIDTH
            }) {
                return Err(Rejection::Unmodelled);
            }
            out.extend([&quoted(text)?, "\n"]);
        }
        _ => out.extend([&super::json::encode(value).map_err(|_| Rejection::Unmodelled)?, "\n"]),
    }
    Ok(())
}

fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '\u{a1}'..='\u{2027}' | '\u{202a}'..='\u{d7ff}')
}

fn quoted(text: &str) -> Folded<String> {
    let is_simple = text.chars().all(|it| is_printable(it) || it == '\t');
    is_simple.then(|| serde_json::Value::from(text).to_string()).ok_or(Rejection::Unmodelled)
}

fn write_literal(text: &str, indent: usize, out: &mut String) -> Folded<()> {
    let is_simple = text.chars().all(|it| is_printable(it) || it == '\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && !text.lines().any(|line| line.ends_with(' '));
    if !is_simple {
        return Err(Rejection::Unmodelled);
    }
    out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.lines() {
        out.extend([&" ".repeat(if line.is_empty() { 0 } else { indent }), line, "\n"]);
    }
    Ok(())
}
