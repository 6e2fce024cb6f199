use super::read;
use crate::diag::Doubt;
use crate::language::DeclKind;
use crate::model::{Decl, Endpoint};
use crate::rules::Ctx;

rule!("invalid-removal", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    cx.module.all(DeclKind::Removed).for_each(|removed| _ = check_block(cx, removed));
}

fn check_block(cx: &Ctx, removed: &Decl) -> Option<()> {
    let written = removed.value("from")?;
    let from = read(cx, written, Endpoint::fixed, Some(Doubt::Accepted))?;
    let sites = cx.project.follow(cx.id, &from).sites;
    if from.0.iter().any(|leg| leg.key.is_some()) {
        cx.report(written.span, "`removed` takes no instance keys")
            .help("it is for all instances; to drop one, run `terraform state rm`");
    } else if !matches!(from.kind(), DeclKind::Resource | DeclKind::Module) {
        cx.report(written.span, format!("`removed` takes no {}", from.kind().noun()))
            .help("nothing would be destroyed, so remove this block");
    } else if sites.len() == from.0.len() {
        cx.report(written.span, format!("`{from}` is removed, but is still declared"))
            .label(cx.project.decl(*sites.last()?).span, "declared here")
            .help("remove one of the two blocks");
    }
    let provisioner = removed
        .block()?
        .nested("provisioner")
        .next()
        .filter(|_| from.kind() == DeclKind::Module)?;
    cx.report(provisioner.header(), "the removal of a module runs no provisioner")
        .help("give the resource a `removed` block of its own");
    Some(())
}
