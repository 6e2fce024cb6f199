use crate::diag::Remedy;
use crate::diag::wording::names;
use crate::eval::{Fault, FaultKind};
use crate::rules::{Reporter, evidence};

rule!("unknown-module-output", Correctness, Error, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let (base, name) = match (&fault.kind, &*fault.operands) {
        (FaultKind::Attribute(name), [base]) => (base, *name),
        (FaultKind::Index, [base, key]) if !cx.is_secret(&key.value) => {
            let Some(name) = key.value.as_str() else { return };
            (base, name)
        }
        _ => return,
    };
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
