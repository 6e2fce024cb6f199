use crate::diag::wording::abridge;
use crate::eval::{Fault, FaultKind};
use crate::rules::Reporter;
use crate::syntax::Expr;

rule!("failing-validation", Correctness, Error, [Fault(check)]);

/// Characters of an `error_message` that are shown.
const EXPLANATION_WIDTH: usize = 300;

fn check(cx: &Reporter, fault: &Fault) {
    let Some(site) = fault.context.site else { return };
    let (block, message) = match (&fault.kind, &*fault.operands) {
        (FaultKind::Validation(block), [operand]) => {
            let is_shown = operand.value.is_known() && !cx.is_secret(&operand.value);
            let value = if is_shown { operand.value.brief() } else { "the value".to_owned() };
            (block, format!("{value} fails the validation of `{}`", cx.project.decl(site).address))
        }
        (FaultKind::Precondition(block), _) => {
            (block, format!("a precondition of `{}` fails", fault.context.address(cx.program)))
        }
        _ => return,
    };
    let explanation = block.value("error_message").and_then(Expr::as_text);
    cx.report(fault.expr.span, message)
        .label(fault.expr.span, "this is false")
        .maybe_help(explanation.map(|text| abridge(text, EXPLANATION_WIDTH)));
}
