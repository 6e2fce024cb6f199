use crate::diag::Doubt;
use crate::diag::wording::{count, did_you_mean, nearest, slip_for};
use crate::eval::{Fault, FaultKind};
use crate::language::{Function, terragrunt};
use crate::rules::Reporter;

rule!("unknown-function", Correctness, Error, [Fault(check), Caught(check)]);

/// What other languages call some of Terraform's functions.
const ELSEWHERE: [(&str, &str); 8] = [
    ("len", "length"),
    ("tojson", "jsonencode"),
    ("fromjson", "jsondecode"),
    ("tolower", "lower"),
    ("toupper", "upper"),
    ("toint", "tonumber"),
    ("unique", "distinct"),
    ("sprintf", "format"),
];

fn check(cx: &Reporter, fault: &Fault) {
    let Some(call) = fault.expr.as_call() else { return };
    let name = call.name();
    match (&fault.kind, Function::find(name)) {
        (FaultKind::UnknownFunction, _) => {
            let is_in_unit = cx.host().is_none();
            let known = || {
                Function::all()
                    .map(|it| it.name)
                    .chain(terragrunt::FUNCTIONS.into_iter().filter(move |_| is_in_unit))
            };
            let namesake =
                ELSEWHERE.iter().find_map(|&(theirs, ours)| (theirs == name).then_some(ours));
            let meant = namesake.or_else(|| nearest(name, known()));
            let sure = namesake.or_else(|| slip_for(name, known()));

            cx.report(call.function.span, format!("there is no function `{name}`"))
                .doubt(cx.host().and_then(|cx| cx.doubt_of_unknown(meant.is_some())))
                .doubt_if(is_in_unit && sure.is_none(), Doubt::NewerRelease)
                .maybe_help(meant.map(did_you_mean))
                .fix(sure.and_then(|meant| cx.rename(call.function.span, name, meant)));
        }
        // An expanded list may well be empty on purpose inside `try`.
        (FaultKind::ArgumentCount(given), Some(function))
            if !(call.expands && fault.caught_by.is_some()) =>
        {
            let wanted = match function.arity() {
                (least, None) => format!("at least {}", count(least, "argument")),
                (least, Some(most)) if least == most => count(least, "argument"),
                (least, Some(most)) => format!("{least} to {most} arguments"),
            };
            let mut finding =
                cx.report(fault.expr.span, format!("`{name}` takes {wanted}, but gets {given}"));
            if let Some(expanded) = fault.operands.first() {
                finding.label(
                    expanded.expr.span,
                    format!("this expands to {}", count(given + 1 - call.args.len(), "argument")),
                );
            }
        }
        _ => {}
    }
}
