use crate::language::DeclKind;
use crate::model::{Configuration, Decl};
use crate::providers::ProviderAddress;
use crate::rules::Ctx;
use crate::syntax::{Attribute, Expr, ExprKind, Ident, Item};

rule!("invalid-provider-requirement", Correctness, Error, [Module(check)]);

const KEYS: [&str; 3] = ["source", "version", "configuration_aliases"];
const FORM: &str = "= { source = \"NAMESPACE/NAME\", version = \"...\" }";

fn check(cx: &Ctx) {
    cx.module
        .all(DeclKind::Provider)
        .filter_map(|it| it.block()?.labels.first())
        .for_each(|name| check_name(cx, name));
    let lists = cx
        .module
        .all(DeclKind::Settings)
        .filter_map(Decl::block)
        .flat_map(|it| it.nested("required_providers"));
    for inner in lists.flat_map(|list| &list.body.blocks) {
        cx.report(inner.header(), "`required_providers` holds no blocks")
            .help(format!("write `{} {FORM}`", inner.kind()));
    }
    for entry in cx.module.provider_requirements() {
        check_name(cx, &entry.key);
        match &entry.value.kind {
            ExprKind::Object(items) => items.iter().for_each(|item| check_item(cx, entry, item)),
            ExprKind::String(_) | ExprKind::Number(_) => {}
            _ => {
                _ = cx
                    .report(entry.value.span, "a provider's requirement must be written out")
                    .help(format!("write `{} {FORM}`", entry.name()));
            }
        }
    }
}

fn check_name(cx: &Ctx, Ident { name, span }: &Ident) {
    let flaw = ProviderAddress::flaw_of_name(name)
        .or(name.contains(char::is_uppercase).then_some("it must be in lower case"));
    if let Some(flaw) = flaw {
        cx.report(*span, format!("`{name}` cannot name a provider: {flaw}"));
    }
}

fn check_item<'a>(cx: &Ctx<'_, 'a>, entry: &Attribute, Item { key, value, .. }: &'a Item) {
    match key.as_text() {
        Some("configuration_aliases") => check_aliases(cx, entry, value),
        Some(name @ ("source" | "version")) => {
            if !value.free_names().is_empty() || (value.is_literal() && value.as_text().is_none()) {
                cx.report(
                    value.span,
                    format!("a provider's `{name}` must be a string that is written out"),
                );
            } else if let Some(flaw) =
                value.as_text().filter(|_| name == "source").and_then(ProviderAddress::flaw)
            {
                cx.report(
                    value.span,
                    format!("`{}` is not a provider's source: {flaw}", cx.code(value)),
                );
            }
        }
        Some("//") | None => {}
        Some(name) => {
            cx.report(key.span, format!("a provider's requirement has no `{name}`"))
                .help("settings belong in a `provider` block")
                .remedy(cx.respelling(key.span, name, KEYS));
        }
    }
}

fn check_aliases(cx: &Ctx, entry: &Attribute, list: &Expr) {
    let is_own = |alias: &&Expr| {
        let root = if cx.is_json(alias.span) {
            Configuration::of(alias).map(|it| it.local_name)
        } else {
            alias.fixed_steps().and_then(|steps| steps[0].name())
        };
        root == Some(entry.name())
    };
    if let Some(odd) =
        list.as_tuple().map_or(Some(list), |aliases| aliases.iter().find(|alias| !is_own(alias)))
    {
        cx.report(
            odd.span,
            format!("`configuration_aliases` must list configurations of `{}`", entry.name()),
        )
        .help(format!("write `[{}.ALIAS]`, without quotes", entry.name()));
    }
}
