//! What `tfsift eval` prints.

use std::io::{self, Write};
use std::path::Path;

use comfy_table::{Table, presets};
use serde::Serialize;

use super::text::{printable, write_json};
use crate::engine::{Answer, Outcome, Source, SourceKind};
use crate::source::paths;
use crate::value::{Marks, OriginKind, Shape, Value};

/// The most variables whose sources one row names.
const MAX_SOURCES: usize = 8;

#[derive(Serialize)]
struct Output<'a> {
    version: u32,
    #[serde(flatten)]
    usual: Row<'a>,
    environments: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    r#type: Option<String>,
    text: Option<String>,
    known: bool,
    value: Option<serde_json::Value>,
    error: Option<&'a str>,
    sources: Vec<Origin<'a>>,
}

#[derive(Serialize)]
struct Origin<'a> {
    variable: &'a str,
    kind: SourceKind,
    path: Option<String>,
    line: Option<usize>,
}

/// `value` with each resource in it as an object of the attributes that something is known of.
fn opened(value: &Value) -> Value {
    match value.facts() {
        Some(facts)
            if value.origin_kind() == Some(OriginKind::Resource) && !facts.fields.is_empty() =>
        {
            Value::object(facts.fields.clone()).marked(value.marks())
        }
        _ => value.map_members(opened),
    }
}

/// `None` if any part is unknown or must not be shown.
fn data(value: &Value) -> Option<serde_json::Value> {
    Some(match value.shape() {
        _ if value.marks().contains(Marks::HIDDEN) => return None,
        Shape::Unknown(_) => return None,
        Shape::Null => serde_json::Value::Null,
        Shape::Bool(flag) => (*flag).into(),
        Shape::Number(number) => number.to_string().parse().ok()?,
        Shape::String(text) => text.as_str().into(),
        Shape::Seq(items) => items.iter().map(data).collect::<Option<_>>()?,
        Shape::Map(fields) => fields
            .iter()
            .map(|(name, member)| Some((name.as_str(), data(member)?)))
            .collect::<Option<_>>()?,
    })
}

pub fn print_answer(answer: &Answer, base: &Path, out: &mut dyn Write) -> io::Result<()> {
    if let Ok(value) = &answer.usual.value {
        writeln!(
            out,
            "{}",
            printable(&format!("type: {}\nvalue: {}", value.type_text(), opened(value).pretty(0)))
        )?;
    }
    if answer.environments.is_empty() {
        return Ok(());
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(["environment", "value", "from"]);
    for (name, Outcome { value, sources }) in &answer.environments {
        let value = value
            .as_ref()
            .map_or_else(|error| format!("({error})"), |value| opened(value).pretty(0));
        let mut from: Vec<_> =
            sources.iter().take(MAX_SOURCES).map(|source| describe(source, base)).collect();
        from.extend(
            (sources.len() > MAX_SOURCES)
                .then(|| format!("and {} more", sources.len() - MAX_SOURCES)),
        );
        table.add_row([name.as_str(), &value, &from.join("\n")].map(printable));
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    writeln!(out, "\n{}", table.trim_fmt())
}

fn describe(Source { variable, kind, place }: &Source, base: &Path) -> String {
    let word = match kind {
        SourceKind::File => "file",
        SourceKind::Job => "job",
        SourceKind::Script => "script",
        SourceKind::Unit => "unit",
        SourceKind::CommandLine => "command line",
        SourceKind::Default => "default",
        SourceKind::Unseen => "perhaps set out of sight",
        SourceKind::Nowhere => "nowhere",
    };
    let place =
        place.as_ref().map(|(path, line)| format!(" {}:{line}", paths::relative(path, base)));
    format!("var.{variable}: {word}{}", place.unwrap_or_default())
}

pub fn print_answer_as_json(answer: &Answer, base: &Path, out: &mut dyn Write) -> io::Result<()> {
    let environments =
        answer.environments.iter().map(|(name, outcome)| row(Some(name), outcome, base)).collect();
    write_json(&Output { version: 1, usual: row(None, &answer.usual, base), environments }, out)
}

fn row<'a>(
    name: Option<&'a str>,
    Outcome { value: result, sources }: &'a Outcome,
    base: &Path,
) -> Row<'a> {
    let origin = |Source { variable, kind, place }: &'a Source| {
        let (path, line) =
            place.as_ref().map(|(path, line)| (paths::relative(path, base), *line)).unzip();
        Origin { variable, kind: *kind, path, line }
    };
    let value = result.as_ref().ok().and_then(data);
    Row {
        name,
        r#type: result.as_ref().ok().map(Value::type_text),
        text: result.as_ref().ok().map(|value| opened(value).pretty(0)),
        known: value.is_some(),
        value,
        error: result.as_ref().err().map(String::as_str),
        sources: sources.iter().map(origin).collect(),
    }
}
