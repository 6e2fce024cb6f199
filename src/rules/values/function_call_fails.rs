use crate::diag::Label;
use crate::eval::{Class, Fault, FaultKind};
use crate::rules::Ctx;

rule!("function-call-fails", Correctness, Error, [Fault(check)]);

fn check(cx: &Ctx, fault: &Fault) {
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
    let module = fault.context.site.map_or(cx.id, |it| it.module);
    let is_current = |id| cx.project.admits_since(id, [0, 15, 0]);
    if matches!(name, "list" | "map") && !(is_current(module) && is_current(cx.id)) {
        return;
    }
    // A call that can only fail, in one arm of a conditional, is a way to stop with a message.
    if fault
        .context
        .guards
        .first()
        .is_some_and(|_| call.args.iter().all(|it| it.as_text().is_some_and(|it| it.contains(' '))))
    {
        return;
    }
    let first = call.args.first().map(|it| cx.snippet(it)).unwrap_or_default();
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
    let message = match fault.operands.first().filter(|_| has_culprit) {
        Some(culprit) => format!("`{name}` fails on `{}`: {reason}", cx.code(culprit.expr)),
        None => format!("`{name}` fails: {reason}"),
    };
    let shown = fault
        .operands
        .iter()
        .take(3)
        .filter(|it| !it.expr.is_literal() && !matches!(name, "list" | "map"));
    cx.report(fault.expr.span, message)
        .labels(shown.flat_map(|it| cx.evidence(it)))
        .maybe_help(help);
}
