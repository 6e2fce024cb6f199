use crate::diag::wording::{names, related};
use crate::diag::{Doubt, Label, Remedy};
use crate::eval::{Fault, FaultKind};
use crate::language::DeclKind;
use crate::model::{Decl, Form, Origin};
use crate::rules::{Ctx, Reporter};

rule!("module-argument-mismatch", Correctness, Error, [Module(check_names), Fault(check_value)]);

fn check_names(cx: &Ctx) {
    for call in cx.module.all(DeclKind::Module) {
        let Some(callee) = cx.project.callee(cx.site(call)) else { continue };
        let module = cx.project.module(callee.module);
        let doubt = (!callee.is_exact()).then_some(Doubt::OtherRevision);
        let revision =
            callee.origin.caveat().map(|caveat| format!(", {caveat}")).unwrap_or_default();
        let unset = || {
            module.all(DeclKind::Variable).filter(|it| {
                call.argument(it.name()).is_none() && !matches!(it.form, Form::Generated(_))
            })
        };
        let mut misspelt = Vec::new();
        for argument in call.arguments().filter(|it| module.variable(it.name()).is_none()) {
            misspelt.extend(related(argument.name(), unset().map(Decl::name)));
            let respelling =
                cx.respelling(argument.key.span, argument.name(), unset().map(Decl::name));
            cx.report(
                argument.key.span,
                format!("`{}` has no variable `{}`{revision}", call.address, argument.name()),
            )
            .rooted_in(cx.project.start_of(&module.dir), argument.name())
            .doubt(doubt)
            .doubt(cx.project.completeness(callee.module).doubt_of_names())
            .help(if matches!(callee.origin, Origin::Path | Origin::Checkout) {
                format!("remove it, or declare it in {}", cx.module_name(callee.module))
            } else {
                "remove it, or use a version of the module that has it".to_owned()
            })
            .remedy(
                respelling.map(|it| if callee.is_exact() { it } else { Remedy::advice(it.help) }),
            );
        }
        let is_written_as_block =
            |name| call.block().is_some_and(|it| it.nested(name).next().is_some());
        let missing: Vec<_> = unset()
            .filter(|it| {
                it.is_required()
                    && !misspelt.contains(&it.name())
                    && !is_written_as_block(it.name())
            })
            .collect();
        if !missing.is_empty() {
            cx.report(
                call.span,
                format!(
                    "`{}` does not set {}{revision}",
                    call.address,
                    names(missing.iter().map(|it| it.name()))
                ),
            )
            .rooted_in(missing[0].span, names(missing.iter().map(|variable| variable.name())))
            .about_each(missing.iter().map(|variable| variable.name()))
            .doubt(doubt)
            .labels(missing.iter().take(3).map(|it| Label {
                span: it.span,
                message: "required, as it has no default".to_owned(),
            }))
            .help(format!("add `{} = ...` to the call", missing[0].name()));
        }
    }
}

fn check_value(cx: &Reporter, fault: &Fault) {
    let (FaultKind::ModuleArgument { variable, mismatch }, [argument]) =
        (&fault.kind, &*fault.operands)
    else {
        return;
    };
    let decl = cx.project.decl(*variable);
    let reason =
        mismatch.as_ref().map_or_else(|| "it must not be null".to_owned(), ToString::to_string);
    let mut finding = cx.report(
        fault.expr.span,
        format!("the value for `{}` does not fit the module's variable: {reason}", decl.name()),
    );
    finding.rooted_in(decl.span, &*reason);
    match mismatch.as_ref().filter(|it| !it.path.is_empty()).and_then(|it| it.origin) {
        Some(origin) => finding.label(origin.span, "this part"),
        None => finding.labels(cx.evidence(argument)),
    };
    finding.label(
        decl.span,
        decl.value("type").map_or_else(
            || "declared here".to_owned(),
            |ty| format!("declared as `{}`", cx.code(ty)),
        ),
    );
}
