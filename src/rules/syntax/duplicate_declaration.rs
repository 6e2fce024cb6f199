use crate::diag::Doubt;
use crate::language::DeclKind;
use crate::rules::Ctx;

rule!("duplicate-declaration", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    for &(own, generated) in &cx.module.generated_duplicates {
        let own = cx.module.decl(own);
        cx.report(own.span, format!("`{}` is declared here, and again by terragrunt", own.address))
            .doubt([Doubt::InputsNotSure])
            .label(generated, "this generates it")
            .help("remove one of them");
    }
    for &(first, again) in &cx.module.duplicates {
        let first = cx.module.decl(first);
        let help = match first.kind() {
            DeclKind::Provider => "give one of them an `alias` of its own, or remove it",
            _ => "rename or remove one of them",
        };
        cx.report(again, format!("`{}` is declared twice", first.address))
            .doubt(if first.span.file == again.file {
                None
            } else {
                cx.completeness().doubt_of_clash()
            })
            .label(again, "declared again")
            .label(first.span, "first declared here")
            .help(help);
    }
}
