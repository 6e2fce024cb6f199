//! Files, templates and commands.

mod invalid_json_string;
mod missing_file;
mod secret_in_command;
mod template_variable_missing;
mod unescaped_shell_in_template;

use super::Ctx;
use crate::syntax::Expr;

/// Whether the name that a template reads looks like a variable of the script that it is.
fn is_shell_variable(cx: &Ctx, read: &Expr) -> bool {
    let name = read.as_name().unwrap_or_default();
    let script = &cx.project.sources().file(read.span.file).text;
    script.get(read.span.end()..).is_some_and(|it| it.starts_with('}')) && is_set_for(script, name)
}

/// Whether `script` sets the variable `name`, or any shell has it.
fn is_set_for(script: &str, name: &str) -> bool {
    let is_assigned = script.lines().any(|line| {
        let line = line.trim_start().trim_start_matches("export ").trim_start_matches("local ");
        line.strip_prefix(name)
            .is_some_and(|it| it.starts_with('=') && !it.contains(&format!("${{{name}}}")))
            || line.starts_with(&format!("for {name} in"))
    });
    is_assigned
        || matches!(
            name,
            "HOME" | "PATH" | "USER" | "PWD" | "HOSTNAME" | "SHELL" | "RANDOM" | "UID"
        )
}
