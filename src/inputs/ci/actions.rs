//! Turns a step that runs Terraform through an action or a task into the command that it stands for.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::inputs::shell::Script;
use crate::inputs::spelling::{hole, is_hole};
use crate::source::paths;
use crate::value::is_identifier;

#[derive(Deserialize)]
struct Table {
    action: Vec<Action>,
}

/// `actions.toml` explains the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Action {
    names: Vec<String>,
    program: Option<String>,
    subcommands: BTreeMap<String, String>,
    command: [String; 2],
    directory: Vec<String>,
    flags: BTreeMap<String, String>,
    from_top: bool,
    variables: String,
    words: Vec<String>,
    unseen: Vec<String>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("actions.toml")).expect("the table is valid"));

/// What a step does.
pub(super) struct Run {
    pub dir: String,
    pub command: String,
}

/// `input` gives the text of each input that the step sets.
pub(super) fn run_of(
    name: &str,
    top: &Path,
    input: &dyn Fn(&str) -> Option<String>,
) -> Option<Run> {
    let name = name.to_lowercase();
    let input = |key: &str| input(key).filter(|text| !text.trim().is_empty());
    let (action, subcommand) = TABLE.action.iter().find_map(|action| {
        let subcommand = |pattern: &String| match pattern.strip_suffix('*') {
            Some(start) => action.subcommands.get(name.strip_prefix(start)?).cloned(),
            None => (*pattern == name)
                .then(|| input(&action.command[0]).unwrap_or(action.command[1].clone())),
        };
        Some((action, action.names.iter().find_map(subcommand)?))
    })?;

    let mut flags = Vec::new();
    for (key, flag) in &action.flags {
        let text = input(key).unwrap_or_default();
        let is_path = action.from_top && matches!(&**flag, "-var-file" | "-backend-config");
        let items = text.split(['\n', ',']).map(str::trim).filter(|item| !item.is_empty());
        flags.extend(items.map(|item| match item {
            _ if is_path && !item.starts_with(is_hole) => {
                format!("{flag}={}", paths::slashed(&top.join(item)))
            }
            _ => format!("{flag}={item}"),
        }));
    }
    flags.extend(input(&action.variables).iter().flat_map(|text| settings(text)));
    let takes_more = action.unseen.iter().any(|key| input(key).is_some_and(|text| text != "false"));
    flags.extend(takes_more.then(|| hole("more")));

    let words: Vec<_> = action.words.iter().filter_map(|key| input(key)).collect();
    let program = action.program.as_deref().unwrap_or("terraform");
    let command = format!(
        "{program} {subcommand} {} {}",
        Script::command_line(flags.into_iter()),
        words.join(" ")
    );
    let dir = action.directory.iter().find_map(|key| input(key)).unwrap_or_else(|| ".".to_owned());
    Some(Run { dir: dir.trim().to_owned(), command: command.replace('\n', " ") })
}

/// A flag with an unknown value for each variable that the text of a variable file sets.
fn settings(text: &str) -> Vec<String> {
    let (mut flags, mut depth) = (Vec::new(), 0_usize);
    for line in text.lines().map(str::trim) {
        match line.split_once('=').map(|(name, _)| name.trim_end()) {
            _ if depth > 0 || line.is_empty() || line.starts_with('#') => {}
            Some(name) if is_identifier(name) && !line.contains("<<") => {
                flags.push(format!("-var={name}={}", hole(name)));
            }
            _ => return vec![hole(text)],
        }
        depth = (depth + line.matches(['[', '{']).count())
            .saturating_sub(line.matches([']', '}']).count());
    }
    flags
}
