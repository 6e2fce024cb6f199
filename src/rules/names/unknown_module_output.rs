use crate::diag::Remedy;
use crate::diag::wording::names;
use crate::eval::{Fault, FaultKind};
use crate::rules::{Ctx, evidence};
use crate::value::OriginKind;

rule!("unknown-module-output", Correctness, Error, [Fault(check)]);

fn check(cx: &Ctx, fault: &Fault) {
    let (base, name) = match (&fault.kind, &*fault.operands) {
        (FaultKind::Attribute(name), [base]) => (base, Some(*name)),
        (FaultKind::Index, [base, key]) => {
            (base, key.value.as_str().filter(|_| !cx.is_secret(&key.value)))
        }
        _ => return,
    };
    let (Some(name), Some(OriginKind::Outputs)) = (name, base.value.origin_kind()) else { return };
    let outputs = base.value.keys().unwrap_or_default();
    let remedy =
        cx.respelling(fault.expr.span, name, outputs.iter().copied()).unwrap_or_else(|| {
            Remedy::advice(if outputs.is_empty() {
                format!("the module has no outputs; add `output \"{name}\"` to it")
            } else {
                format!("add `output \"{name}\"` to the module, which has {}", names(&outputs))
            })
        });
    cx.report(fault.expr.span, format!("`{}` has no output `{name}`", cx.code(base.expr)))
        .labels(evidence::origin(&base.value))
        .remedy(remedy);
}
