use std::sync::LazyLock;

use regex_lite::Regex;

use super::signature::Param::{Any, Nullable, Str};
use super::{Args, Folded, Function, Rejection};
use crate::limits::Limit;
use crate::source::Name;
use crate::value::{Constraint, Number, Order, Shape, Type, Value};
use crate::yaml::{self, Node};

/// Terraform breaks a quoted string at a space past this column.
const LINE_WIDTH: usize = 80;
const MAX_PLAIN_KEY: usize = 120;

pub const FUNCTIONS: &[Function] = &[
    Function::fold("yamldecode", &[Str], Any, yamldecode).decoder(),
    Function::fold("yamlencode", &[Nullable], Str, yamlencode),
];

fn yamldecode(args: &Args) -> Folded {
    let build = |node: Node<Value>, tag: Option<&str>| {
        let value = match node {
            Node::Scalar(_) if tag.is_some_and(|tag| tag.len() > 1 && tag.starts_with('!')) => {
                return Err(Rejection::value(0, "it has a tag that Terraform does not know"));
            }
            _ if tag.is_some() => return Err(Rejection::Unmodelled),
            Node::Scalar(scalar)
                if scalar.is_plain && scalar.is_in_flow && scalar.text.contains('?') =>
            {
                return Err(Rejection::value(0, "between brackets, a value with `?` needs quotes"));
            }
            Node::Scalar(scalar) if scalar.is_plain => plain_scalar(scalar.text)?,
            Node::Scalar(scalar) => Value::string(scalar.text),
            Node::Sequence(members) => Value::tuple(members).ordered(Order::Written),
            Node::Mapping(members) => mapping(&members)?,
        };
        Limit::ValueSize.admit(value.size())?;
        Limit::ValueDepth.admit(value.depth())?;
        Ok(value)
    };
    match &*yaml::read(args.text(0)?.trim_start_matches('\u{feff}'), build)? {
        [] => Err(Rejection::value(0, "it holds no document")),
        [document] => Ok(document.clone()),
        _ => Err(Rejection::value(0, "it holds more than one document")),
    }
}

impl From<yaml::Error> for Rejection {
    fn from(error: yaml::Error) -> Self {
        match error {
            yaml::Error::Syntax { .. } => Self::value(0, error.to_string()),
            yaml::Error::Limit(limit) => Self::TooLarge(limit),
        }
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

pub(super) fn plain_scalar(text: &str) -> Folded {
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
    Limit::StringBytes.admit(out.len())?;
    match value.shape() {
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
