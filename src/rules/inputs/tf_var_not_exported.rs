use super::holds_for;
use crate::diag::{Edit, Fix};
use crate::inputs::{Assignment, Environment, Loss};
use crate::rules::Reporter;
use crate::source::kind::{self, FileKind, Runner};

rule!("tf-var-not-exported", Suspicious, Warning, [Assignment(check)]);

fn check<'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&Environment<'a>],
) {
    let (name, Some(span)) = (&assignment.name, assignment.span) else { return };
    let (reason, help) = match assignment.loss {
        Some(Loss::NotExported) => (
            "it is not exported",
            format!(
                "write `export TF_VAR_{name}=...`; in a shell, `set -a` exports all that follows"
            ),
        ),
        Some(Loss::Array) => (
            "the shell does not export arrays",
            format!("give it Terraform's own notation: `export TF_VAR_{name}='[\"a\", \"b\"]'`"),
        ),
        Some(Loss::EarlierLine) => (
            "each line of a recipe has its own shell",
            "join the lines with `&& \\`, or export it outside the recipe".to_owned(),
        ),
        Some(Loss::EarlierStep) => (
            "each step has its own shell",
            format!("write `echo \"TF_VAR_{name}=...\" >> \"$GITHUB_ENV\"`, or set it under `env`"),
        ),
        Some(Loss::OtherShell) => (
            "it is set only for another command or shell",
            "export it in the shell that runs the plan".to_owned(),
        ),
        Some(Loss::Prefix) | None => return,
    };
    // The same line may reach Terraform by another way.
    let arrives = cx
        .inputs
        .environments
        .iter()
        .flat_map(|it| &it.assignments)
        .any(|it| it.span == assignment.span && it.loss.is_none());
    if !arrives && let Some((recipient, ())) = holds_for(cx, assignment, environments, |_| Some(()))
    {
        cx.report(span, format!("Terraform never sees {}, as {reason}", assignment.noun()))
            .label(recipient.decl.span, "this does not get the value")
            .help(help)
            .fix(export(cx, assignment));
    }
}

/// Only where the assignment starts a line of a script.
fn export(cx: &Reporter, assignment: &Assignment) -> Option<Fix> {
    let span = assignment.span?;
    let path = cx.path_of(span);
    let is_script = !kind::is_dotenv(path) || FileKind::of(path) == FileKind::Runner(Runner::Envrc);
    (assignment.loss == Some(Loss::NotExported) && cx.written(span).starts_line() && is_script)
        .then(|| Fix::risky("add `export`", [Edit::before(span, "export ")]))
}
