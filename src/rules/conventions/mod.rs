//! How valid code is written and laid out.

mod comment_syntax;
mod deprecated_index;
mod deprecated_interpolation;
mod deprecated_lookup;
mod naming_convention;
mod nonstandard_module_layout;
mod undocumented_output;
mod undocumented_variable;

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
