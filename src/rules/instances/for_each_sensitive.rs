use crate::eval::{Fault, FaultKind};
use crate::rules::Reporter;
use crate::value::Marks;

rule!("for-each-sensitive", Correctness, Error, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let (FaultKind::Secret(by), [operand]) = (&fault.kind, &*fault.operands) else { return };
    let is_ephemeral = operand.value.marks().contains(Marks::EPHEMERAL);
    let (mark, word) = if is_ephemeral {
        (Marks::EPHEMERAL, "ephemeral")
    } else {
        (Marks::SENSITIVE, "sensitive")
    };
    let mut finding = cx.report(
        fault.expr.span,
        format!(
            "`{}` cannot use a value that is {word}, as instance keys are shown and stored",
            by.argument()
        ),
    );
    if let Some(site) = fault.context.site
        && let Some(cx) = cx.host()
        && site.module == cx.id
    {
        finding.labels(cx.mark_trail(site.decl, fault.expr, mark, word));
    }
    let code = cx.snippet(fault.expr);
    finding.help(if is_ephemeral {
        "repeat over something that is not ephemeral, and look the value up by `each.key`"
            .to_owned()
    } else if operand.value.ty().is_keyed() {
        format!(
            "if the keys are no secret, write `nonsensitive(toset(keys({code})))` \
   and look each value up by `each.key`"
        )
    } else {
        format!("if the elements are no secret, write `nonsensitive({code})`")
    });
}
