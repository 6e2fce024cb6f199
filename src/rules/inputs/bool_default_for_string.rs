use crate::diag::Doubt;
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::Ctx;
use crate::syntax::{BinaryOp, Expr, ExprKind};

rule!("bool-default-for-string", Suspicious, Warning, [Module(check)]);

fn check(cx: &Ctx) {
    for decl in cx.module.all(DeclKind::Variable) {
        let Some(ty) = decl.value("type") else { continue };
        let attributes =
            ty.descendants().into_iter().filter_map(|it| match it.args_of("optional")? {
                [ty, default] => Some((ty, default)),
                _ => None,
            });
        for (ty, default) in attributes.chain(decl.value("default").map(|it| (ty, it))) {
            report(cx, ty, default, || is_compared(cx, decl));
        }
    }
}

/// Everywhere but in a comparison, the text is converted back.
fn is_compared(cx: &Ctx, variable: &Decl) -> bool {
    let mut parts =
        cx.module.uses_of(variable.id).flat_map(|read| read.attribute.value.descendants());
    parts.any(|part| match &part.kind {
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
            sides.iter().any(|side| matches!(side.kind, ExprKind::Bool(_)))
        }
        _ => false,
    })
}

fn report(cx: &Ctx, ty: &Expr, default: &Expr, is_compared: impl Fn() -> bool) {
    if let (Some("string"), ExprKind::Bool(flag)) = (ty.as_name(), &default.kind) {
        cx.report(
            default.span,
            format!("the type is `string`, so the default `{flag}` becomes the text \"{flag}\""),
        )
        .doubt_if(!is_compared(), Doubt::Harmless)
        .label(ty.span, "declared as a string")
        .help(format!("declare it as `bool`, or write `\"{flag}\"` if text is meant"));
    }
}
