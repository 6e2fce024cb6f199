use crate::eval::{Fault, FaultKind, Ground, Objection};
use crate::language::Function;
use crate::rules::{Reporter, evidence};

rule!("unsupported-attribute", Correctness, Error, [Fault(check), Objection(check_path)]);

fn check_path(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    let Ground::UnindexedList(inner) = ground else { return };
    cx.report(
        *span,
        format!("`{name}` of {owner} is a collection, which has no attribute `{inner}`"),
    )
    .help(format!("read `{inner}` from one of its elements"));
}

fn check(cx: &Reporter, fault: &Fault) {
    let (FaultKind::Attribute(name), [base]) = (&fault.kind, &*fault.operands) else { return };
    let (value, code) = (&base.value, cx.code(base.expr));

    if value.ty().is_keyed() {
        cx.report(fault.expr.span, format!("`{code}` has no attribute `{name}`"))
            .labels(evidence::origin(value).filter(|it| !base.expr.span.contains(it.span)))
            .remedy(super::existing_keys(cx, value, fault.expr.span, name));
        return;
    }
    let is_in_elements =
        value.ty().is_collection() && value.element().is_some_and(|it| it.field(name).is_some());
    let help = match () {
        () if is_in_elements && value.ty().is_set() => {
            Some(format!("write `{code}[*].{name}` for every element's"))
        }
        () if is_in_elements => Some(format!(
            "write `{code}[0].{name}` for the first element's, or `{code}[*].{name}` for all"
        )),
        () => Function::find(name)
            .filter(|it| it.arity() == (1, Some(1)))
            .map(|_| format!("`{name}` is a function: `{name}(...)`")),
    };
    cx.report(
        fault.expr.span,
        format!("`{code}` is {}, which has no attribute `{name}`", value.noun()),
    )
    .labels(cx.evidence(base))
    .maybe_help(help);
}
