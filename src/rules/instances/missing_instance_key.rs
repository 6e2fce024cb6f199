use crate::diag::wording::names;
use crate::diag::{Doubt, Edit, Fix};
use crate::eval::{Fault, FaultKind};
use crate::language::Role;
use crate::model::{Decl, Reference, Scope, Target};
use crate::rules::{Ctx, Reporter, evidence};
use crate::syntax::{Expr, ExprKind};
use crate::value::{OriginKind, Repetition, Value};

rule!(
    "missing-instance-key",
    Correctness,
    Error,
    [Reference(check_reference), Fault(check), Caught(check)]
);

fn remedy(by: Repetition, instances: &str, name: &str) -> String {
    match by {
        Repetition::Count => format!(
            "write `{instances}[0].{name}` for the first, `one({instances}[*].{name})` if there may be none, or `{instances}[*].{name}` for all"
        ),
        Repetition::ForEach => format!(
            "write `{instances}[KEY].{name}` for one, or `values({instances})[*].{name}` for all"
        ),
    }
}

fn message(by: Repetition, instances: &str, name: &str) -> String {
    format!(
        "`{instances}` has `{}`, so `{name}` must be read from one of its instances",
        by.argument()
    )
}

/// For a resource, Terraform checks this before evaluating, so `try` does not hide it.
fn check_reference(cx: &Ctx, scope: &Scope, reference: Reference) {
    let Target::Declared(id) = reference.target else { return };
    let decl = cx.module.decl(id);
    let (Some((by, _)), Some(read)) = (decl.repetition(), scope.step_after(reference.expr)) else {
        return;
    };
    let Some((_, name)) = read.as_attr() else { return };
    // A module's instance key may be written with a dot, so only an output's name gives it away.
    let has_output = cx
        .project
        .exact_callee(cx.site(decl))
        .is_some_and(|it| cx.project.module(it).output(&name.name).is_some());
    let doubt = match by {
        _ if decl.kind().is_resource() => cx.doubt_of_reference(scope),
        Repetition::ForEach
            if has_output && scope.role == Role::Value && cx.value_of(decl).fields().is_none() =>
        {
            Some(Doubt::MayBeInstanceKey)
        }
        _ => return,
    };
    let instances = decl.address.to_string();
    cx.report(read.span, message(by, &instances, &name.name))
        .explains(read.span)
        .doubt(doubt)
        .label(decl.span, format!("this has `{}`", by.argument()))
        .help(remedy(by, &instances, &name.name))
        .fix(only_instance(cx, scope.decl, read, &cx.value_of(decl)));
}

fn check(cx: &Reporter, fault: &Fault) {
    let (FaultKind::Attribute(name), [base]) = (&fault.kind, &*fault.operands) else { return };
    let Some(OriginKind::Instances(by)) = base.value.origin_kind() else { return };
    let code = cx.snippet(base.expr).to_string();
    let instances = without_splat(&code);
    let keys = cx.keys(&base.value);
    let is_key = by == Repetition::ForEach
        && crate::diag::wording::nearest(name, keys.iter().copied()).is_some();
    let is_splat = matches!(base.expr, Expr { kind: ExprKind::SplatItem, .. });
    // Asking `try` for an instance that may not exist is fine.
    if fault.caught_by.is_some() && by == Repetition::ForEach && !is_splat {
        return;
    }
    let (message, help) = match () {
        () if is_splat => (
            format!("a splat does not reach into `{instances}`, whose instances are a map"),
            format!("write `values({instances})[*].{name}`"),
        ),
        () if is_key => (
            format!("`{instances}` has no instance `{name}`"),
            format!("its keys are {}", names(&keys)),
        ),
        () => (message(by, instances, name), remedy(by, instances, name)),
    };
    let fix = if is_splat {
        let whole = base.expr.span;
        let source = cx.copy(whole).map(without_splat);
        let source = source.map(|it| whole.with_range(whole.start()..whole.start() + it.len()));
        let edits = source.and_then(|it| cx.wrap(it, "values(", ")"));
        edits.map(|it| Fix::risky("wrap it in `values`", it))
    } else {
        fault
            .context
            .site
            .and_then(|it| only_instance(cx, cx.project.decl(it), fault.expr, &base.value))
    };
    cx.report(fault.expr.span, message).labels(evidence::origin(&base.value)).help(help).fix(fix);
}

fn without_splat(code: &str) -> &str {
    code.trim_end_matches("[*]").trim_end_matches(".*")
}

/// Which instance was meant is clear only if there cannot be several.
fn only_instance(cx: &Reporter, reader: &Decl, read: &Expr, instances: &Value) -> Option<Fix> {
    let (base, length) = (read.base()?.span, instances.length());
    if instances.origin_kind() != Some(OriginKind::Instances(Repetition::Count)) || length.max != 1
    {
        return None;
    }
    // A reader that can be switched off too is most likely off whenever the instance is.
    let is_in_body =
        reader.repetition().is_some_and(|(_, repetition)| !repetition.span.contains(read.span));
    if length.min == 1 || is_in_body {
        return Some(Fix::risky("add `[0]`", [Edit::after(base, "[0]")]));
    }
    let edits = cx.wrap(read.span, "one(", ")")?.into_iter().chain([Edit::after(base, "[*]")]);
    Some(Fix::risky("read it with `one`", edits))
}
