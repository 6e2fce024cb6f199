use crate::diag::{Edit, Fix};
use crate::eval::{Fault, FaultKind};
use crate::language::Class;
use crate::rules::Reporter;
use crate::syntax::Expr;

rule!("function-argument-type", Correctness, Error, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let (
        FaultKind::Call { class: Class::Parameter | Class::Type, reason, has_culprit },
        Some(call),
    ) = (&fault.kind, fault.expr.as_call())
    else {
        return;
    };
    let name = call.name();
    let (true, Some(culprit)) = (has_culprit, fault.operands.first()) else {
        cx.report(fault.expr.span, format!("`{name}` fails: {reason}"))
            .labels(fault.operands.iter().take(3).flat_map(|it| cx.evidence(it)));
        return;
    };
    let (ty, code) = (culprit.value.ty(), cx.snippet(culprit.expr));
    let mut fix = None;
    let help = match name {
        "merge" | "max" | "min" if ty.is_collection() && !ty.is_keyed() && !call.expands => {
            let is_last = call.args.last().is_some_and(|it| it.is(culprit.expr));
            fix = is_last.then(|| expansion(cx, culprit.expr));
            Some(format!("expand the list into arguments: `{name}({code}...)`"))
        }
        "concat" | "slice" | "index" | "coalescelist" | "zipmap" if ty.is_set() => {
            if name != "zipmap" {
                fix = cx.pass_to("tolist", culprit.expr);
            }
            Some(format!("write `tolist({code})`, which sorts the elements"))
        }
        "concat" if ty.is_keyed() => Some("maps are joined with `merge`".to_owned()),
        "concat" | "toset" | "tolist" | "join" if ty.is_primitive() => {
            Some(format!("for a single element write `[{code}]`"))
        }
        "contains" if ty.is_primitive() => {
            Some("strings are searched with `strcontains`".to_owned())
        }
        "contains" | "toset" | "tolist" | "join" | "element" | "flatten" | "sort" | "distinct"
            if ty.is_keyed() =>
        {
            Some(format!("write `keys({code})` or `values({code})`"))
        }
        _ => None,
    };
    cx.report(fault.expr.span, format!("`{name}` cannot take this argument: {reason}"))
        .labels(cx.evidence(culprit))
        .maybe_help(help)
        .fix(fix);
}

/// No comma may follow the dots.
fn expansion(cx: &Reporter, argument: &Expr) -> Fix {
    let span = cx.with_parentheses(argument);
    let comma = usize::from(cx.written(span).after().starts_with(","));
    Fix::risky("add `...`", [Edit::replace(span.with_range(span.end()..span.end() + comma), "...")])
}
