use crate::diag::Doubt;
use crate::diag::wording::choices;
use crate::inputs::Refusal;
use crate::language::{BACKENDS, DeclKind, FORMER_BACKENDS, features};
use crate::model::BlockScope;
use crate::rules::Ctx;
use crate::syntax::Attribute;

rule!("invalid-backend", Correctness, Error, [Module(check_rivals), Block(check)]);

fn check_rivals(cx: &Ctx) {
    let first = |kind| cx.module.base_settings().find_map(|settings| settings.nested(kind).next());
    if let Some((backend, cloud)) = first("backend").zip(first("cloud")) {
        cx.report(cloud.header(), "a module cannot have both `cloud` and a `backend`")
            .doubt(
                (backend.span.file != cloud.span.file)
                    .then(|| cx.completeness().doubt_of_clash())
                    .flatten(),
            )
            .label(backend.header(), "the backend")
            .help("remove one of them");
    }
}

fn check(cx: &Ctx, scope: BlockScope) {
    let block = scope.block;
    if scope.decl.kind() != DeclKind::Settings
        || !matches!(scope.block_type.name, "backend" | "cloud")
    {
        return;
    }
    // Terraform passes over the backend of a called module, and over one that is overridden.
    let in_use = cx
        .module
        .settings_with(|it| it.nested("backend").chain(it.nested("cloud")).next().is_some());
    let is_used = cx.project.callers(cx.id).is_empty()
        && in_use.iter().any(|it| it.span.contains(block.span));
    let doubt = (!is_used).then_some(Doubt::MayOnlyBeCalled);
    if let Some(label) = block.labels.first().filter(|label| !BACKENDS.contains(&&*label.name)) {
        let (remedy, is_former) = (
            cx.respelling(label.span, &label.name, BACKENDS),
            FORMER_BACKENDS.contains(&&*label.name),
        );
        cx.report(label.span, format!("there is no backend `{}`", label.name))
            .doubt(doubt)
            .doubt(if is_former {
                cx.project.doubt_of_having(cx.id, features::FEWER_BACKENDS)
            } else {
                cx.doubt_of_unknown(remedy.is_some())
            })
            .help(format!("use {}", choices(BACKENDS)))
            .remedy(remedy);
    }
    block.body.all_attributes().for_each(|argument| check_argument(cx, scope, argument, doubt));
}

fn check_argument(cx: &Ctx, scope: BlockScope, argument: &Attribute, doubt: Option<Doubt>) {
    let Some(Refusal::Reference(span) | Refusal::Call(span)) =
        Refusal::of_constant(&argument.value)
    else {
        return;
    };
    let late = cx
        .module
        .late_read(scope.decl.id, argument.value.span, |decl| decl.kind() != DeclKind::Variable);
    let help = format!(
        "write the value out, or pass it with `-backend-config=\"{}=...\"`",
        argument.name()
    );
    if let Some(read) = late {
        cx.report(
            argument.value.span,
            format!("a backend is set up at `init`, so it cannot read `{}`", read.address),
        )
        .doubt(doubt)
        .help(help);
    } else if !cx.may_use(features::VARIABLES_AT_INIT) {
        let mut finding = cx.report(span, "a backend takes no variables, locals or functions");
        finding.doubt(doubt).help(help);
        cx.explain_lack(&mut finding, features::VARIABLES_AT_INIT);
    }
}
