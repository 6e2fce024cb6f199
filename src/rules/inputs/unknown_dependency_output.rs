use crate::diag::Doubt;
use crate::inputs::Tie;
use crate::language::DeclKind;
use crate::rules::Reporter;

rule!("unknown-dependency-output", Correctness, Error, [Project(check)]);

fn check(cx: &Reporter) {
    for read in cx.inputs.dependencies.iter().filter(|it| !it.is_caught) {
        let module = cx.project.module(read.module);
        if module.output(read.output).is_some() {
            continue;
        }
        let mut finding = cx.report(
            read.expr.span,
            format!(
                "the dependency `{}` runs {}, which has no output `{}`",
                read.name,
                cx.module_name(read.module),
                read.output
            ),
        );
        finding
            .about(cx.module_path(read.module))
            .doubt(cx.project.completeness(read.module).doubt_of_names())
            .doubt_if(read.tie != Tie::Sure, Doubt::OtherRevision)
            .doubt_if(read.mock.is_some(), Doubt::Mocked)
            .label(
                read.mock.map(|mock| mock.span),
                "this mock hides that for as long as it is used",
            );
        finding.help(format!("add `output \"{}\"` to the module", read.output));
        finding.remedy(cx.respelling(read.expr.span, read.output, module.names(DeclKind::Output)));
    }
}
