use crate::diag::Severity;
use crate::inputs::Tie;
use crate::model::DeclKind;
use crate::rules::Reporter;

rule!("unknown-dependency-output", Correctness, Error, [Project(check)]);

fn check(cx: &Reporter) {
    for read in cx.inputs.dependencies.iter().filter(|it| !it.is_caught) {
        let module = cx.project.module(read.module);
        if module.is_partial || module.output(read.output).is_some() {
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
        if read.tie != Tie::Sure || read.mock.is_some() {
            finding.severity(Severity::Warning);
        }
        read.mock
            .map(|mock| finding.label(mock.span, "this mock hides that for as long as it is used"));
        finding.help(format!("add `output \"{}\"` to the module", read.output));
        finding.remedy(cx.respelling(read.expr.span, read.output, module.names(DeclKind::Output)));
    }
}
