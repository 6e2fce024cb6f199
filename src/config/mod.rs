//! What to check, resolved from the command line.

use std::path::PathBuf;

use crate::diag::wording;
use crate::eval::Budget;
use crate::rules::{Group, Options, Rule};

pub const FILE_NAME: &str = "tfsift.toml";

#[derive(Debug, thiserror::Error)]
#[error("there is no rule or group `{name}`; {}", nearest.map_or("`tfsift rules` lists them".to_owned(), wording::did_you_mean))]
pub struct UnknownRule {
    name: String,
    nearest: Option<&'static str>,
}

pub struct Settings {
    /// Relative paths start here. Absolute, with links resolved.
    pub working_dir: PathBuf,
    pub rules: Vec<&'static Rule>,
    pub options: Options,
    pub budget: Budget,
    /// Environment variables that Terraform would get too.
    pub environment: Vec<(String, String)>,
    pub variables: Vec<(String, String)>,
    pub variable_files: Vec<PathBuf>,
}

impl Settings {
    pub fn new(working_dir: PathBuf) -> Self {
        Self {
            working_dir,
            rules: Rule::all().iter().copied().filter(|rule| rule.group.is_default()).collect(),
            options: Options::default(),
            budget: Budget::default(),
            environment: Vec::new(),
            variables: Vec::new(),
            variable_files: Vec::new(),
        }
    }

    /// Takes the `TF_VAR_*` variables from the environment of this process.
    pub fn read_environment(&mut self) {
        let environment = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        self.environment = environment.filter(|it| it.0.starts_with("TF_VAR_")).collect();
    }

    /// Replaces the rules with those in `select`, if it has any, and then drops those in `ignore`.
    pub fn choose_rules(
        &mut self,
        select: &[String],
        ignore: &[String],
    ) -> Result<(), UnknownRule> {
        if !select.is_empty() {
            let selected = expand(select)?;
            self.rules =
                Rule::all().iter().copied().filter(|rule| selected.contains(&rule.name)).collect();
        }
        // A rule that is selected by name stays, even if its group is ignored.
        let ignored = expand(ignore)?;
        let is_named =
            |names: &[String], rule: &Rule| names.iter().any(|it| it.trim() == rule.name);
        self.rules.retain(|rule| {
            !ignored.contains(&rule.name) || (is_named(select, rule) && !is_named(ignore, rule))
        });
        Ok(())
    }
}

fn group_names() -> impl Iterator<Item = &'static str> {
    Group::ALL.map(Group::name).into_iter().chain(["default", "all"])
}

pub fn find_rule(name: &str) -> Result<&'static Rule, UnknownRule> {
    Rule::find(name).ok_or_else(|| UnknownRule {
        name: name.to_owned(),
        nearest: wording::related(
            name,
            Rule::all().iter().map(|rule| rule.name).chain(group_names()),
        ),
    })
}

/// The names of the rules that some names of rules and groups stand for.
fn expand(names: &[String]) -> Result<Vec<&'static str>, UnknownRule> {
    let mut rules = Vec::new();
    for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        if group_names().any(|group| group == name) {
            let is_member = |rule: &&&Rule| {
                name == "all"
                    || name == rule.group.name()
                    || (name == "default" && rule.group.is_default())
            };
            rules.extend(Rule::all().iter().filter(is_member).map(|rule| rule.name));
        } else {
            rules.push(find_rule(name)?.name);
        }
    }
    Ok(rules)
}
