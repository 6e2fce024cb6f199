use crate::rules::Reporter;

rule!("unchecked-code", Correctness, Warning, [Project(check)]);

fn check(cx: &Reporter) {
    for error in super::documents(cx).flat_map(|it| &it.errors).filter(|it| it.is_limit()) {
        cx.report(error.span, error.problem.to_string())
            .help("Terraform may accept it, but tfsift has not checked it; the rest was checked");
    }
}
