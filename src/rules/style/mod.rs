//! Counterparts of TFLint's rules on conventions.

mod comment_syntax;
mod deep_module_clone;
mod naming_convention;
mod nonstandard_module_layout;
mod undocumented_output;
mod undocumented_variable;
mod unused_provider_requirement;

use super::Ctx;
use crate::language::DeclKind;

fn check_descriptions(cx: &Ctx, kind: DeclKind) {
    for decl in cx.module.all(kind).filter(|it| it.is_readable()) {
        if decl.value("description").is_none_or(|it| it.as_text() == Some("")) {
            cx.report(
                decl.span,
                format!("the {} `{}` has no description", kind.noun(), decl.name()),
            )
            .help("add `description = \"...\"`");
        }
    }
}
