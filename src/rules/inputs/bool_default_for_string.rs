use crate::language::DeclKind;
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};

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
            report(cx, ty, default);
        }
    }
}

fn report(cx: &Ctx, ty: &Expr, default: &Expr) {
    if let (Some("string"), ExprKind::Bool(flag)) = (ty.as_name(), &default.kind) {
        cx.report(
            default.span,
            format!("the type is `string`, so the default `{flag}` becomes the text \"{flag}\""),
        )
        .label(ty.span, "declared as a string")
        .help(format!("declare it as `bool`, or write `\"{flag}\"` if text is meant"));
    }
}
