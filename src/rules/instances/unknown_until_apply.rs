use crate::eval::{Fault, FaultKind};
use crate::rules::Reporter;
use crate::value::Repetition;

rule!("unknown-until-apply", Suspicious, Warning, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let (FaultKind::Deferred(by), [operand]) = (&fault.kind, &*fault.operands) else { return };
    let (what, help) = match by {
        Repetition::Count => (
            "`count` depends",
            "decide it from a variable or an argument that is written in the configuration",
        ),
        Repetition::ForEach => (
            "the keys of `for_each` depend",
            "use keys that are written in the configuration, and keep generated values in `each.value`",
        ),
    };
    let mut finding =
        cx.report(fault.expr.span, format!("{what} on a value that is not known until apply"));
    finding.label(fault.expr.span, "a plan from scratch fails here").help(help);
    if let Some(cause) =
        operand.value.partly_awaits_apply().or_else(|| operand.value.element()?.awaits_apply())
    {
        let is_waiting =
            |site| cx.project.decl(site).value("depends_on").is_some_and(|list| list.span == cause);
        if fault.context.call_sites().any(is_waiting) {
            finding
                .ignoring_callers()
                .label(cause, "this puts off reading the module's data sources until apply");
            finding.help("drop that `depends_on`, and pass in an attribute of what it waits for; or read the data in the caller");
        }
        finding.label(cause, "this gets its value only at apply");
    }
}
