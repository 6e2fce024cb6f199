use super::{holds_for, written_parts};
use crate::diag::Doubt;
use crate::inputs::{Assignment, Environment, first_substitution, has_hole};
use crate::rules::Reporter;
use crate::value::Constraint;

rule!("unquoted-substitution", Suspicious, Warning, [Assignment(check)]);

fn check<'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&Environment<'a>],
) {
    let Some(place) = assignment.value_span.filter(|_| assignment.loss.is_none()) else { return };
    let Some(expr) = assignment.with_bare_holes(cx.program) else { return };
    let stands_for_string = |recipient: super::Recipient<'_, 'a>| {
        let parts = written_parts(expr, &cx.program.variable(recipient.site)?.constraint);
        let is_bare = |text: &str| text.starts_with(Assignment::BARE) && has_hole(text);
        parts
            .into_iter()
            .any(|(part, to)| {
                matches!(to, Constraint::String) && part.as_text().is_some_and(is_bare)
            })
            .then_some(())
    };
    let Some((recipient, ())) = holds_for(cx, assignment, environments, stands_for_string) else {
        return;
    };
    let written = cx.quote(place).to_string();
    let filler = first_substitution(&written);
    let name = filler.trim_end_matches([' ', '}', ')']).to_lowercase();
    let is_several =
        expr.descendants().len() == 2 && (name.ends_with('s') || name.contains("list"));
    let help = match written.matches('$').count() {
        1 => format!("write `\"{filler}\"`, with quotes that reach Terraform"),
        _ => "put quotes that reach Terraform around each string".to_owned(),
    };
    cx.report(
        place,
        format!(
            "a string in {} is filled in without quotes, so Terraform reads it as code",
            assignment.noun()
        ),
    )
    .labels([recipient.label(cx)])
    .doubt_if(
        is_several || written.to_lowercase().contains("json") || !assignment.parts.is_empty(),
        Doubt::MayHoldQuotes,
    )
    .help(help);
}
