use crate::diag::Remedy;
use crate::model::Decl;
use crate::providers::TypeKind;
use crate::rules::Ctx;

rule!("unknown-resource-type", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    for decl in cx.module.decls.iter().filter(|decl| decl.kind().is_resource()) {
        check_type(cx, decl);
    }
}

fn check_type(cx: &Ctx, decl: &Decl) -> Option<()> {
    let ((kind, name), label) = (decl.provided_type()?, decl.block()?.labels.first()?);
    let provision = cx.project.provision(cx.id, cx.site(decl))?;
    let ruling = provision.rule_on_type(kind, name)?;
    let has_it = |other: TypeKind| provision.block(other, name).is_some();
    let remedy = match TypeKind::OF_RESOURCES
        .into_iter()
        .filter(|other| *other != kind)
        .find(|other| has_it(*other))
    {
        Some(other) => Some(Remedy::advice(format!(
            "it exists as `{} \"{name}\"`",
            other.declares().block_type().name
        ))),
        None => cx.respelling(label.span, name, provision.facts.types_like(kind, name)),
    };
    let provider = provision.address.name();
    let mut finding = cx.report(
        label.span,
        format!("the {provider} provider has no {} `{name}`", kind.declares().noun()),
    );
    // References to it have the same slip, and would be left dangling.
    let is_read = cx.module.uses_of(decl.id).next().is_some();
    finding
        .doubt(ruling.doubt)
        .remedy(remedy.map(|remedy| Remedy { fix: remedy.fix.filter(|_| !is_read), ..remedy }));
    cx.add_versions(&mut finding, &ruling);
    Some(())
}
