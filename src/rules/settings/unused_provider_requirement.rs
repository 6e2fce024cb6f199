use rustc_hash::FxHashSet;

use crate::language::DeclKind;
use crate::model::{Completeness, ModuleId, Site};
use crate::rules::Ctx;

rule!(
    "unused-provider-requirement",
    Style,
    Notice,
    [Module(check)],
    tflint = "terraform_unused_required_providers"
);

fn check(cx: &Ctx) {
    for entry in cx.module.provider_requirements() {
        let sharers = cx.project.modules_with(entry.key.span.file).iter().copied();
        if !may_be_used(cx, sharers.chain([cx.id]).collect(), entry.name()) {
            cx.report(entry.key.span, format!("nothing uses the provider `{}`", entry.name()))
                .help("remove the entry");
        }
    }
}

/// An entry also constrains the modules that are called, and those out of sight may use anything.
fn may_be_used(cx: &Ctx, mut pending: Vec<ModuleId>, name: &str) -> bool {
    let mut seen = FxHashSet::default();
    while let Some(id) = pending.pop() {
        let module = cx.project.module(id);
        if !seen.insert(id) {
            continue;
        }
        if cx.project.completeness(id) != Completeness::Whole
            || module.provider_needs().iter().any(|(needed, _)| *needed == name)
        {
            return true;
        }
        for call in module.all(DeclKind::Module) {
            let Some(callee) = cx.project.exact_callee(Site { module: id, decl: call.id }) else {
                return true;
            };
            pending.push(callee);
        }
    }
    false
}
