use crate::diag::Doubt;
use crate::eval::{Fault, FaultKind, Keeper};
use crate::language::DeclKind;
use crate::rules::{Ctx, Reporter};
use crate::value::Marks;

rule!("misplaced-ephemeral-value", Correctness, Error, [Fault(check), Module(check_root_outputs)]);

fn check(cx: &Reporter, fault: &Fault) {
    let FaultKind::Ephemeral(keeper) = fault.kind else { return };
    let (reason, help) = match keeper {
        Keeper::Argument { name, .. } => (
            format!("`{name}` is kept in the state"),
            "pass it to a write-only argument, whose name ends in `_wo`",
        ),
        Keeper::Output => (
            "this output is not".to_owned(),
            "wrap it in `ephemeralasnull`, or in a called module add `ephemeral = true`",
        ),
        Keeper::Variable(site) => (
            format!("the module's `{}` is not", cx.project.decl(site).address),
            "add `ephemeral = true` to that variable",
        ),
    };
    let mut finding =
        cx.report(fault.expr.span, format!("`{}` is ephemeral, but {reason}", cx.code(fault.expr)));
    finding
        .doubt_if(
            matches!(keeper, Keeper::Argument { is_known: false, .. }),
            Doubt::ProviderMayTakeIt,
        )
        .help(help);
    if let Some((host, site)) =
        cx.host().zip(fault.context.site).filter(|(host, site)| host.id == site.module)
    {
        finding.labels(host.mark_trail(site.decl, fault.expr, Marks::EPHEMERAL, "ephemeral"));
    }
}

fn check_root_outputs(cx: &Ctx) {
    let flags = cx
        .module
        .all(DeclKind::Output)
        .filter(|it| it.flag("ephemeral") == Some(true))
        .filter_map(|it| it.value("ephemeral"));
    for flag in flags.filter(|_| cx.is_root()) {
        cx.report(flag.span, "an output of a root module cannot be ephemeral")
            .doubt(cx.doubt_of_root())
            .help("remove the output, or wrap its value in `ephemeralasnull` instead");
    }
}
