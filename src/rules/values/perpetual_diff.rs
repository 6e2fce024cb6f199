use crate::eval::{Sighting, SightingKind};
use crate::rules::Ctx;
use crate::syntax::{Block, ExprKind};
use crate::value::Marks;

rule!("perpetual-diff", Suspicious, Warning, [Sighting(check)]);

fn check(cx: &Ctx, sighting: &Sighting) {
    let SightingKind::Argument(blocks, attribute, value) = &sighting.kind else { return };
    let resource = blocks[0];
    if !value.deep_marks().contains(Marks::VOLATILE) || resource.kind() != "resource" {
        return;
    }
    let outermost = blocks.get(1).map_or(attribute.name(), |it| {
        it.label(0).filter(|_| it.kind() == "dynamic").unwrap_or(it.kind())
    });
    // These exist to force a change, or are never stored.
    let is_deliberate = outermost.contains("trigger")
        || outermost.ends_with("_wo")
        || matches!(outermost, "keepers" | "provisioner" | "connection" | "lifecycle");
    if is_deliberate || is_ignored(resource, outermost) || is_trigger(cx, sighting) {
        return;
    }
    let mut finding = cx.report(
        attribute.value.span,
        format!("`{}` gets a new value on every run, so the plan is never empty", attribute.name()),
    );
    if let Some(cause) = value.partly_awaits_apply().filter(|it| cx.text(*it).ends_with(')')) {
        finding.label(cause, "different every time");
    }
    finding.help(format!("keep the value in a `time_static` or `random_*` resource, or add `lifecycle {{ ignore_changes = [{outermost}] }}`"));
}

fn is_ignored(resource: &Block, name: &str) -> bool {
    resource.nested("lifecycle").filter_map(|it| it.value("ignore_changes")).any(|ignored| {
        match &ignored.kind {
            ExprKind::Tuple(paths) => paths
                .iter()
                .filter_map(|it| it.root().as_keyword())
                .any(|it| it == "*" || it.split(['.', '[']).next() == Some(name)),
            _ => true,
        }
    })
}

/// Whether another resource is replaced whenever this one changes.
fn is_trigger(cx: &Ctx, sighting: &Sighting) -> bool {
    let Some(site) = sighting.context.site else { return false };
    let module = cx.project.module(site.module);
    module.uses_of(site.decl).any(|it| it.attribute.name().contains("trigger"))
}
