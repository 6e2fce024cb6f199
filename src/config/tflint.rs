//! Carries TFLint's configuration over into a draft of tfsift's.

use toml::{Table, Value};

use super::Draft;
use super::schema::keys_of;
use crate::diag::Severity;
use crate::rules::{Group, RuleSet};
use crate::syntax::{Block, Body, Expr, ExprKind};

pub const FILE_NAME: &str = ".tflint.hcl";

impl Draft {
    /// `has_file` tells whether a variable file exists, as seen from the configuration.
    pub fn from_tflint(known: &RuleSet, body: &Body, has_file: impl Fn(&str) -> bool) -> Self {
        let mut draft = Self::default();
        let is_off =
            body.blocks_of("config").any(|it| it.flag("disabled_by_default") == Some(true));
        let bundled = body.blocks_of("plugin").find(|it| it.label(0) == Some("terraform"));
        draft.groups = match bundled
            .map(|it| (it.flag("enabled"), it.value("preset").and_then(Expr::as_text)))
        {
            Some((Some(false), _)) => Vec::new(),
            None | Some((_, None)) if is_off => Vec::new(),
            None | Some((_, Some("recommended"))) => vec![Group::Hygiene],
            Some((_, None | Some("all"))) => vec![Group::Hygiene, Group::Style],
            Some((_, Some(preset))) => {
                draft.dropped.push(format!("preset `{preset}`: TFLint has no such preset"));
                vec![Group::Hygiene]
            }
        };
        for block in &body.blocks {
            match (block.kind(), block.label(0)) {
                ("config", _) => draft.add_settings(block, &has_file),
                ("rule", Some(name)) => draft.add_rule(known, name, block),
                ("plugin", Some(name))
                    if name != "terraform" && block.flag("enabled") != Some(false) =>
                {
                    draft.dropped.push(format!(
                        "plugin `{name}`: tfsift needs none, and its own rules on providers are on"
                    ));
                }
                _ => {}
            }
        }
        draft
    }

    fn add_settings(&mut self, block: &Block, has_file: impl Fn(&str) -> bool) {
        for attribute in &block.body.attributes {
            let reason = match (attribute.name(), constant(&attribute.value)) {
                ("force", force) => {
                    self.never_fails = force == Some(Value::Boolean(true));
                    continue;
                }
                ("varfile", Some(Value::Array(files)))
                    if files.iter().all(|it| it.as_str().is_some_and(&has_file)) =>
                {
                    let names: Vec<_> =
                        files.iter().filter_map(|it| Some(it.as_str()?.to_owned())).collect();
                    self.roots.extend((!names.is_empty()).then(|| (vec![".".to_owned()], names)));
                    continue;
                }
                ("disabled_by_default", _) => continue,
                ("varfile", _) => "they are not for a module here; name them under `[[roots]]`",
                ("variables", _) => "pass `--var`, or use a variable file",
                ("format", _) => "pass `--format`",
                ("call_module_type" | "module" | "ignore_module", _) => {
                    "tfsift follows every module that is on the disk"
                }
                _ => "tfsift has no such setting",
            };
            self.dropped.push(format!("setting `{}`: {reason}", attribute.name()));
        }
    }

    fn add_rule(&mut self, known: &RuleSet, name: &str, block: &Block) {
        let is_enabled = block.flag("enabled") != Some(false);
        let rules = match known.named(name) {
            Ok(rules) => rules,
            Err(error) => {
                let is_bundled = name.starts_with("terraform_");
                let reason =
                    if is_bundled { error.help() } else { "it belongs to a plugin".into() };
                return self.dropped.extend(is_enabled.then(|| format!("rule `{name}`: {reason}")));
            }
        };
        for rule in rules {
            if !is_enabled && rule.severity == Severity::Error {
                self.dropped.push(format!(
                    "rule `{name}`: `{}` stays on, as it also finds what Terraform refuses",
                    rule.name
                ));
                continue;
            }
            match (is_enabled, rule.group.is_default() || self.groups.contains(&rule.group)) {
                (true, false) => self.select.insert(rule.name.clone()),
                (false, true) => self.ignore.insert(rule.name.clone()),
                _ => false,
            };
            for (key, value) in options(block, block) {
                let fits = |value: &Value| {
                    let table = Table::from_iter([(key.clone(), value.clone())]);
                    keys_of(rule).contains(&key)
                        && rule.options.as_ref().is_some_and(|it| (it.read)(table).is_ok())
                };
                match value.filter(fits) {
                    Some(value) => {
                        _ = self.rules.entry(rule.name.clone()).or_default().insert(key, value);
                    }
                    None => self
                        .dropped
                        .push(format!("option `{key}` of `{name}`: tfsift does not take it")),
                }
            }
        }
    }
}

/// The options in `block`, which is `rule` or lies in it, under tfsift's names.
fn options(block: &Block, rule: &Block) -> Vec<(String, Option<Value>)> {
    let named_format = |name: &Expr| {
        let formats = rule.value("custom_formats")?.as_object()?;
        let format =
            formats.iter().find(|it| it.key.as_text() == name.as_text())?.value.as_object()?;
        constant(&format.iter().find(|it| it.key.as_text() == Some("regex"))?.value)
    };
    let attributes = block
        .body
        .attributes
        .iter()
        .filter(|it| !matches!(it.name(), "enabled" | "custom_formats"));
    let attributes =
        attributes.map(|it| match named_format(&it.value).filter(|_| it.name() == "format") {
            Some(regex) => ("custom".to_owned(), Some(regex)),
            None => (it.name().replace('_', "-"), constant(&it.value)),
        });
    let blocks = block.body.blocks.iter().map(|inner| {
        let table = options(inner, rule).into_iter().map(|(key, value)| Some((key, value?)));
        (inner.kind().to_owned(), table.collect::<Option<_>>().map(Value::Table))
    });
    attributes.chain(blocks).collect()
}

fn constant(expr: &Expr) -> Option<Value> {
    match &expr.kind {
        ExprKind::Bool(flag) => Some(Value::Boolean(*flag)),
        ExprKind::String(text) => Some(text.as_str().into()),
        ExprKind::Tuple(items) => {
            items.iter().map(constant).collect::<Option<_>>().map(Value::Array)
        }
        _ => None,
    }
}
