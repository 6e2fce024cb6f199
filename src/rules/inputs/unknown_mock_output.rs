use crate::diag::Doubt;
use crate::diag::wording::slip_for;
use crate::inputs::Mock;
use crate::language::DeclKind;
use crate::rules::Reporter;

rule!("unknown-mock-output", Suspicious, Warning, [Project(check)]);

fn check(cx: &Reporter) {
    for Mock { key, name, module: id } in &cx.inputs.units.unread_mocks {
        let module = cx.project.module(*id);
        if module.output(name).is_none() {
            let outputs = || module.names(DeclKind::Output);
            cx.report(
                key.span,
                format!("`{name}` is mocked, but {} has no such output", cx.module_name(*id)),
            )
            .doubt(cx.project.completeness(*id).doubt_of_names())
            .doubt_if(slip_for(name, outputs()).is_none(), Doubt::Leftover)
            .help("remove the mock")
            .remedy(cx.respelling(key.span, name, outputs()));
        }
    }
}
