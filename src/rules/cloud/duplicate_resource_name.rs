use crate::diag::Doubt;
use crate::eval::{Sighting, SightingKind};
use crate::rules::{Ctx, evidence};
use crate::syntax::Block;

rule!("duplicate-resource-name", Suspicious, Warning, [Sighting(check)]);

fn check(cx: &Ctx, Sighting { kind, expr, context, .. }: &Sighting) {
    let SightingKind::Clash(name, first, its_context) = kind else { return };
    let (own, other) = (context.address(cx.program), its_context.address(cx.program));
    let call = its_context.call_sites().next().map(|call| cx.project.decl(call).span);
    let help =
        if context.site == its_context.site && context.call_sites().eq(its_context.call_sites()) {
            "make `each.key` or `count.index` a part of the name"
        } else {
            "give each its own name, or keep one and refer to that"
        };
    cx.report(expr.span, format!("`{own}` and `{other}` are both named {}", cx.show(name)))
        .explains(cx.block_at(expr.span).map_or(expr.span, Block::header))
        .label(call.unwrap_or(first.span), format!("`{other}` has that name already"))
        .labels(evidence::origin(name).filter(|origin| !expr.span.contains(origin.span)))
        .doubt_if(
            cx.is_in_example() && context.site == its_context.site && call.is_some(),
            Doubt::Illustration,
        )
        .help(help);
}
