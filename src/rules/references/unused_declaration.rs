use crate::diag::{Fix, Safety};
use crate::language::DeclKind;
use crate::model::{Decl, Form, ModuleId};
use crate::rules::Ctx;

rule!(
    "unused-declaration",
    Simplify,
    Notice,
    [Module(check)],
    tflint = "terraform_unused_declarations"
);

fn check(cx: &Ctx) {
    let is_unused = |decl: &&Decl| {
        let sharers = cx.project.modules_with(decl.span.file);
        let is_used_in = |id: &ModuleId| {
            let module = cx.project.module(*id);
            let is_read = |it: &Decl| module.uses_of(it.id).next().is_some();
            module.find(decl.address).is_some_and(is_read)
        };
        // The first of the modules that share a file speaks for all.
        sharers.first() == Some(&cx.id)
            && !sharers.iter().any(is_used_in)
            && !cx.inputs.is_read_by_test(&cx.module.dir, decl.address)
    };
    let readable = cx.module.decls.iter().filter(|it| it.is_readable());
    let values = readable
        .filter(|it| matches!(it.kind(), DeclKind::Variable | DeclKind::Local | DeclKind::Data));
    let unused: Vec<_> = values.filter(|it| is_unused(it) && !has_conditions(cx, it)).collect();
    // An address that is written all the same stands in a string, and so by mistake.
    let quoted = cx.project.folder(cx.id).spells_out(&unused);
    for decl in unused {
        let is_passed = is_passed(cx, decl);
        let rest = if is_passed { " along with the arguments that set it" } else { "" };
        cx.report(decl.span, format!("`{}` is never used", decl.address))
            .doubt(cx.doubt_of_use(decl))
            .speaks_for_all_modules()
            .help(format!("use it, or remove it{rest}"))
            .fix((!is_passed && !quoted.contains(&decl.id)).then(|| removal(cx, decl)).flatten());
    }
}

/// Conditions are a use of their own.
fn has_conditions(cx: &Ctx, decl: &Decl) -> bool {
    let mut lifecycles = decl.block().into_iter().flat_map(|it| it.nested("lifecycle"));
    let guards_others = || cx.module.uses(decl.id).iter().any(|it| it.target != decl.id);
    lifecycles.any(|it| !it.body.blocks.is_empty())
        || (decl.kind() == DeclKind::Variable && guards_others())
}

fn is_passed(cx: &Ctx, decl: &Decl) -> bool {
    let sharers = cx.project.modules_with(decl.span.file);
    let mut calls = sharers.iter().flat_map(|id| cx.project.callers(*id));
    decl.kind() == DeclKind::Variable
        && calls.any(|it| cx.project.decl(*it).argument(decl.name()).is_some())
}

fn removal(cx: &Ctx, decl: &Decl) -> Option<Fix> {
    let sharers = cx.project.modules_with(decl.span.file);
    // A reference that leads nowhere may be a slip for this very name.
    let is_in_doubt = |id: &ModuleId| {
        let module = cx.project.module(*id);
        module.undeclared > 0 || module.has_overrides || !module.duplicates.is_empty()
    };
    let is_set = decl.kind() == DeclKind::Variable
        && sharers.iter().any(|id| cx.inputs.may_set(*id, decl.name()));
    let may_be_read_by_copy = cx.inputs.doubt_of_copies(&cx.module.dir, decl.address).is_some();
    if is_set
        || may_be_read_by_copy
        || sharers.iter().any(is_in_doubt)
        || cx.inputs.may_read(decl.address)
    {
        return None;
    }
    let (item, safety) = match decl.form {
        // Before `validation` blocks, a local that fails was the way to turn inputs down.
        Form::Local(local) if cx.analysis.may_fail(&local.value) => return None,
        Form::Local(local) => {
            let block = cx.module.top_level_block_at(decl.span)?;
            let is_last = block.body.attributes.len() == 1;
            (if is_last { block.span } else { cx.item(local.key.span) }, Safety::Safe)
        }
        // Callers elsewhere may set a variable, and a data source may be read for its effect.
        _ => (decl.block()?.span, Safety::Unsafe),
    };
    Some(Fix::new(safety, format!("remove `{}`", decl.address), [cx.removal(item)]))
}
