//! The container definitions of an ECS task.

use serde_json::Value as Json;

use super::document::{Document, Flaw, Node};
use crate::diag::Doubt;
use crate::value::Value;

/// Each path into a definition, with its type. `scripts/providers/generate.py` writes it.
const KEYS: &str = include_str!("bundled/container_keys.tsv");

pub fn container_flaws(value: &Value) -> Vec<Flaw> {
    Document::check(value, |all| {
        if all.json.is_object() {
            all.flag("is one object, but ECS takes a list of them").help("put it in brackets");
        } else {
            all.items().iter().for_each(|container| check(container, ""));
        }
    })
}

/// The keys of the object at `prefix`, with their types.
fn keys_at(prefix: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = KEYS.lines().filter_map(move |line| line.strip_prefix(prefix)?.split_once('\t'));
    lines.filter(|(key, _)| !key.contains('.'))
}

fn check(object: &Node, prefix: &str) {
    for (written, member) in object.members().filter(|(_, member)| !member.json.is_null()) {
        // The provider reads keys in any case, and drops those that it does not know.
        let Some((key, ty)) = keys_at(prefix).find(|(key, _)| key.eq_ignore_ascii_case(written))
        else {
            let mut flaw =
                member.flag_key("is no key of a container definition here, so ECS never gets it");
            flaw.suggest(&written.replace('_', ""), keys_at(prefix).map(|(key, _)| key));
            let respelt = keys_at(prefix)
                .find(|(key, _)| key.eq_ignore_ascii_case(&written.replace(['_', '-'], "")));
            flaw.help = respelt.map(|(key, _)| format!("write `{key}`")).or(flaw.help.take());
            flaw.doubt = flaw.help.is_none().then_some(Doubt::Leftover);
            continue;
        };
        let element = ty.trim_end_matches("[]");
        if element != ty && !member.json.is_array() && !member.is_unknown() {
            member.flag_key("has to be a list");
            continue;
        }
        for item in member.items() {
            match (element, item.json) {
                ("structure", _) => check(&item, &format!("{prefix}{key}.")),
                ("map", _) => item.members().for_each(|(_, value)| check_string(&value)),
                ("string", _) => check_string(&item),
                ("number" | "boolean", Json::String(_)) if item.known_text().is_some() => {
                    item.flag_key(format!("has to be a {element}, and is a string"))
                        .help("drop the quotes");
                }
                _ => {}
            }
        }
    }
}

fn check_string(node: &Node) {
    if !node.json.is_string() && !node.json.is_null() {
        node.flag_key("has to be a string").help("put it in quotes, or through `tostring`");
    }
}
