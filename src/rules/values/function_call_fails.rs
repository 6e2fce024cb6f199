use crate::diag::Label;
use crate::eval::{Fault, FaultKind};
use crate::language::{Class, features};
use crate::rules::Reporter;

rule!("function-call-fails", Correctness, Error, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let Some(call) = fault.expr.as_call() else { return };
    let name = call.name();
    let (reason, has_culprit) = match &fault.kind {
        FaultKind::Call { class: Class::Value, reason, has_culprit } => (reason, *has_culprit),
        FaultKind::Exhausted => {
            let labels = call
                .args
                .iter()
                .map(|arm| Label { span: arm.span, message: "this fails".to_owned() });
            cx.report(fault.expr.span, "every argument of `try` fails")
                .labels(labels)
                .help("end with a fallback that cannot fail, such as `null`");
            return;
        }
        _ => return,
    };
    let modules =
        fault.context.site.map(|site| site.module).into_iter().chain(cx.host().map(|host| host.id));
    let is_removed = matches!(name, "list" | "map");
    let doubts = is_removed
        .then_some(modules)
        .into_iter()
        .flatten()
        .filter_map(|id| cx.project.doubt_of_having(id, features::NO_COLLECTION_FUNCTIONS));
    let first = call.args.first().map(|first| cx.snippet(first).to_string()).unwrap_or_default();
    let help = match name {
        "coalesce" => Some(format!(
            "an empty string counts as missing too; write `{first} != null ? {first} : ...`, or end with a real fallback"
        )),
        "list" => Some("write `[a, b]`, or `tolist([a, b])`".to_owned()),
        "map" => Some("write `{ key = value }`, or `tomap({ key = value })`".to_owned()),
        "element" => Some(format!("guard the call with `length({first}) > 0`, or use `try`")),
        "lookup" => Some("add a default as the third argument".to_owned()),
        _ => None,
    };
    let message = match fault.operands.first() {
        Some(culprit) if has_culprit => {
            format!("`{name}` fails on `{}`: {reason}", cx.code(culprit.expr))
        }
        _ => format!("`{name}` fails: {reason}"),
    };
    let shown = fault.operands.iter().take(3).filter(|it| !it.expr.is_literal() && !is_removed);
    cx.report(fault.expr.span, message)
        .doubt(doubts)
        .label(
            fault
                .operands
                .first()
                .filter(|culprit| has_culprit && culprit.expr.is_literal() && call.args.len() > 1)
                .map(|culprit| culprit.expr.span),
            "this argument",
        )
        .labels(shown.flat_map(|it| cx.evidence(it)))
        .maybe_help(help);
}
