use rustc_hash::FxHashMap;

use super::{misfit, read, suggestion};
use crate::diag::Doubt;
use crate::language::{DeclKind, features};
use crate::model::{Decl, Endpoint, Trail};
use crate::rules::Ctx;
use crate::syntax::Expr;

rule!("invalid-import", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    let mut seen = FxHashMap::default();
    for import in cx.module.all(DeclKind::Import) {
        check_place(cx, import);
        let Some((written, to)) = import
            .value("to")
            .and_then(|it| Some((it, read(cx, it, Endpoint::of, cx.doubt_of_opentofu())?)))
        else {
            continue;
        };
        if to.kind() != DeclKind::Resource {
            cx.report(
                written.span,
                format!("only a resource can be imported, and this is a {}", to.kind().noun()),
            );
            continue;
        }
        check_target(cx, import, written, &to);
        check_arguments(cx, import, &to);
        if let Some(first) = to.is_fixed().then(|| seen.insert(to.clone(), written.span)).flatten()
        {
            cx.report(written.span, format!("`{to}` is imported twice"))
                .label(first, "first here")
                .help("remove one of the two blocks");
        }
    }
}

fn check_place(cx: &Ctx, import: &Decl) {
    if let Some(call) = cx
        .project
        .callers(cx.id)
        .first()
        .filter(|_| !cx.project.may_have(cx.id, features::IMPORT_IN_MODULES))
    {
        cx.report(import.span, "the releases that run this module take `import` only in a root")
            .label(cx.project.decl(*call).span, "it is called here")
            .help("move the block to the root module, and start its `to` with `module.NAME`");
    }
}

fn check_target<'a>(cx: &Ctx<'_, 'a>, import: &Decl<'a>, written: &Expr, to: &Endpoint) {
    let Trail { sites, lacking } = cx.project.follow(cx.id, to);
    let may_be_idle =
        import.repetition().is_some_and(|(_, collection)| cx.value(collection).length().min == 0);
    let mut legs = to.0.iter().zip(sites.iter().map(|site| cx.project.decl(*site)));
    if let Some((decl, misfit)) = legs.find_map(|(leg, decl)| Some((decl, misfit(*leg, decl)?))) {
        cx.report(written.span, format!("`{}` {misfit}", decl.address))
            .doubt_if(may_be_idle && to.0.len() > 1, Doubt::BehindCondition)
            .label(decl.span, "declared here");
    } else if let Some(module) = lacking {
        let address = to.0[sites.len()].address;
        cx.report(written.span, format!("there is no `{to}` to import into"))
            .doubt(cx.doubts_of_absence(module, address))
            .doubt_if(to.0.len() == 1 && to.last().key.is_none(), Doubt::MayBeGenerated)
            .doubt_if(may_be_idle, Doubt::BehindCondition)
            .help("declare the resource, or correct the address")
            .maybe_help(suggestion(cx, module, address));
    }
}

fn check_arguments(cx: &Ctx, import: &Decl, to: &Endpoint) {
    let target = cx.module.find(to.0[0].address).filter(|target| target.is_readable());
    if let Some((provider, target)) = import
        .value("provider")
        .zip(target)
        .filter(|(_, target)| target.configuration() != import.configuration())
    {
        cx.report(provider.span, "an import cannot choose another provider than its resource has")
            .label(target.span, "this decides the provider")
            .help("remove it here, and set it there");
    }
    if let Some(id) = import.value("id").filter(|id| id.as_text() == Some("")) {
        cx.report(id.span, "an import needs an `id` that is not empty")
            .doubt(cx.doubt_of_opentofu())
            .doubt_if(import.repetition().is_some(), Doubt::BehindCondition);
    }
    let for_each = import.value("for_each");
    let own = for_each.and_then(|it| {
        cx.module
            .uses_within(import.id, it.span)
            .find(|read| target.is_some_and(|it| it.id == read.target && to.0.len() == 1))
    });
    if let Some(read) = own {
        cx.report(read.expr.span, "the `for_each` of an import cannot read its own target")
            .doubt(cx.doubt_of_opentofu())
            .help("repeat over what the resource itself repeats over");
    }
}
