use crate::language::{DeclKind, features};
use crate::model::{Decl, Reference, Scope, Target};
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
    let since = features::REMOTE_WORKSPACE_NAME;
    if let Some((backend, constraint)) = backend.zip(cx.module.admits_lack_of(since)) {
        cx.report(
            reference.expr.span,
            format!("before Terraform {since} this is always \"default\" in a remote run"),
        )
        .label(backend.header(), "runs may be remote")
        .label(constraint.span, "this admits older releases")
        .help(format!("raise `required_version` to {since}, or pass the name as a variable"));
    }
}
