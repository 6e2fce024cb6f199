use crate::language::DeclKind;
use crate::rules::Ctx;

rule!(
    "undocumented-variable",
    Style,
    Notice,
    [Module(check)],
    tflint = "terraform_documented_variables"
);

fn check(cx: &Ctx) {
    super::check_descriptions(cx, DeclKind::Variable);
}
