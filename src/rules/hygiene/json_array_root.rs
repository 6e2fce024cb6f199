use crate::rules::Ctx;

rule!("json-array-root", Hygiene, Warning, [Module(check)], tflint = "terraform_json_syntax");

fn check(cx: &Ctx) {
    for file in cx.files().filter(|it| it.is_json()) {
        let start = file.text.len() - file.text[file.content_start()..].trim_start().len();
        if file.text[start..].starts_with('[') {
            cx.report(
                file.span(start..start + 1),
                "this file is an array, which Terraform does not document",
            )
            .help("write one object, with the block types as its keys");
        }
    }
}
