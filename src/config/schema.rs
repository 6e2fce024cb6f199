//! The JSON Schema of `tfsift.toml`, for editors.
//!
//! It names only the rules that have options, so that an editor's copy takes later rules too.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value as Json, json};

use super::file::Written;
use crate::diag::Severity;
use crate::rules::{Rule, RuleSet};

pub(super) struct RuleTables;

pub fn schema() -> String {
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Written>();
    format!("{:#}\n", schema.as_value())
}

fn inlining() -> SchemaGenerator {
    SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator()
}

/// The schema without references.
pub(super) fn inlined() -> Json {
    inlining().into_root_schema_for::<Written>().to_value()
}

pub(super) fn inlined_properties(rule: &Rule) -> Map<String, Json> {
    properties(rule, &mut inlining())
}

/// The keys that every rule takes.
fn common_properties(generator: &mut SchemaGenerator) -> Map<String, Json> {
    let fix = json!({ "description": "Whether its findings have fixes.", "type": "boolean" });
    Map::from_iter([
        ("severity".to_owned(), generator.subschema_for::<Severity>().into()),
        ("fix".to_owned(), fix),
    ])
}

fn properties(rule: &Rule, generator: &mut SchemaGenerator) -> Map<String, Json> {
    let options = rule.options.as_ref().map(|it| (it.schema)(generator));
    let own = options.as_ref().and_then(|it| it.get("properties")?.as_object());
    let mut properties = own.cloned().unwrap_or_default();
    properties.extend(common_properties(generator));
    properties
}

/// The keys that a rule's table takes.
pub(super) fn keys_of(rule: &Rule) -> Vec<String> {
    inlined_properties(rule).into_iter().map(|(key, _)| key).collect()
}

impl JsonSchema for RuleTables {
    fn schema_name() -> Cow<'static, str> {
        "Rules".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut tables = BTreeMap::new();
        let rules = RuleSet::builtin();
        for rule in rules.iter().filter(|it| it.options.is_some()) {
            let table = json!({
                "description": rule.summary(),
                "type": "object",
                "properties": properties(rule, generator),
                "additionalProperties": false,
            });
            tables.extend(
                std::iter::once(rule.name.as_str())
                    .chain(rule.tflint)
                    .map(|name| (name, table.clone())),
            );
        }
        json_schema!({
            "description": "The severity and the options of each rule.",
            "type": "object",
            "properties": tables,
            "additionalProperties": {
                "type": "object",
                "properties": common_properties(generator),
                "additionalProperties": false,
            },
        })
    }
}
