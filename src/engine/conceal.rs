//! Keeps the secrets that are written in a configuration out of every excerpt.

use crate::model::{DeclKind, Project, Site};
use crate::source::Sources;
use crate::syntax::{Expr, ExprKind, Part};

pub(super) fn secrets(project: &Project) {
    let sources = project.sources();
    for id in project.module_ids() {
        let module = project.module(id);
        for decl in module.decls.iter().filter(|it| it.is_secret()) {
            ["default", "value"]
                .iter()
                .filter_map(|name| decl.value(name))
                .for_each(|it| literals(sources, it));
        }
        let types = module
            .all(DeclKind::Variable)
            .filter(|it| it.is_secret())
            .filter_map(|it| it.value("type"));
        types
            .flat_map(Expr::descendants)
            .filter_map(|it| it.args_of("optional")?.get(1))
            .for_each(|it| literals(sources, it));
        let repeats = module.top_level_blocks().filter(|it| {
            it.kind() == "variable"
                && it
                    .label(0)
                    .and_then(|name| module.variable(name))
                    .is_some_and(crate::model::Decl::is_secret)
        });
        repeats.filter_map(|it| it.value("default")).for_each(|it| literals(sources, it));
        for document in module.files.iter().map(|it| it.document) {
            let mut broken = document.body.blocks.iter().flat_map(|it| it.broken.iter().flatten());
            if broken.any(|it| it.name == "sensitive") {
                document.errors.iter().for_each(|it| sources.conceal_values_around(it.span));
            }
        }
        for call in module.all(DeclKind::Module) {
            let Some(callee) = project.callee(Site { module: id, decl: call.id }) else { continue };
            let is_secret = |name| {
                project
                    .module(callee.module)
                    .variable(name)
                    .is_some_and(crate::model::Decl::is_secret)
            };
            call.arguments()
                .filter(|it| is_secret(it.name()))
                .for_each(|it| literals(sources, &it.value));
        }
        for file in module
            .files
            .iter()
            .filter(|it| sources.file(it.document.file).text.contains("sensitive("))
        {
            let mut blocks: Vec<_> = file.document.body.blocks.iter().collect();
            while let Some(block) = blocks.pop() {
                let calls = block.body.attributes.iter().flat_map(|it| it.value.descendants());
                calls
                    .filter_map(|it| it.args_of("sensitive"))
                    .flatten()
                    .for_each(|it| literals(sources, it));
                blocks.extend(&block.body.blocks);
            }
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
