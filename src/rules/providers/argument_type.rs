use crate::diag::{Fix, Remedy};
use crate::eval::{Fault, FaultKind, Ground, Objection, argument_type};
use crate::rules::{Reporter, evidence};
use crate::source::Span;
use crate::value::{Kind, Mismatch, Reason};

rule!("argument-type", Correctness, Error, [Objection(check), Fault(check_built_in)]);

fn check_built_in(cx: &Reporter, fault: &Fault) {
    let (FaultKind::Misfit(name, mismatch), [operand]) = (&fault.kind, &*fault.operands) else {
        return;
    };
    cx.report(fault.expr.span, format!("`{name}` cannot take this value: {mismatch}"))
        .labels(cx.evidence(operand))
        .remedy(remedy(cx, fault.expr.span, mismatch));
}

fn check(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    let Ground::Mismatch(value, mismatch) = ground else { return };
    let culprit = mismatch.origin.map(|origin| origin.span).filter(|_| !mismatch.path.is_empty());
    let wanted = argument_type(owner, name).map(|ty| format!("`{name}` takes {}", ty.noun()));
    cx.report(*span, format!("`{name}` of {owner} cannot take this value: {mismatch}"))
        .label(*span, format!("this is {}", value.noun()))
        .label(culprit, "this does not fit")
        .labels(evidence::origin(value).filter(|origin| !span.contains(origin.span)))
        .maybe_help(wanted)
        .remedy(remedy(cx, *span, mismatch));
}

fn remedy(cx: &Reporter, span: Span, mismatch: &Mismatch) -> Option<Remedy> {
    let code = || cx.expr_at(span).map_or("...".to_owned(), |expr| cx.snippet(expr).to_string());
    match (&mismatch.reason, &*mismatch.path) {
        (Reason::WrongType { wanted, found }, [])
            if wanted.kind() == Some(Kind::Elements)
                && wanted.element()?.kind() == found.kind() =>
        {
            let fix = cx.wrap(span, "[", "]").map(|edits| Fix::risky("put it in brackets", edits));
            Some(Remedy::new(format!("write `[{}]`", code()), fix))
        }
        (Reason::WrongType { wanted, found }, [_])
            if wanted.is_primitive()
                && found.kind() == Some(Kind::Elements)
                && cx.written(span).starts_with("[") =>
        {
            Some(Remedy::advice(format!("write `flatten({})`, or drop the outer brackets", code())))
        }
        (Reason::MissingAttributes(_), _) => {
            Some(Remedy::advice("after `=`, an object needs each of those keys, if only as `null`"))
        }
        _ => None,
    }
}
