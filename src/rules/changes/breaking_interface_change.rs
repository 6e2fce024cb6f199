use super::vacancy;
use crate::diag::Doubt;
use crate::review::{Break, BreakKind, Review};
use crate::rules::Reporter;

rule!("breaking-interface-change", Suspicious, Notice, [Change(check)]);

fn check(cx: &Reporter, review: &Review) {
    for Break { module, name, kind, header, file } in &review.breaks {
        let (subject, change, remedy) = match kind {
            BreakKind::VariableRemoved => {
                ("variable", "has gone, so callers that set it fail".into(), "keep it for a while")
            }
            BreakKind::VariableRequired { is_new } => (
                "variable",
                format!(
                    "{}, so callers that leave it out fail",
                    if *is_new { "is new and required" } else { "has lost its default" }
                ),
                "give it a default",
            ),
            BreakKind::VariableNarrowed(how) => {
                ("variable", format!("takes less: {how}"), "add a variable beside it")
            }
            BreakKind::OutputRemoved => {
                ("output", "has gone, so callers that read it fail".into(), "keep it for a while")
            }
            BreakKind::OutputRetyped(how) => {
                ("output", format!("has another type: {how}"), "add an output beside it")
            }
        };
        cx.report(
            header.unwrap_or_else(|| vacancy(cx, *module, file)),
            format!("the {subject} `{name}` of {} {change}", cx.module_name(*module)),
        )
        .about_each([subject, name])
        .doubt_if(cx.project.is_internal(*module), Doubt::OwnCallersOnly)
        .help(format!("{remedy}, or release this as a major version"));
    }
}
