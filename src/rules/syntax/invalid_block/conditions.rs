//! What the `condition` of a validation, precondition, postcondition or assertion must read.

use crate::language::{DeclKind, Place};
use crate::model::{BlockScope, Enclosing};
use crate::rules::Ctx;

pub(super) fn check(cx: &Ctx, Enclosing { block, block_type }: Enclosing) {
    let condition = block.value("condition").filter(|_| block_type.place == Place::Condition);
    if let Some(condition) = condition.filter(|it| it.free_names().is_empty()) {
        cx.report(
            condition.span,
            format!("the condition of this `{}` refers to nothing", block.kind()),
        )
        .help("Terraform refuses a constant here: test a variable, a local or an attribute");
    }
}

pub(super) fn check_subject(cx: &Ctx, BlockScope { decl, block, block_type, .. }: BlockScope) {
    let Some(condition) = block.value("condition").filter(|_| block_type.place == Place::Condition)
    else {
        return;
    };
    let own = cx.module.uses_within(decl.id, condition.span).find(|read| read.target == decl.id);
    match (decl.kind(), own) {
        (DeclKind::Variable, None) if !condition.free_names().is_empty() => {
            cx.report(condition.span, format!("this validation does not read `{}`", decl.address))
                .label(decl.span, "it belongs to this variable")
                .help(format!(
                    "test `{}` in it, or move it to the variable that it does test",
                    decl.address
                ));
        }
        (DeclKind::Resource, Some(read)) if decl.repetition().is_none() => {
            cx.report(read.expr.span, format!("a `{}` cannot name its own resource", block.kind()))
                .help("read `self`, in a `postcondition`");
        }
        _ => {}
    }
}
