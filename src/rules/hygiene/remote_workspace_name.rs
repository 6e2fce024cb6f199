use crate::model::{Decl, DeclKind, Reference, Scope, Target};
use crate::rules::Ctx;

rule!(
    "remote-workspace-name",
    Hygiene,
    Warning,
    [Reference(check)],
    tflint = "terraform_workspace_remote"
);

fn check(cx: &Ctx, _: &Scope, reference: Reference) {
    let Target::Builtin("terraform", "workspace") = reference.target else { return };
    let settings = cx.module.all(DeclKind::Settings).filter_map(Decl::block);
    let backend =
        settings.flat_map(|it| it.nested("backend")).find(|it| it.label(0) == Some("remote"));
    let is_old = || (0..=11).any(|patch| cx.module.admits([1, 0, patch]));
    if let Some((backend, (_, constraint))) =
        backend.zip(cx.module.version_constraints().next()).filter(|_| is_old())
    {
        cx.report(
            reference.expr.span,
            "before Terraform 1.1 this is always \"default\" in a remote run",
        )
        .label(backend.header(), "runs may be remote")
        .label(constraint, "this admits 1.0")
        .help("raise `required_version` to 1.1, or pass the name as a variable");
    }
}
