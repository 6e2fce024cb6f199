use crate::inputs::{Assignment, Channel, Environment, Tie};
use crate::model::{Decl, DeclKind};
use crate::rules::Reporter;

rule!("tfvars-undeclared-variable", Suspicious, Warning, [Assignment(check)]);

fn check(cx: &Reporter, assignment: &Assignment, environments: &[&Environment]) {
    let Channel::File { is_automatic } = assignment.channel else { return };
    let declares = |id| {
        cx.project.variable(id, &assignment.name).is_some() || cx.project.module(id).is_partial
    };
    let Some(environment) = environments.iter().find(|it| it.tie > Tie::Candidate) else { return };
    // A file that is not loaded by itself may also be passed to any module below it.
    let dir = crate::source::paths::parent(&cx.project.sources().file(assignment.span.file).path);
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
    if environments.iter().any(|it| declares(it.root))
        || cx.project.module_ids().filter(may_share).any(declares)
    {
        return;
    }
    let unset =
        module.names(DeclKind::Variable).filter(|name| environment.effective(name).is_none());
    cx.report(
        assignment.span,
        format!(
            "`{}` is not a variable of {}, so its value is ignored",
            assignment.name,
            cx.module_name(environment.root)
        ),
    )
    .help("remove it, or declare the variable")
    .remedy(cx.respelling(assignment.span, &assignment.name, unset));
}
