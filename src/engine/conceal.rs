//! Keeps the secrets that are written in a configuration out of every excerpt.

use crate::model::{Decl, DeclKind, ModuleId, Project, Site};
use crate::source::Sources;
use crate::syntax::{Expr, ExprKind, Part};

pub(super) fn secrets(project: &Project, id: ModuleId) {
    let (sources, module) = (project.sources(), project.module(id));
    let conceal = |expr| literals(sources, expr);
    for decl in module.decls.iter().filter(|it| it.is_secret()) {
        ["default", "value"].iter().filter_map(|name| decl.value(name)).for_each(conceal);
        let types = decl.value("type").into_iter().flat_map(Expr::descendants);
        types.filter_map(|it| it.args_of("optional")?.get(1)).for_each(conceal);
    }
    let is_secret = |id, name| project.module(id).variable(name).is_some_and(Decl::is_secret);
    let repeats = module.top_level_blocks().filter(|it| {
        it.kind() == "variable" && it.label(0).is_some_and(|name| is_secret(id, name))
    });
    repeats.filter_map(|it| it.value("default")).for_each(conceal);
    for call in module.all(DeclKind::Module) {
        let Some(callee) = project.callee(Site { module: id, decl: call.id }) else { continue };
        let secrets = call.arguments().filter(|it| is_secret(callee.module, it.name()));
        secrets.for_each(|it| conceal(&it.value));
    }
    for document in module.files.iter().map(|it| it.document) {
        let mut broken = document.body.blocks.iter().flat_map(|it| it.broken.iter().flatten());
        if broken.any(|it| it.name == "sensitive") {
            document.errors.iter().for_each(|it| sources.conceal_values_around(it.span));
        }
        if sources.file(document.file).text.contains("sensitive(") {
            let calls = document.body.all_attributes().flat_map(|it| it.value.descendants());
            calls.filter_map(|it| it.args_of("sensitive")).flatten().for_each(conceal);
        }
    }
}

/// Conceals the text and numbers that `expr` can result in, and leaves its references readable.
fn literals(sources: &Sources, expr: &Expr) {
    match &expr.kind {
        ExprKind::String(_) | ExprKind::Number(_) => sources.conceal(expr.span),
        ExprKind::Template(parts) => parts.iter().for_each(|part| {
            if let Part::Text(_, span) = part {
                sources.conceal(*span);
            }
        }),
        ExprKind::Conditional(parts) => parts[1..].iter().for_each(|arm| literals(sources, arm)),
        ExprKind::Index(..) | ExprKind::Attr(..) => {}
        _ => expr.for_each_child(&mut |child, _| literals(sources, child)),
    }
}
