use crate::diag::wording::{did_you_mean, nearest, slip_for};
use crate::eval::{Fault, FaultKind};
use crate::rules::Reporter;

rule!("template-variable-missing", Correctness, Error, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let (FaultKind::TemplateVariable(read), [variables]) = (&fault.kind, &*fault.operands) else {
        return;
    };
    let Some(name) = read.as_name() else { return };
    let meant = nearest(name, cx.keys(&variables.value));
    let help = match meant {
        _ if matches!(name, "var" | "local" | "module" | "data" | "each" | "count" | "path") => {
            format!(
                "a template sees only the variables that it is given: pass the value in, and read it without `{name}.`"
            )
        }
        Some(meant) => did_you_mean(meant),
        None => format!(
            "add `{name} = ...` to the variables, or write `$${{{name}}}` to keep it as text"
        ),
    };
    let mut finding =
        cx.report(read.span, format!("the template reads `{name}`, which it is not given"));
    finding
        .about(name)
        .caused_by(read.span)
        .label(variables.expr.span, format!("no `{name}` here"))
        .help(help);
    finding.fix(
        slip_for(name, cx.keys(&variables.value))
            .and_then(|meant| cx.rename(read.span, name, meant)),
    );
}
