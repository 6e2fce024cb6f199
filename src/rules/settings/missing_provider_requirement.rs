use rustc_hash::FxHashSet;

use crate::diag::wording::names;
use crate::language::DeclKind;
use crate::rules::Ctx;
use crate::syntax::Attribute;

rule!(
    "missing-provider-requirement",
    Hygiene,
    Warning,
    [Module(check)],
    options = Options,
    tflint = "terraform_required_providers"
);

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
struct Options {
    /// Whether each provider needs a `source`.
    source: bool,
    /// Whether each provider needs a `version`.
    version: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { source: true, version: true }
    }
}

fn check(cx: &Ctx) {
    for provider in cx.module.all(DeclKind::Provider).filter(|it| it.value("version").is_some()) {
        cx.report(provider.span, "`version` in a `provider` block is deprecated")
            .help("move it to `required_providers`");
    }
    let mut seen = FxHashSet::from_iter(["terraform"]);
    for &(name, span) in cx.module.provider_needs().iter().filter(|(name, _)| seen.insert(name)) {
        if let Some(entry) = cx.module.provider_requirements().find(|entry| entry.name() == name) {
            check_entry(cx, entry);
            continue;
        }
        cx.report(span, format!("`required_providers` has no entry for `{name}`"))
            .about(name)
            .doubt(cx.doubt_of_settings())
            .help(format!("add `{name} = {{ source = \"...\", version = \"...\" }}` to it"));
    }
}

fn check_entry(cx: &Ctx, entry: &Attribute) {
    let (name, span) = (entry.name(), entry.value.span);
    let Some(items) = entry.value.as_object() else {
        let help = format!(
            "write `{name} = {{ source = \"...\", version = {} }}`",
            cx.snippet(&entry.value)
        );
        cx.report(span, format!("the entry for `{name}` has the old form, without a source"))
            .help(help);
        return;
    };
    let value = |key| items.iter().find(|it| it.key.as_text() == Some(key)).map(|it| &it.value);
    let is_built_in =
        value("source").and_then(|it| it.as_text()).is_some_and(|it| it.contains("/builtin/"));
    let options = cx.options::<Options>(span);
    let wanted = [("source", options.source), ("version", options.version && !is_built_in)];
    let missing: Vec<_> = wanted
        .into_iter()
        .filter_map(|(key, is_wanted)| (is_wanted && value(key).is_none()).then_some(key))
        .collect();
    if !missing.is_empty() {
        cx.report(span, format!("the entry for `{name}` lacks {}", names(&missing)))
            .about_each(missing.iter().copied())
            .help(format!("add `{} = \"...\"`", missing[0]));
    }
}
