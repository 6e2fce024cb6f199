use crate::diag::Doubt;
use crate::language::Place;
use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};
use crate::value::Marks;

rule!("secret-in-command", Suspicious, Warning, [Expr(check)]);

/// The last words of names that hold a secret, as against its name, file or lifetime.
const SECRET_ENDINGS: [&str; 9] = [
    "token",
    "password",
    "passwd",
    "secret",
    "api_key",
    "apikey",
    "secret_key",
    "secret_access_key",
    "private_key",
];
const MAX_DEPTH: usize = 8;

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let is_command = scope.ancestors.is_empty()
        && scope.attribute.name() == "command"
        && scope.place() == Some(Place::Provisioner);
    let Some((read, secret)) = is_command.then(|| find_secret(cx, expr, 0)).flatten() else {
        return;
    };
    let is_marked = cx.value(secret).deep_marks().intersects(Marks::SENSITIVE | Marks::EPHEMERAL);
    let exposure = if is_marked {
        "which other users of the machine can see"
    } else {
        "which Terraform prints to its log"
    };
    let code = cx.code(secret);
    let passed = if read.span.contains(secret.span) { cx.snippet(read) } else { cx.code(secret) };
    let name = secret
        .as_attr()
        .map_or("SECRET".to_owned(), |(_, last)| last.name.to_uppercase().replace('-', "_"));
    cx.report(read.span, format!("`{code}` is put into a command line, {exposure}"))
        .doubt_if(is_marked, Doubt::KeptFromLog).label(secret.span, if is_marked { "sensitive" } else { "looks like a secret, and is not marked sensitive" })
        .help(format!("pass it beside the command, and write `${name}` in it:\nenvironment = {{\n  {name} = {passed}\n}}"));
}

/// The read in `expr` that brings a secret into its text, and the secret itself.
fn find_secret<'a>(cx: &Ctx<'_, 'a>, expr: &'a Expr, depth: usize) -> Option<(&'a Expr, &'a Expr)> {
    let value = cx.value(expr);
    if matches!(value.ty(), crate::value::Type::Bool | crate::value::Type::Number) {
        return None;
    }
    if let Some(local) = cx.module.local_behind(expr) {
        let inner = (depth < MAX_DEPTH).then(|| find_secret(cx, local, depth + 1))?;
        return inner.map(|(_, secret)| (expr, secret));
    }
    match &expr.kind {
        ExprKind::Attr(..) | ExprKind::Index(..) => {
            let name = expr.as_attr().map(|(_, last)| last.name.to_lowercase()).unwrap_or_default();
            let is_named_so = SECRET_ENDINGS.iter().any(|ending| {
                name.strip_suffix(ending)
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with(['_', '-']))
            });
            let is_path = value.facts().is_some_and(|facts| facts.path.is_some())
                || value.prefix().starts_with(['/', '~']);
            (value.marks().intersects(Marks::SENSITIVE | Marks::EPHEMERAL)
                || is_named_so && !is_path)
                .then_some((expr, expr))
        }
        ExprKind::Conditional(parts) => {
            parts[1..].iter().find_map(|arm| find_secret(cx, arm, depth))
        }
        ExprKind::Call(call)
            if call.name() == "md5"
                || call.name().contains("sha")
                || call.name().starts_with("file") =>
        {
            None
        }
        _ => {
            let mut found = None;
            expr.for_each_child(&mut |child, _| {
                found = found.or_else(|| find_secret(cx, child, depth));
            });
            // What encodes a secret has to move along with it.
            let is_encoder = expr.as_call().is_some_and(|it| it.name().contains("encode"));
            found.map(|(read, secret)| (if is_encoder { expr } else { read }, secret))
        }
    }
}
