use crate::diag::{Edit, Fix, Severity};
use crate::model::{Decl, DeclKind};
use crate::rules::Ctx;
use crate::value::Marks;

rule!("sensitive-output", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    // Marks on values came with Terraform 0.14.
    if !cx.is_root() || !cx.module.admits_since([0, 14, 0]) {
        return;
    }
    for output in cx
        .module
        .all(DeclKind::Output)
        .filter(|it| it.value("sensitive").is_none() || it.flag("sensitive") == Some(false))
    {
        let Some(expr) = output
            .value("value")
            .filter(|_| cx.value_of(output).deep_marks().contains(Marks::SENSITIVE))
        else {
            continue;
        };
        // A module that nothing here runs or calls may be one that others call.
        let is_run = cx.project.has_backend(cx.id)
            || cx.inputs.of(cx.id).any(|it| it.tie == crate::inputs::Tie::Sure)
            || cx.module.all(DeclKind::Provider).next().is_some();
        cx.report(
            output.span,
            format!(
                "the output `{}` holds a sensitive value, but is not marked sensitive",
                output.name()
            ),
        )
        .severity(if is_run { Severity::Error } else { Severity::Warning })
        .label(expr.span, "sensitive")
        .labels(cx.mark_trail(output.id, expr, Marks::SENSITIVE, "sensitive"))
        .help(
            "add `sensitive = true`, or wrap the value in `nonsensitive` if it gives nothing away",
        )
        .fix(mark(cx, output));
    }
}

fn mark(cx: &Ctx, output: &Decl) -> Option<Fix> {
    let block = output.block()?;
    let edits = match block.value("sensitive") {
        Some(flag) => vec![Edit::replace(flag.span, "true")],
        None => cx.add_argument(block, block.attribute("value"), "sensitive = true")?,
    };
    Some(Fix::risky("set `sensitive = true`", edits))
}
