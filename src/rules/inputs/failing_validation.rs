use crate::diag::wording::abridge;
use crate::eval::{Fault, FaultKind};
use crate::rules::Ctx;

rule!("failing-validation", Correctness, Error, [Fault(check)]);

fn check(cx: &Ctx, fault: &Fault) {
    let (FaultKind::Validation(validation), [operand], Some(site)) =
        (&fault.kind, &*fault.operands, fault.context.site)
    else {
        return;
    };
    let value = if operand.value.is_known() && !cx.is_secret(&operand.value) {
        operand.value.brief()
    } else {
        "the value".to_owned()
    };
    let explanation = validation.value("error_message").and_then(|it| it.as_text());
    cx.report(
        fault.expr.span,
        format!("{value} fails the validation of `{}`", cx.project.decl(site).address),
    )
    .label(fault.expr.span, "this is false")
    .maybe_help(explanation.map(|text| abridge(text, 300)));
}
