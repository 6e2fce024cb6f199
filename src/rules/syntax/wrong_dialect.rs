use crate::language::{Builtin, DeclKind, Function, Since, features};
use crate::model::{Enclosing, Reference, Scope, Target};
use crate::rules::Ctx;
use crate::source::Span;
use crate::syntax::Expr;

rule!(
    "wrong-dialect",
    Correctness,
    Error,
    [Body(check_block), Expr(check_call), Written(check_type), Reference(check_name)]
);

/// Reports `what` if the module's tool, or each of its releases that the module admits, lacks it.
fn report(cx: &Ctx, since: Since, span: Span, what: impl FnOnce() -> String) {
    if cx.module.may_have(since) {
        return;
    }
    match (since.first(cx.module.dialect), since.only(), cx.module.admits_lack_of(since)) {
        (None, Some(owner), _) => {
            cx.report(span, format!("only {owner} has {}", what()))
                .help("do without it, or change `dialect` in tfsift.toml");
        }
        (Some(first), _, Some(constraint)) => {
            cx.report(
                span,
                format!(
                    "{} came with release {first}, and `required_version` admits none so new",
                    what()
                ),
            )
            .label(constraint.span, "this admits only older releases")
            .help(format!("raise it to admit {first}, or do without this"));
        }
        _ => {}
    }
}

fn check_block(cx: &Ctx, Enclosing { block, block_type }: Enclosing) {
    report(cx, block_type.since, block.kind.span, || format!("the `{}` block", block.kind()));
    for key in block.body.attributes.iter().map(|attribute| &attribute.key) {
        if let Some(argument) =
            block_type.argument(&key.name).filter(|_| cx.module.may_have(block_type.since))
        {
            report(cx, argument.since, key.span, || {
                format!("`{}` in `{}`", key.name, block.kind())
            });
        }
    }
}

/// `try` hides an unknown function, and so may an arm that is not taken.
fn check_call(cx: &Ctx, scope: &Scope, expr: &Expr) {
    let Some(call) = expr.as_call().filter(|_| !scope.is_caught()) else { return };
    let (name, span) = (call.name(), call.function.span);
    match Function::find(name) {
        Some(function) if cx.module.may_have(features::STABLE_LANGUAGE) => {
            report(cx, function.since, span, || format!("the function `{name}`"));
        }
        None if name.starts_with("provider::") => {
            report(cx, features::PROVIDER_FUNCTIONS, span, || {
                "calling a provider's function".to_owned()
            });
        }
        _ => {}
    }
}

fn check_type(cx: &Ctx, scope: &Scope, expr: &Expr) {
    let is_experiment = || {
        cx.module.all(DeclKind::Settings).any(|settings| settings.value("experiments").is_some())
    };
    if let Some(call) = expr.as_call().filter(|call| {
        call.name() == "optional" && scope.attribute.name() == "type" && !is_experiment()
    }) {
        report(cx, features::OPTIONAL_ATTRIBUTES, call.function.span, || "`optional`".to_owned());
    }
}

fn check_name(cx: &Ctx, scope: &Scope, reference: Reference) {
    match reference.target {
        Target::Builtin(root, name) => {
            let since = Builtin::find(root).map(|builtin| builtin.since);
            since.into_iter().for_each(|since| {
                report(cx, since, reference.expr.span, || format!("`{root}.{name}`"));
            });
        }
        Target::Declared(id) if scope.decl.kind() == DeclKind::Variable && id != scope.decl.id => {
            report(cx, features::OPEN_VALIDATIONS, reference.expr.span, || {
                "reading other values in a validation".to_owned()
            });
        }
        _ => {}
    }
}
