//! The first `tfsift.toml` of a project.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use toml::{Table, Value};

use crate::rules::Group;
use crate::source::Name;

#[derive(Default)]
pub struct Draft {
    pub(super) groups: Vec<Group>,
    pub(super) select: BTreeSet<Name>,
    pub(super) ignore: BTreeSet<Name>,
    pub(super) never_fails: bool,
    /// The `paths` and the `var-files` of each.
    pub roots: Vec<(Vec<String>, Vec<String>)>,
    pub(super) rules: BTreeMap<Name, Table>,
    /// What has no counterpart, and why.
    pub dropped: Vec<String>,
}

impl Draft {
    pub fn text(&self) -> String {
        let list = |names: Vec<&str>| Value::from(names).to_string();
        let groups = self.groups.iter().map(|group| -> &str { group.name() });
        let select = list(
            ["default"]
                .into_iter()
                .chain(groups)
                .chain(self.select.iter().map(Name::as_str))
                .collect(),
        );
        let ignore = list(self.ignore.iter().map(Name::as_str).collect());
        let fail_on = if self.never_fails { "never" } else { "warning" };
        let mut text = format!(
            "# `tfsift rules` lists the rules and their groups.\n\
             select = {select}\n\
             ignore = {ignore}\n\n\
             # Files that get no findings, in the patterns of .gitignore.\n\
             exclude = []\n\n\
             # The least severity that fails a check: error, warning, notice or never.\n\
             fail-on = \"{fail_on}\"\n\n\
             # The findings that `tfsift check --write-baseline` has put there are not shown.\n\
             baseline = \"{}\"\n",
            super::BASELINE_NAME
        );
        for (rule, options) in &self.rules {
            let _ = writeln!(text, "\n[rules.{rule}]");
            options.iter().for_each(|(key, value)| _ = writeln!(text, "{key} = {value}"));
        }
        for (paths, files) in &self.roots {
            let (paths, files) = (Value::from(paths.clone()), Value::from(files.clone()));
            let _ = writeln!(text, "\n[[roots]]\npaths = {paths}\nvar-files = {files}");
        }
        text
    }
}
