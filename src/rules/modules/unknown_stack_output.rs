use crate::diag::Remedy;
use crate::eval::{Fault, FaultKind};
use crate::rules::{Reporter, evidence};
use crate::source::paths;

rule!("unknown-stack-output", Correctness, Warning, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let (base, name) = match (&fault.kind, &*fault.operands) {
        (FaultKind::Attribute(name), [base]) => (base, Some(*name)),
        (FaultKind::Index, [base, key]) => {
            (base, key.value.as_str().filter(|_| !cx.is_secret(&key.value)))
        }
        _ => return,
    };
    let Some((name, stack)) = name.zip(evidence::origin(&base.value)) else { return };
    let dir = cx.path(paths::parent(cx.path_of(stack.span)));
    let meant = cx.respelling(fault.expr.span, name, base.value.keys().unwrap_or_default());
    cx.report(fault.expr.span, format!("the stack in `{dir}` has no output `{name}`"))
        .labels([stack])
        .remedy(meant.unwrap_or_else(|| {
            Remedy::advice(format!("add `output \"{name}\"` to it, and apply it first"))
        }));
}
