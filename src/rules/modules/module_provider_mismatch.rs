use rustc_hash::FxHashMap;

use crate::diag::Doubt;
use crate::diag::wording::{did_you_mean, related};
use crate::language::DeclKind;
use crate::model::{Configuration, Decl, Module, ModuleId};
use crate::rules::Ctx;
use crate::syntax::Item;

rule!("module-provider-mismatch", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    for call in cx.module.all(DeclKind::Module) {
        check_repeats(cx, call);
        let Some(callee) = cx.project.callee(cx.site(call)) else { continue };
        let doubts = [
            (!callee.is_exact()).then_some(Doubt::OtherRevision),
            cx.project.completeness(callee.module).doubt_of_names(),
        ];
        let (module, doubts) =
            (cx.project.module(callee.module), doubts.into_iter().flatten().collect::<Vec<_>>());
        check_aliases(cx, call, module, &doubts);
        check_repetition(cx, call, callee.module, &doubts);
        call.passed_providers().iter().for_each(|item| _ = check_passed(cx, item, module, &doubts));
    }
}

fn check_repeats(cx: &Ctx, call: &Decl) {
    let mut seen = FxHashMap::default();

    for Item { key, .. } in call.passed_providers() {
        if let Some((inner, first)) =
            Configuration::of(key).and_then(|inner| Some((inner, seen.insert(inner, key.span)?)))
        {
            cx.report(key.span, format!("`{inner}` is passed twice"))
                .label(first, "first here")
                .help("remove one of them");
        }
    }
}

fn check_aliases(cx: &Ctx, call: &Decl, module: &Module, doubts: &[Doubt]) {
    for (inner, written) in module.configuration_aliases() {
        if call.passed_as(inner).is_some()
            || module.find(inner.address()).is_some_and(Decl::configures_provider)
        {
            continue;
        }
        let strays = call
            .passed_providers()
            .iter()
            .filter_map(|item| Some((item.key.span, Configuration::of(&item.key)?)));
        let mut strays = strays
            .filter(|(_, key)| module.configuration_aliases().all(|(known, _)| known != *key));
        let slip = strays.find(|(_, key)| {
            key.local_name == inner.local_name && related(key.alias, [inner.alias]).is_some()
        });
        cx.report(
            slip.map_or(call.span, |it| it.0),
            format!("`{}` does not pass the provider configuration `{inner}`", call.address),
        )
        .about(inner.to_string())
        .doubt(doubts.iter().copied())
        .label(written.span, "the module needs it")
        .help(slip.map_or_else(
            || format!("add `{inner} = ...` to its `providers`"),
            |_| did_you_mean(inner),
        ));
    }
}

fn check_repetition(cx: &Ctx, call: &Decl, callee: ModuleId, doubts: &[Doubt]) -> Option<()> {
    let waits = call
        .value("depends_on")
        .filter(|list| !list.is_empty_collection())
        .map(|list| ("depends_on", list));
    let (name, value) = call
        .repetition()
        .map(|(by, value)| (by.argument(), value))
        .or(waits)
        .or(call.enabled().map(|it| ("enabled", it)))?;
    let provider = cx.project.configured_provider(callee)?;
    cx.report(
        value.span,
        format!("`{}` cannot have `{name}`, as its module configures a provider", call.address),
    )
    .doubt(doubts.iter().copied())
    .label(provider.span, "configured here")
    .help("move the `provider` block to the root module, and pass it in `providers`");
    Some(())
}

fn check_passed(
    cx: &Ctx,
    Item { key, value, .. }: &Item,
    module: &Module,
    doubts: &[Doubt],
) -> Option<()> {
    let (inner, outer) = (Configuration::of(key)?, Configuration::of(value)?);
    if let Some(own) = module.find(inner.address()).filter(|own| own.configures_provider()) {
        cx.report(
            key.span,
            format!("the module configures `{inner}` itself, so it cannot be passed"),
        )
        .doubt(doubts.iter().copied())
        .label(own.span, "configured here")
        .help("remove this entry, or the module's `provider` block");
    }
    let (ours, theirs) =
        (cx.module.provider_address(outer.local_name)?, module.provider_address(inner.local_name)?);
    if ours != theirs && !(ours.is_built_in() && theirs.is_built_in()) {
        let entry = module.provider_requirements().find(|entry| entry.name() == inner.local_name);
        cx.report(
            value.span,
            format!(
                "`{outer}` is `{ours}` here, but the module takes `{}` to be `{theirs}`",
                inner.local_name
            ),
        )
        .doubt(doubts.iter().copied())
        .doubt(cx.doubt_of_settings())
        .label(entry.map(|entry| entry.key.span), "the module's requirement")
        .help(format!(
            "give `{}` the same `source` in the `required_providers` of both",
            inner.local_name
        ));
    }
    Some(())
}
