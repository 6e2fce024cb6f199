use crate::diag::Doubt;
use crate::eval::{Argument, Instance};
use crate::language::DeclKind;
use crate::model::Site;
use crate::rules::Reporter;
use crate::syntax::{Block, ExprKind};
use crate::value::Marks;

rule!("perpetual-diff", Suspicious, Warning, [Instance(Box::new(check))]);

fn check(cx: &Reporter, Instance { context, block }: &Instance) {
    let Some(site) =
        context.site.filter(|site| cx.project.decl(*site).kind() == DeclKind::Resource)
    else {
        return;
    };
    let type_name = cx.project.decl(site).address.type_name;
    let is_for_rerunning = type_name.ends_with("_deployment") && type_name.contains("gateway");
    let own = block.arguments.iter().map(|argument| (argument.attribute.name(), argument));
    let nested = block
        .blocks
        .iter()
        .flat_map(|inner| inner.all_arguments().map(|argument| (inner.kind, argument)));
    for (outermost, Argument { attribute, computed }) in own.chain(nested) {
        let Some(value) =
            computed.as_ref().filter(|value| value.deep_marks().contains(Marks::VOLATILE))
        else {
            continue;
        };
        if is_deliberate(outermost) || is_ignored(block.written, outermost) || is_trigger(cx, site)
        {
            continue;
        }
        let cause = value.partly_awaits_apply().filter(|cause| cx.written(*cause).ends_with(")"));
        cx.report(
            attribute.value.span,
            format!(
                "`{}` gets a new value on every run, so the plan is never empty",
                attribute.name()
            ),
        )
        .about(attribute.name())
        .doubt_if(type_name.starts_with("local_"), Doubt::Harmless)
        .doubt_if(is_for_rerunning, Doubt::OnPurpose)
        .label(cause, "different every time")
        .help(format!(
            "keep the value in a `time_static` or `random_*` resource, \
                or add `lifecycle {{ ignore_changes = [{outermost}] }}`"
        ));
    }
}

/// Whether an argument or block exists to force a change, or is never stored.
fn is_deliberate(name: &str) -> bool {
    name.contains("trigger")
        || name.ends_with("_wo")
        || matches!(name, "keepers" | "provisioner" | "connection" | "lifecycle")
}

fn is_ignored(resource: &Block, name: &str) -> bool {
    let covers = |path: &str| path == "*" || path.split(['.', '[']).next() == Some(name);
    let mut lists =
        resource.nested("lifecycle").filter_map(|lifecycle| lifecycle.value("ignore_changes"));
    lists.any(|ignored| match &ignored.kind {
        ExprKind::Tuple(paths) => {
            paths.iter().filter_map(|path| path.root().as_keyword()).any(covers)
        }
        _ => true,
    })
}

/// Whether another resource is replaced whenever this one changes.
fn is_trigger(cx: &Reporter, Site { module, decl }: Site) -> bool {
    cx.project.module(module).uses_of(decl).any(|read| read.attribute.name().contains("trigger"))
}
