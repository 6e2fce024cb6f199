use super::declared_type::{declare_type, type_to_declare};
use crate::language::DeclKind;
use crate::rules::Ctx;

rule!("untyped-collection-variable", Suspicious, Notice, [Module(check)]);

fn check(cx: &Ctx) {
    if cx.project.is_library(cx.id) {
        return;
    }
    for decl in cx.module.all(DeclKind::Variable).filter(|it| it.is_untyped()) {
        let has_source = cx.inputs.mentions(decl.name())
            || cx.inputs.of(cx.id).any(|it| it.effective(decl.name()).is_some());
        let uses = cx
            .analysis
            .collection_uses
            .iter()
            .filter(|it| it.variable == decl.id && !it.is_ambiguous);
        let uses: Vec<_> = uses
            .filter(|it| !it.wanted.as_ref().is_some_and(crate::value::Type::is_primitive))
            .collect();
        let default = cx
            .variable(decl)
            .and_then(|it| it.default.as_ref())
            .filter(|it| it.ty().is_collection());
        let is_read = || cx.module.uses_of(decl.id).next().is_some();
        if has_source || (uses.is_empty() && !(default.is_some() && is_read())) {
            continue;
        }
        let mut finding =
            cx.report(decl.span, format!("`{}` holds a collection but has no type", decl.address));
        finding.label(
            decl.span,
            format!("`TF_VAR_{}` or `-var` would give it one string", decl.name()),
        );
        finding.explains(decl.span);
        if let Some(first) = uses.first() {
            finding.label(first.expr.span, first.consequence);
        }
        let ty = type_to_declare(default, &uses);
        finding.help(format!("add `type = {ty}`")).fix(declare_type(cx, decl, &ty, default));
    }
}
