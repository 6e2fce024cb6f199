//! Types and values as text. Hidden values are never spelled out.

use std::fmt::{self, Write};

use super::{Marks, Shape, Type, Value};
use crate::diag::wording;

const BRIEF_WIDTH: usize = 60;
const LINE_WIDTH: usize = 72;

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && text.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '-'))
}

/// `text` as an HCL string literal.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.replace("${", "$${").replace("%{", "%%{").chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if character.is_control() => {
                let _ = write!(quoted, "\\u{:04x}", u32::from(character));
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn key(name: &str) -> String {
    if is_identifier(name) && name != "for" { name.to_owned() } else { quote(name) }
}

impl Type {
    /// The type within a sentence: "a list of strings".
    pub fn noun(&self) -> String {
        let plural = |element: &Self| match element {
            Self::Bool | Self::Number | Self::String => format!(" of {element}s"),
            Self::Object(_) | Self::Mapping => " of objects".to_owned(),
            Self::Map(_) => " of maps".to_owned(),
            Self::List(_) | Self::Tuple(_) | Self::Sequence => " of lists".to_owned(),
            _ => String::new(),
        };
        match self {
            Self::Top | Self::Dynamic => "a value".to_owned(),
            Self::Bool | Self::Number | Self::String => format!("a {self}"),
            Self::Sequence | Self::Tuple(_) => "a list".to_owned(),
            Self::Mapping => "a map or object".to_owned(),
            Self::Object(_) => "an object".to_owned(),
            Self::List(element) => format!("a list{}", plural(element)),
            Self::Set(element) => format!("a set{}", plural(element)),
            Self::Map(element) => format!("a map{}", plural(element)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Top => f.write_str("unknown"),
            Self::Sequence => f.write_str("list or tuple"),
            Self::Mapping => f.write_str("map or object"),
            Self::Dynamic => f.write_str("any"),
            Self::Bool => f.write_str("bool"),
            Self::Number => f.write_str("number"),
            Self::String => f.write_str("string"),
            Self::List(element) => write!(f, "list({element})"),
            Self::Set(element) => write!(f, "set({element})"),
            Self::Map(element) => write!(f, "map({element})"),
            Self::Tuple(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(f, "tuple([{}])", items.join(", "))
            }
            Self::Object(fields) if fields.is_empty() => f.write_str("object({})"),
            Self::Object(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, ty)| format!("{} = {ty}", key(name))).collect();
                write!(f, "object({{ {} }})", fields.join(", "))
            }
        }
    }
}

impl Value {
    /// The type, enriched with what is known of the elements. A hidden value keeps its keys back.
    pub fn type_text(&self) -> String {
        let is_hidden = self.marks().contains(Marks::HIDDEN);
        if let Some(attributes) = self.facts().and_then(|facts| facts.attributes.as_ref()) {
            // Only one level, as some go on for thousands of lines.
            let field = |name| Some(format!("{} = {}", key(name), attributes.get(name)?.ty()));
            let fields: Vec<_> = attributes.names().into_iter().filter_map(field).collect();
            return format!("object({{ {} }})", fields.join(", "));
        }
        match (self.shape(), self.ty()) {
            (Shape::Unknown(_), ty) if ty.element().is_some_and(Type::is_primitive) => {
                ty.to_string()
            }
            (_, ty) if is_hidden => ty.outline().to_string(),
            (_, ty) if ty.is_exact() && !self.is_hidden() => ty.to_string(),
            (Shape::Seq(items), Type::Tuple(_)) => {
                let items: Vec<_> = items.iter().map(Self::type_text).collect();
                format!("tuple([{}])", items.join(", "))
            }
            (Shape::Map(fields), Type::Object(_)) => {
                let fields: Vec<_> = fields
                    .iter()
                    .map(|(name, it)| format!("{} = {}", key(name), it.type_text()))
                    .collect();
                format!("object({{ {} }})", fields.join(", "))
            }
            (_, ty) => match (ty, self.element().filter(|it| it.ty().kind().is_some())) {
                (Type::List(_), Some(element)) => format!("list({})", element.type_text()),
                (Type::Set(_), Some(element)) => format!("set({})", element.type_text()),
                (Type::Map(_), Some(element)) => format!("map({})", element.type_text()),
                (Type::Sequence | Type::Mapping, Some(element)) => {
                    format!("{ty} of {}", element.type_text())
                }
                _ => ty.to_string(),
            },
        }
    }

    /// The kind of value within a sentence: "a list of objects".
    pub fn noun(&self) -> String {
        let element = || self.element().map_or(Type::Top, |it| it.ty().clone());
        match self.ty() {
            _ if self.is_null() => "null".to_owned(),
            _ if self.facts().is_some_and(|facts| facts.attributes.is_some()) => {
                "an object".to_owned()
            }
            ty if ty.is_sequence() && self.length().max == 0 => "an empty list".to_owned(),
            ty if ty.is_sequence() => Type::list(element()).noun(),
            Type::Set(_) => Type::set(element()).noun(),
            ty => ty.noun(),
        }
    }

    /// The value within a sentence: itself where it is known and may be shown, else its kind.
    pub fn brief(&self) -> String {
        if self.is_known() && !self.marks().contains(Marks::HIDDEN) {
            wording::abridge(&self.inline(BRIEF_WIDTH), BRIEF_WIDTH)
        } else {
            self.noun()
        }
    }

    /// The value in HCL's notation, over several lines where it is long.
    pub fn pretty(&self, indent: usize) -> String {
        let inline = self.inline(LINE_WIDTH);
        let pad = "  ".repeat(indent);
        let block = |open, lines: Vec<String>, close| {
            format!("{open}\n{pad}  {}\n{pad}{close}", lines.join(&format!("\n{pad}  ")))
        };
        match self.shape() {
            _ if inline.len() <= LINE_WIDTH || self.marks().contains(Marks::HIDDEN) => inline,
            Shape::Seq(items) => {
                block('[', items.iter().map(|it| it.pretty(indent + 1) + ",").collect(), ']')
            }
            Shape::Map(fields) => {
                let line = |(name, it): (&crate::source::Name, &Self)| {
                    format!("{} = {}", key(name), it.pretty(indent + 1))
                };
                block('{', fields.iter().map(line).collect(), '}')
            }
            _ => inline,
        }
    }

    /// The value on one line. Members stop being added once `width` is passed.
    fn inline(&self, width: usize) -> String {
        let row = |members: &mut dyn Iterator<Item = String>| {
            let mut row = members.next().unwrap_or_default();
            while row.len() <= width
                && let Some(member) = members.next()
            {
                row = format!("{row}, {member}");
            }
            row
        };
        match self.shape() {
            _ if self.marks().contains(Marks::HIDDEN) => "(sensitive)".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::Bool(flag) => flag.to_string(),
            Shape::Number(number) => number.to_string(),
            Shape::String(text) => quote(text),
            Shape::Seq(items) => format!("[{}]", row(&mut items.iter().map(|it| it.inline(width)))),
            Shape::Map(fields) if fields.is_empty() => "{}".to_owned(),
            Shape::Map(fields) => {
                let mut members =
                    fields.iter().map(|(name, it)| format!("{} = {}", key(name), it.inline(width)));
                format!("{{ {} }}", row(&mut members))
            }
            Shape::Unknown(_) if self.awaits_apply().is_some() => "(known after apply)".to_owned(),
            Shape::Unknown(facts) if !facts.prefix.is_empty() => {
                format!("(unknown, starts with {})", quote(&facts.prefix))
            }
            Shape::Unknown(_) => "(unknown)".to_owned(),
        }
    }
}
