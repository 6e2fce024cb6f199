use crate::diag::Doubt;
use crate::language::DeclKind;
use crate::rules::Ctx;

rule!("variable-never-set", Hygiene, Notice, [Module(check)]);

fn check(cx: &Ctx) {
    if !cx.is_root() {
        return;
    }
    let is_set = |name| {
        cx.inputs.mentions(name)
            || cx.inputs.of(cx.id).any(|environment| environment.effective(name).is_some())
    };
    let is_unread = cx.inputs.has_unread_values(cx.id)
        || cx.inputs.of(cx.id).any(|environment| environment.may_be_overridden);
    for decl in
        cx.module.all(DeclKind::Variable).filter(|decl| decl.is_required() && !is_set(decl.name()))
    {
        cx.report(
            decl.span,
            format!("`{}` has no default, and nothing in the project sets it", decl.address),
        )
        .doubt_if(is_unread || cx.project.runs_remotely(cx.id), Doubt::SetUnseen)
        .help("set it in a variable file, a job or a unit's `inputs`, or give it a default");
    }
}
