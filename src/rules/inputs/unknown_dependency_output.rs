use crate::diag::Doubt;
use crate::inputs::{Dependency, Tie};
use crate::language::DeclKind;
use crate::rules::Reporter;

rule!("unknown-dependency-output", Correctness, Error, [Project(check)]);

fn check(cx: &Reporter) {
    for read in cx.inputs.units.dependencies.iter().filter(|it| !it.is_caught) {
        match read.has_only_mocks {
            Some(switch) if read.mock.is_none() => {
                cx.report(
                    read.expr.span,
                    format!(
                        "the dependency `{}` has only its mocks, and `{}` is none of them",
                        read.name, read.output
                    ),
                )
                .label(switch.span, "this keeps its real outputs from being read")
                .help(format!("add `{}` to its `mock_outputs`", read.output));
            }
            Some(_) => {}
            None => check_module(cx, read),
        }
    }
}

fn check_module(cx: &Reporter, read: &Dependency) {
    let module = cx.project.module(read.module);
    if module.output(read.output).is_some() {
        return;
    }
    cx.report(
        read.expr.span,
        format!(
            "the dependency `{}` runs {}, which has no output `{}`",
            read.name,
            cx.module_name(read.module),
            read.output
        ),
    )
    .about(cx.module_path(read.module))
    .doubt(cx.project.completeness(read.module).doubt_of_names())
    .doubt_if(read.tie != Tie::Sure, Doubt::OtherRevision)
    .doubt_if(read.mock.is_some(), Doubt::Mocked)
    .label(read.mock.map(|mock| mock.span), "this mock hides that for as long as it is used")
    .help(format!("add `output \"{}\"` to the module", read.output))
    .remedy(cx.respelling(read.expr.span, read.output, module.names(DeclKind::Output)));
}
