use super::holds_for;
use crate::diag::{Edit, Fix};
use crate::inputs::{Assignment, Channel, Environment};
use crate::rules::Reporter;
use crate::value::Constraint;

rule!("tf-var-literal-quotes", Suspicious, Warning, [Assignment(check)]);

fn check<'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&Environment<'a>],
) {
    let is_enclosed = |text: &str| {
        ['"', '\''].iter().any(|&quote| {
            text.trim_end()
                .strip_prefix(quote)
                .and_then(|it| it.strip_suffix(quote))
                .is_some_and(|it| !it.contains(quote))
        })
    };
    let is_plain = matches!(assignment.channel, Channel::Environment | Channel::Flag)
        && assignment.loss.is_none();
    let Some(span) = assignment.span else { return };
    if !is_plain || !assignment.as_text().is_some_and(is_enclosed) {
        return;
    }
    let takes_text = |it: super::Recipient| {
        (it.decl.is_untyped()
            || matches!(cx.program.variable(it.site)?.constraint, Constraint::String))
        .then_some(())
    };
    if let Some((recipient, ())) = holds_for(cx, assignment, environments, takes_text) {
        cx.report(
            span,
            format!("the quotes around {} become part of the string", assignment.noun()),
        )
        .label(assignment.value_span, "nothing removes these quotes")
        .labels([recipient.label(cx)])
        .help("remove the quotes")
        .fix(unquote(cx, assignment));
    }
}

/// Only where the source holds the value just as Terraform gets it, and needs no quotes itself.
fn unquote(cx: &Reporter, assignment: &Assignment) -> Option<Fix> {
    let (span, written) = assignment.value_span.zip(assignment.as_text())?;
    if !cx.written(span).is(written) {
        return None;
    }
    let inside = written.strip_suffix(['"', '\''])?.get(1..)?;
    let quotes = [span.start(), span.end() - 1].map(|at| Edit::delete(span.with_range(at..at + 1)));
    (!inside.contains(['#', ':', ' '])).then(|| Fix::risky("remove the quotes", quotes))
}
