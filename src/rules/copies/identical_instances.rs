use crate::diag::Doubt;
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};

rule!("identical-instances", Suspicious, Warning, [Module(check)]);

fn check(cx: &Ctx) {
    for decl in cx.module.decls.iter().filter(|decl| {
        matches!(decl.kind(), DeclKind::Resource | DeclKind::Data | DeclKind::Module)
    }) {
        let Some((block, for_each)) = decl.block().zip(decl.value("for_each")) else { continue };
        // One in quotes was meant to, and has a finding of its own.
        let names_each = |expr: &Expr| {
            expr.as_name() == Some("each")
                || expr.as_text().is_some_and(|text| text.contains("each."))
        };
        let reads_each = |value: &Expr| value.descendants().into_iter().any(names_each);
        if block.body.all_attributes().any(|attribute| reads_each(&attribute.value))
            || cx.value(for_each).length().max < 2
            || cx.value(for_each).is_failed()
        {
            continue;
        }
        let is_switch = for_each.descendants().iter().any(|expr| {
            matches!(&expr.kind, ExprKind::Conditional(_))
                || matches!(&expr.kind, ExprKind::For(all) if all.filter.is_some())
        });
        let is_several = cx.value(for_each).length().min >= 2;
        cx.report(
            for_each.span,
            format!("every instance of `{}` is the same, as it never reads `each`", decl.address),
        )
        .caused_by(decl.span)
        .doubt_if(differ_anyway(cx, decl), Doubt::DifferAnyway)
        .doubt_if(is_switch && !is_several, Doubt::MayNeverRun)
        .label(decl.span, "nothing in this block reads `each.key` or `each.value`")
        .help("use `each.key` or `each.value` where the instances should differ");
    }
}

/// Instances that are each read by their key are there to be told apart, unless a name makes them clash.
fn differ_anyway(cx: &Ctx, decl: &Decl) -> bool {
    let has_name =
        ["name", "bucket", "identifier", "input"].iter().any(|name| decl.value(name).is_some());
    decl.is_generator()
        || decl.arguments().all(|argument| argument.name() == "for_each")
        || (!has_name
            && cx.module.uses_of(decl.id).any(|read| read.attribute.name() != "depends_on"))
}
