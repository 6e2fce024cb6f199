use crate::diag::Doubt;
use crate::inputs::{Assignment, Channel, Environment, Tie};
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::Reporter;
use crate::source::paths;

rule!("tfvars-undeclared-variable", Suspicious, Warning, [Assignment(check)]);

fn check(cx: &Reporter, assignment: &Assignment, environments: &[&Environment]) {
    let (Channel::File { is_automatic }, Some(span)) = (assignment.channel, assignment.span) else {
        return;
    };
    let Some(environment) = environments.iter().find(|it| it.tie > Tie::Candidate) else { return };
    // A file that is not loaded by itself may also be passed to any module below it.
    let dir = paths::parent(cx.path_of(span));
    let module = cx.project.module(environment.root);
    // A directory that only sets up providers holds samples, and nothing runs there.
    let is_setup = |it: &Decl| matches!(it.kind(), DeclKind::Provider | DeclKind::Settings);
    if module.decls.iter().all(is_setup) {
        return;
    }
    let may_share = |id: &crate::model::ModuleId| {
        !is_automatic
            && !cx.project.is_library(*id)
            && (!dir.starts_with(&module.dir)
                || cx.project.folder(*id).dir.starts_with(&module.dir))
    };
    let roots = environments.iter().map(|environment| environment.root);
    let mut recipients = roots.chain(cx.project.module_ids().filter(may_share));
    if recipients.clone().any(|id| cx.project.variable(id, &assignment.name).is_some()) {
        return;
    }
    let unset =
        module.names(DeclKind::Variable).filter(|name| environment.effective(name).is_none());
    let respelling = cx.respelling(span, &assignment.name, unset);
    cx.report(
        span,
        format!(
            "`{}` is not a variable of {}, so its value is ignored",
            assignment.name,
            cx.module_name(environment.root)
        ),
    )
    .doubt(recipients.find_map(|id| cx.project.completeness(id).doubt_of_names()))
    .doubt_if(respelling.is_none(), Doubt::Leftover)
    .explains(span)
    .rooted_in(cx.project.start_of(&module.dir), assignment.name.clone())
    .help("remove it, or declare the variable")
    .remedy(respelling);
}
