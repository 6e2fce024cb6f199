use crate::language::DeclKind;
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
        let mut sharers = cx.project.modules_with(provider.span.file).iter().chain([&cx.id]);
        if !sharers.any(|id| cx.project.uses_provider(*id, provider)) {
            let name = format!("{}.{}", provider.address.type_name, provider.name());
            cx.report(provider.span, format!("the provider configuration `{name}` is never used"))
                .doubt(cx.doubt_of_use(provider))
                .help("remove it, once the state holds nothing that was made with it");
        }
    }
}
