use crate::eval::{Fault, FaultKind};
use crate::rules::Reporter;

rule!("conditional-types", Correctness, Error, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let (FaultKind::Arms, [then, otherwise]) = (&fault.kind, &*fault.operands) else { return };
    let is_same_kind = then.value.ty().kind() == otherwise.value.ty().kind();
    let help = if is_same_kind {
        "arms with other keys or lengths must have members of one type; to choose without converting, write `[a, b][condition ? 0 : 1]`"
    } else {
        "give both arms the same kind of value, or use `null` for nothing"
    };
    let mut finding =
        cx.report(fault.expr.span, "the arms of this conditional have no type in common");
    for arm in [then, otherwise] {
        let ty = if is_same_kind {
            format!("`{}`", crate::diag::wording::abridge(&arm.value.type_text(), 90))
        } else {
            arm.value.noun()
        };
        finding.label(arm.expr.span, format!("this is {ty}"));
    }
    finding.help(help);
}
