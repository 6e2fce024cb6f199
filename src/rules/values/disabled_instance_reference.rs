use crate::eval::{Fault, FaultKind};
use crate::rules::Ctx;
use crate::value::OriginKind;

rule!("disabled-instance-reference", Correctness, Error, [Fault(check)]);

fn check(cx: &Ctx, fault: &Fault) {
    let (FaultKind::Index, [base, _]) = (&fault.kind, &*fault.operands) else { return };
    let Some(origin) = base.value.origin().filter(|_| base.value.length().max == 0) else { return };
    if let OriginKind::Instances(by) = origin.kind {
        let code = cx.code(base.expr);
        cx.report(fault.expr.span, format!("`{code}` has no instances, but one is read"))
            .label(origin.span, format!("its `{}` gives none", by.argument()))
            .help(format!(
                "read it only under the condition that creates it, or write `try({}..., null)`",
                cx.snippet(fault.expr)
            ));
    }
}
