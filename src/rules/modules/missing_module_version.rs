use crate::language::{DeclKind, Version};
use crate::model::ModuleSource;
use crate::rules::Ctx;

rule!(
    "missing-module-version",
    Hygiene,
    Warning,
    [Module(check)],
    options = Options,
    tflint = "terraform_module_version"
);

#[derive(Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
struct Options {
    /// Whether a range of versions is not enough.
    exact: bool,
}

fn check(cx: &Ctx) {
    for call in cx.module.all(DeclKind::Module) {
        if !matches!(call.source(), Some(ModuleSource::Registry(_))) {
            continue;
        }
        let is_range = |text: &str| Version::parse(text.trim().trim_start_matches('=')).is_none();
        match call.value("version") {
            None => {
                _ = cx
                    .report(
                        call.span,
                        format!("`{}` has no `version`, so it takes the newest", call.address),
                    )
                    .help("add `version = \"...\"`");
            }
            Some(written)
                if written.as_text().is_some_and(is_range)
                    && cx.options::<Options>(call.span).exact =>
            {
                cx.report(written.span, format!("`{}` admits more than one version", call.address))
                    .help("name one version");
            }
            Some(_) => {}
        }
    }
}
