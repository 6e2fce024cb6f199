//! Files, templates and commands.

mod invalid_json_string;
mod missing_file;
mod secret_in_command;
mod template_variable_missing;
mod unescaped_shell_in_template;
mod yaml_boolean_key;

use super::{Reporter, Written};
use crate::syntax::Expr;

/// Variables that any shell has.
const PRESET: [&str; 8] = ["HOME", "PATH", "USER", "PWD", "HOSTNAME", "SHELL", "RANDOM", "UID"];

/// Whether the name that a template reads looks like a variable of the script that it is.
pub(super) fn is_shell_variable(cx: &Reporter, read: &Expr) -> bool {
    let written = cx.written(read.span);
    written.after().starts_with("}")
        && is_set_for(written.whole_file(), read.as_name().unwrap_or_default())
}

/// Whether `script` sets the variable `name`, or any shell has it.
fn is_set_for(script: Written, name: &str) -> bool {
    let (assignment, read, head) =
        (format!("{name}="), format!("${{{name}}}"), format!("for {name} in"));
    let sets = |line: Written| {
        let line = line.trim_start();
        let line = line.strip_prefix("export ").or(line.strip_prefix("local ")).unwrap_or(line);
        (line.starts_with(&assignment) && !line.contains(&read)) || line.starts_with(&head)
    };
    PRESET.contains(&name) || script.lines().any(sets)
}
