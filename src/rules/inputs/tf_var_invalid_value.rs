use super::{describe, refused};
use crate::diag::Doubt;
use crate::inputs::{Assignment, Channel, Environment, Refusal};
use crate::rules::Reporter;
use crate::value::Constraint;

rule!("tf-var-invalid-value", Correctness, Error, [Assignment(check)]);

const BLANK_HELP: &str =
    "remove the blank or line break beside it; in a Makefile, blanks before a comment count";

fn check<'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&Environment<'a>],
) {
    if !assignment.is_text() || assignment.loss.is_some() {
        return;
    }
    let Some((recipient, refusal)) = refused(cx, assignment, environments) else {
        return;
    };
    let Some(variable) = cx.program.variable(recipient.site) else { return };
    let span = assignment.span.unwrap_or(recipient.decl.span);
    let mut finding =
        cx.report(span, format!("Terraform refuses {}: {}", assignment.noun(), describe(&refusal)));
    let is_shown = |text: &&str| {
        !assignment.is_secret
            && !recipient.decl.is_secret()
            && !crate::inputs::has_hole(text)
            && !text.is_empty()
    };
    if let Some(text) = assignment.as_text().filter(is_shown) {
        finding.label(
            assignment.value_span,
            format!("Terraform gets `{}`", crate::diag::wording::abridge(text, 60)),
        );
    }
    let example = match &variable.constraint {
        Constraint::Bool => "`true` or `false`",
        Constraint::Number => "a plain decimal number",
        Constraint::Any => "a Terraform expression, such as `\"text\"` with its quotes",
        Constraint::Map(_) | Constraint::Object(_) => "`{ key = \"value\" }`",
        _ => "`[\"a\", \"b\"]`",
    };
    let text = assignment.as_text().unwrap_or_default();
    finding.doubt_if(matches!(refusal, Refusal::Directive), Doubt::SomeReleases);
    let help = match refusal {
        Refusal::Directive => Some("write `%%%{`, so that terragrunt passes on `%%{`".to_owned()),
        _ if variable.constraint.is_primitive() && text != text.trim() => {
            Some(BLANK_HELP.to_owned())
        }
        Refusal::Syntax if text.contains("\\/") => {
            Some("write `/` without the backslash, as the text is not read as JSON".to_owned())
        }
        Refusal::Reference(_) | Refusal::Syntax
            if matches!(
                (assignment.channel, &variable.constraint),
                (Channel::Terragrunt { .. }, Constraint::Any)
            ) =>
        {
            Some("terragrunt passes a string without quotes: wrap it in `jsonencode`".to_owned())
        }
        Refusal::Mismatch(mismatch)
            if !mismatch.path.is_empty()
                || matches!(mismatch.reason, crate::value::Reason::MissingAttributes(_)) =>
        {
            None
        }
        _ if variable.constraint.is_primitive()
            || matches!(assignment.channel, Channel::Terragrunt { .. }) =>
        {
            Some(format!("write {example}"))
        }
        _ => Some(format!(
            "Terraform must get {example}; in a shell, put single quotes around the whole value"
        )),
    };
    finding.doubt(recipient.doubt(cx, assignment)).labels([recipient.label(cx)]).maybe_help(help);
}
