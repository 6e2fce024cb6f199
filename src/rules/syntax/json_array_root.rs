use crate::rules::{Ctx, Written};

rule!("json-array-root", Hygiene, Warning, [Module(check)], tflint = "terraform_json_syntax");

fn check(cx: &Ctx) {
    for file in cx.files().filter(|file| cx.is_json(file.span())).map(Written::trim_start) {
        if file.starts_with("[") {
            let start = file.span().start();
            cx.report(
                file.span().with_range(start..start + 1),
                "this file is an array, which Terraform does not document",
            )
            .help("write one object, with the block types as its keys");
        }
    }
}
