use crate::model::DeclKind;
use crate::rules::Ctx;

rule!(
    "unused-provider-alias",
    Hygiene,
    Warning,
    [Module(check)],
    tflint = "terraform_unused_declarations"
);

fn check(cx: &Ctx) {
    for provider in
        cx.module.all(DeclKind::Provider).filter(|it| !it.name().is_empty() && it.is_readable())
    {
        let is_used = |id| {
            let module = cx.project.module(id);
            !module.is_fully_read() || module.uses_provider(provider)
        };
        if !is_used(cx.id)
            && !cx.project.modules_with(provider.span.file).iter().copied().any(is_used)
        {
            let name = format!("{}.{}", provider.address.type_name, provider.name());
            cx.report(provider.span, format!("the provider configuration `{name}` is never used"))
                .help("remove it, once the state holds nothing that was made with it");
        }
    }
}
