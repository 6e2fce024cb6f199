use jsonc_parser::ast::Value as Json;
use rustc_hash::FxHashMap;

use super::signature::Param::{Any, Nullable, Str};
use super::{Args, Folded, Function, Rejection};
use crate::limits::Limit;
use crate::source::Name;
use crate::value::{Facts, Kind, Number, Order, Shape, Sketch, Sketcher, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::fold("jsondecode", &[Str], Any, jsondecode).decoder(),
    Function::infer("jsonencode", &[Nullable], Str, jsonencode),
];

/// Terraform also escapes what is special in HTML.
pub(super) fn quote(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(quoted, |quoted, it| {
        if quoted.contains(it) {
            quoted.replace(it, &format!("\\u{:04x}", u32::from(it)))
        } else {
            quoted
        }
    })
}

fn jsonencode(args: &Args) -> Folded {
    let value = &args[0];
    if value.is_known() {
        return encode(value).map(Value::string);
    }
    let prefix = match value.ty().kind().filter(|_| value.is_never_null()) {
        Some(Kind::Keyed) => "{",
        Some(Kind::Elements) => "[",
        _ => "",
    };
    let facts = Facts { prefix: prefix.into(), sketch: sketch_json(value), ..Facts::never_null() };
    Ok(Value::unknown(Type::String, facts).awaiting(value.partly_awaits_apply()))
}

/// What is known of the JSON for `value`.
pub fn sketch_json(value: &Value) -> Option<Sketch> {
    let mut sketcher = Sketcher::default();
    write(value, &mut sketcher).ok().and_then(|()| sketcher.finish())
}

/// Where JSON is written to.
trait Sink {
    fn text(&mut self, text: &str) -> Folded<()>;

    fn unknown(&mut self, value: &Value) -> Folded<()>;
}

impl Sink for String {
    fn text(&mut self, text: &str) -> Folded<()> {
        Limit::StringBytes.admit(self.len())?;
        self.push_str(text);
        Ok(())
    }

    fn unknown(&mut self, _: &Value) -> Folded<()> {
        Err(Rejection::Unmodelled)
    }
}

impl Sink for Sketcher {
    fn text(&mut self, text: &str) -> Folded<()> {
        self.push_text(text);
        if self.is_full() { Err(Rejection::Unmodelled) } else { Ok(()) }
    }

    fn unknown(&mut self, value: &Value) -> Folded<()> {
        if value.facts().is_some_and(|facts| facts.sketch.is_some()) {
            self.push_text("\"");
            self.push_changed(value, |this, text| {
                let quoted = quote(text);
                this.push_text(&quoted[1..quoted.len() - 1]);
            });
            self.push_text("\"");
        } else {
            self.push_gap(None);
        }
        Ok(())
    }
}

pub(super) fn encode(value: &Value) -> Folded<String> {
    let mut text = String::new();
    write(value, &mut text)?;
    Ok(text)
}

fn write(value: &Value, out: &mut impl Sink) -> Folded<()> {
    match value.shape() {
        Shape::Unknown(_) => out.unknown(value),
        Shape::Number(number) if number.is_infinite() => {
            Err(Rejection::call("JSON has no infinity"))
        }
        Shape::Null => out.text("null"),
        Shape::Bool(flag) => out.text(&flag.to_string()),
        Shape::Number(number) => out.text(&number.to_string()),
        Shape::String(text) => out.text(&quote(text)),
        Shape::Seq(items) => {
            out.text("[")?;
            for (at, item) in items.iter().enumerate() {
                out.text(if at > 0 { "," } else { "" })?;
                write(item, out)?;
            }
            out.text("]")
        }
        Shape::Map(fields) => {
            out.text("{")?;
            for (at, (name, member)) in fields.iter().enumerate() {
                out.text(if at > 0 { "," } else { "" })?;
                out.text(&quote(name))?;
                out.text(":")?;
                write(member, out)?;
            }
            out.text("}")
        }
    }
}

fn jsondecode(args: &Args) -> Folded {
    let text = args.text(0)?;
    // serde_json judges strictly; jsonc-parser keeps every digit of a number.
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
        // Terraform overlooks a closing bracket after the value.
        let mut values =
            serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
        if values.next().is_some_and(|first| first.is_ok()) && text.trim_end().ends_with([']', '}'])
        {
            return Err(Rejection::Unmodelled);
        }
        return Err(Rejection::value(0, format!("it is not JSON: {error}")));
    }
    let parsed = jsonc_parser::parse_to_ast(
        text,
        &jsonc_parser::CollectOptions::default(),
        &jsonc_parser::ParseOptions::default(),
    );
    // It is JSON, so only its depth can be in the parser's way.
    read(&parsed.ok().and_then(|parsed| parsed.value).ok_or(Limit::ValueDepth)?, 0)
}

fn read(json: &Json, depth: usize) -> Folded {
    Limit::ValueDepth.admit(depth)?;
    Ok(match json {
        Json::NullKeyword(_) => Value::null(Type::Dynamic),
        Json::BooleanLit(flag) => Value::bool(flag.value),
        Json::NumberLit(number) => {
            Value::number(Number::parse(number.value).ok().flatten().ok_or(Rejection::Unmodelled)?)
        }
        Json::StringLit(text) => Value::string(text.value.as_ref()),
        Json::Array(array) => Value::tuple(
            array.elements.iter().map(|it| read(it, depth + 1)).collect::<Folded<Vec<_>>>()?,
        )
        .ordered(Order::Written),
        Json::Object(object) => {
            let members = object
                .properties
                .iter()
                .map(|it| Ok((it.name.as_str().into(), read(&it.value, depth + 1)?)));
            let members: Vec<(Name, Value)> = members.collect::<Folded<_>>()?;
            let mut types = FxHashMap::default();
            if members.iter().any(|(name, value)| {
                types.insert(name, value.ty()).is_some_and(|earlier| earlier != value.ty())
            }) {
                return Err(Rejection::value(0, "a key is repeated with a value of another type"));
            }
            Value::object(members.into_iter().collect())
        }
    })
}
