use crate::language::DeclKind;
use crate::rules::Ctx;

rule!(
    "missing-required-version",
    Hygiene,
    Warning,
    [Module(check)],
    tflint = "terraform_required_version"
);

fn check(cx: &Ctx) {
    let mut settings = cx.module.all(DeclKind::Settings);
    let has_version = settings.clone().any(|it| it.value("required_version").is_some());
    if has_version {
        return;
    }
    if let Some(span) = settings.next().map(|it| it.span).or_else(|| cx.module_start()) {
        cx.report(span, format!("{} has no `required_version`", cx.module_name(cx.id)))
            .about(cx.module_path(cx.id))
            .doubt(cx.doubt_of_settings())
            .help(
                "add `terraform { required_version = \">= ...\" }` \
 with the oldest release that it runs on",
            );
    }
}
