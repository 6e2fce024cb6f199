use crate::diag::Doubt;
use crate::diag::wording::{names, related};
use crate::inputs::TestRun;
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::Ctx;

rule!("test-variable-mismatch", Suspicious, Warning, [TestRun(check)]);

fn check(cx: &Ctx, run: TestRun) {
    let unset = || cx.module.all(DeclKind::Variable).filter(|decl| !run.provides(decl.name()));
    let own = run.assertions().chain(run.own_variables());
    let read: Vec<_> = own
        .flat_map(|it| it.value.free_references())
        .filter_map(|it| it.leading_names().get(1).copied())
        .collect();
    let mut meant = Vec::new();
    for given in run
        .own_variables()
        .filter(|it| cx.module.variable(it.name()).is_none() && !read.contains(&it.name()))
    {
        meant.extend(related(given.name(), unset().map(Decl::name)));
        cx.report(
            given.key.span,
            format!("{} has no variable `{}`", cx.module_name(cx.id), given.name()),
        )
        .doubt(cx.completeness().doubt_of_names())
        .help("remove it, as the run takes no notice of it")
        .remedy(cx.respelling(given.key.span, given.name(), unset().map(Decl::name)));
    }
    let missing: Vec<_> = unset()
        .filter(|decl| decl.is_required() && !meant.contains(&decl.name()))
        .map(Decl::name)
        .collect();
    if !missing.is_empty() {
        // A variable that nothing in the file sets is most likely given to the command.
        let is_set_elsewhere =
            |name: &&str| run.file.document.body.all_attributes().any(|it| it.name() == *name);
        cx.report(run.block.header(), format!("this run does not set {}", names(&missing)))
            .doubt_if(
                missing.iter().all(|name| cx.inputs.may_set_for_test(run.file.owner, name)),
                Doubt::MayBeAddedTo,
            )
            .doubt_if(!missing.iter().any(is_set_elsewhere) && missing.len() > 1, Doubt::OnPurpose)
            .help(format!(
                "add `{} = ...` to a `variables` block, unless the command passes it",
                missing[0]
            ));
    }
}
