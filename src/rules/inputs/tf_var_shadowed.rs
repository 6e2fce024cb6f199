use super::holds_for;
use crate::inputs::{Assignment, Channel, Environment};
use crate::rules::Reporter;
use crate::source::paths;

rule!("tf-var-shadowed", Suspicious, Warning, [Assignment(check)]);

fn check<'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&Environment<'a>],
) {
    let is_weak = matches!(
        assignment.channel,
        Channel::Environment | Channel::Terragrunt { is_inherited: false }
    );
    let (true, None, Some(span)) = (is_weak, assignment.loss, assignment.span) else { return };
    let winner = |it: super::Recipient| {
        it.environment
            .overrides(assignment)
            .filter(|it| it.channel == Channel::File { is_automatic: true })?
            .span
    };
    if let Some((_, winner)) = holds_for(cx, assignment, environments, winner) {
        let file = paths::file_name(cx.path_of(winner));
        cx.report(
            span,
            format!("{} has no effect, as `{file}` sets the variable too", assignment.noun()),
        )
        .label(winner, "this value wins")
        .help(format!(
            "remove `{}` from `{file}`, or pass it with `-var`, which outranks the file",
            assignment.name
        ));
    }
}
