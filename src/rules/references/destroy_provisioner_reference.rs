use crate::diag::Doubt;
use crate::language::Place;
use crate::model::{Reference, Scope, Target};
use crate::rules::Ctx;
use crate::syntax::{Block, Expr};

rule!("destroy-provisioner-reference", Correctness, Error, [Reference(check)]);

fn runs_at_destroy(provisioner: &Block) -> bool {
    provisioner.value("when").and_then(Expr::as_keyword) == Some("destroy")
}

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, reference: Reference<'a>) {
    // The resource's own `connection` serves its destroy provisioners too.
    let provisioner = match scope.within(Place::Provisioner) {
        Some(block) => Some(block).filter(|it| runs_at_destroy(it)),
        None => scope
            .within(Place::Connection)
            .and(scope.decl.block())
            .and_then(|it| it.nested("provisioner").find(|it| runs_at_destroy(it))),
    };
    let Some(when) = provisioner.and_then(|it| it.value("when")) else { return };
    match reference.target {
        Target::Declared(_) | Target::Builtin("each", "value") => {
            let code = cx.code(reference.expr);
            let store =
                if scope.decl.address.type_name == "null_resource" { "triggers" } else { "input" };
            cx.report(reference.expr.span, format!("a destroy provisioner cannot read `{code}`"))
                .label(when.span, "it runs at destroy")
                .help(format!("keep the value in the resource, as in `{store} = {{ name = {code} }}`, and read `self.{store}.name`"));
        }
        Target::Own => check_stored(cx, scope, reference),
        _ => {}
    }
}

/// `self.input.key` where `input` never had that key.
fn check_stored<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, reference: Reference<'a>) {
    let Some(store) = scope.step_after(reference.expr) else { return };
    let Some(((_, argument), read)) = store.as_attr().zip(scope.step_after(store)) else { return };
    let written = match (scope.decl.address.type_name, argument.name.as_str()) {
        ("terraform_data", "input" | "output") => "input",
        ("terraform_data", "triggers_replace") | ("null_resource", "triggers") => &argument.name,
        _ => return,
    };
    let (Some(stored), Some((_, key))) = (scope.decl.value(written), read.as_attr()) else {
        return;
    };
    let is_guarded = scope.is_caught();
    if !is_guarded && cx.value(stored).keys().is_some_and(|keys| !keys.contains(&key.name.as_str()))
    {
        cx.report(read.span, format!("`{}` is never stored, so destroying fails", cx.code(read)))
            .doubt([Doubt::Accepted])
            .label(stored.span, format!("this has no `{}`", key.name))
            .help(format!("add `{}` to `{written}`", key.name));
    }
}
