use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Address, DeclKind, Module, ModuleId};
use crate::rules::Ctx;

rule!("unused-declaration", Simplify, Notice, [Module(check)]);

/// What the module refers to, or `None` if some of its references are out of sight.
fn used<'a>(module: &Module<'a>) -> Option<FxHashSet<Address<'a>>> {
    let uses = module
        .decls
        .iter()
        .flat_map(|decl| module.uses(decl.id).iter().filter(|it| it.target != decl.id));
    module.is_fully_read().then(|| uses.map(|it| module.decl(it.target).address).collect())
}

fn check(cx: &Ctx) {
    if cx.may_be_snippets() {
        return;
    }
    let mut uses = FxHashMap::<ModuleId, _>::default();
    for decl in cx.module.decls.iter().filter(|it| {
        matches!(it.kind(), DeclKind::Variable | DeclKind::Local | DeclKind::Data)
            && it.is_readable()
    }) {
        let sharers = cx.project.modules_with(decl.span.file);
        // The first of the modules that share a file speaks for all.
        let mut is_used_in = |id: &ModuleId| {
            uses.entry(*id)
                .or_insert_with(|| used(cx.project.module(*id)))
                .as_ref()
                .is_none_or(|it| it.contains(&decl.address))
        };
        if sharers.first() != Some(&cx.id)
            || sharers.iter().any(&mut is_used_in)
            || cx.project.generated.words.contains(decl.name())
        {
            continue;
        }
        // Conditions are a use of their own.
        let has_conditions = decl
            .block()
            .is_some_and(|it| it.nested("lifecycle").any(|it| !it.body.blocks.is_empty()));
        let guards_others = decl.kind() == DeclKind::Variable
            && cx.module.uses(decl.id).iter().any(|it| it.target != decl.id);
        if !has_conditions && !guards_others {
            let is_passed = decl.kind() == DeclKind::Variable
                && cx
                    .project
                    .callers(cx.id)
                    .iter()
                    .any(|it| cx.project.decl(*it).argument(decl.name()).is_some());
            cx.report(decl.span, format!("`{}` is never used", decl.address)).help(if is_passed {
                "use it, or remove it along with the arguments that set it"
            } else {
                "use it, or remove it"
            });
        }
    }
}
