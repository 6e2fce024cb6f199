//! The blocks that Terraform does not look into, as nothing uses them.

use crate::diag::Doubt;
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::{Ctx, Finding};
use crate::syntax::Attribute;

pub(super) fn doubt(cx: &Ctx, findings: &mut [Finding]) {
    for finding in findings {
        let span = finding.primary.span;
        let Some(top) =
            cx.module.top_level_block_at(span).filter(|top| !top.header().contains(span))
        else {
            continue;
        };
        let (blocks, attribute) = top.body.enclosing(span);
        let first = blocks.first().map(|block| block.kind()).or(attribute.map(Attribute::name));
        let is_idle_provider = |provider: &Decl| {
            provider.span == top.header() && !cx.project.uses_provider(cx.id, provider)
        };
        let is_provided = first.is_none_or(|name| !DeclKind::Provider.block_type().owns(name));
        finding.doubt_if(
            is_provided && cx.module.all(DeclKind::Provider).any(is_idle_provider),
            Doubt::IdleProvider,
        );
        let is_in_connection = blocks
            .first()
            .is_some_and(|block| block.kind() == "connection" && !block.header().contains(span));
        finding.doubt_if(
            is_in_connection && top.nested("provisioner").next().is_none(),
            Doubt::IdleConnection,
        );
    }
}
