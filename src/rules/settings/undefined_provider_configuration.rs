use crate::diag::wording::{did_you_mean, related};
use crate::diag::{Doubt, Remedy};
use crate::language::DeclKind;
use crate::model::{Configuration, Decl, Site};
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};

rule!("undefined-provider-configuration", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    for decl in &cx.module.decls {
        // A resource does without a block for the default one, but a call that passes it on does not.
        let own = decl
            .value("provider")
            .filter(|_| decl.configuration().is_some_and(|it| !it.alias.is_empty()));
        decl.passed_providers()
            .iter()
            .map(|item| &item.value)
            .chain(own)
            .for_each(|written| check_use(cx, written));
    }
}

/// OpenTofu's providers with `for_each` are named with a key, and no others are.
fn check_key(cx: &Ctx, written: &Expr) -> Option<()> {
    let wanted = Configuration::of(written)?;
    let block = cx.module.find(wanted.address()).filter(|block| block.is_readable())?;
    let message = match (block.value("for_each"), matches!(written.kind, ExprKind::Index(..))) {
        (Some(_), false) => "has `for_each`, so it needs a key",
        (None, true) => "has no `for_each`, so it takes no key",
        _ => return None,
    };
    cx.report(written.span, format!("`{wanted}` {message}")).label(block.span, "declared here");
    Some(())
}

fn check_use(cx: &Ctx, written: &Expr) {
    check_key(cx, written);
    let Some(wanted) = Configuration::of(written).filter(|it| !cx.module.has_configuration(*it))
    else {
        return;
    };
    let (callers, is_root) = (cx.project.callers(cx.id), cx.project.has_backend(cx.id));
    let fails_to_pass = |call: &&Site| cx.project.decl(**call).passed_as(wanted).is_none();
    let caller = callers.iter().find(fails_to_pass).map(|call| cx.project.decl(*call));
    // Then each caller answers for it.
    let is_declared = cx.module.configuration_aliases().any(|(alias, _)| alias == wanted);
    if !is_root && (is_declared || (!callers.is_empty() && caller.is_none())) {
        return;
    }
    let doubt = if cx.is_root() { cx.doubt_of_root() } else { Some(Doubt::CallerMayPassIt) };
    let may_be_written = cx.inputs.is_run_by_terragrunt(cx.id)
        || cx.inputs.may_declare(wanted.local_name)
        || cx.project.generated.may_write(wanted.alias)
        || cx.project.folder(cx.id).awaits_providers;
    cx.report(written.span, format!("this module has no provider configuration `{wanted}`"))
        .doubt(doubt.filter(|_| caller.is_none()))
        .doubt(cx.doubts_of_absence(cx.id, wanted.address()))
        .doubt(cx.doubt_of_settings())
        .doubt_if(may_be_written, Doubt::MayBeAddedTo)
        .label(caller.map(|call| call.span), "this call does not pass it")
        .remedy(remedy(cx, wanted, caller));
}

fn remedy(cx: &Ctx, wanted: Configuration, caller: Option<&Decl>) -> Remedy {
    let Configuration { local_name, alias } = wanted;
    let own = cx
        .module
        .all(DeclKind::Provider)
        .filter_map(Decl::configuration)
        .chain(cx.module.configuration_aliases().map(|it| it.0));
    let aliases = own.filter(|it| it.local_name == local_name).map(|it| it.alias);
    Remedy::advice(match (related(alias, aliases), caller) {
        _ if alias.is_empty() => format!("add `{local_name}` to `required_providers`"),
        (Some(alias), _) => did_you_mean(Configuration { local_name, alias }),
        (None, Some(_)) => format!(
            "aliases are not inherited: list `{wanted}` in `configuration_aliases`, and pass it in `providers`"
        ),
        (None, None) => {
            format!("add a `provider \"{local_name}\"` block with `alias = \"{alias}\"`")
        }
    })
}
