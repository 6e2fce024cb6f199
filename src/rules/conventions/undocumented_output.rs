use crate::language::DeclKind;
use crate::rules::Ctx;

rule!(
    "undocumented-output",
    Style,
    Notice,
    [Module(check)],
    tflint = "terraform_documented_outputs"
);

fn check(cx: &Ctx) {
    super::check_descriptions(cx, DeclKind::Output);
}
