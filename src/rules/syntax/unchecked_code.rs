use crate::diag::Doubt;
use crate::rules::Reporter;
use crate::syntax::Document;

rule!("unchecked-code", Correctness, Warning, [Document(check)]);

fn check(cx: &Reporter, document: &Document) {
    for error in document.errors.iter().filter(|error| error.is_limit()) {
        cx.report(error.span, error.problem.to_string())
            .doubt_if(cx.project.awaits_link_target(document.file), Doubt::NotInCheckout)
            .help("Terraform may accept it, but tfsift has not checked it; the rest was checked");
    }
}
