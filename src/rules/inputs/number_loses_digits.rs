use super::{conversions, holds_for, written_parts};
use crate::diag::Fix;
use crate::eval::Sighting;
use crate::inputs::{Assignment, Environment};
use crate::language::DeclKind;
use crate::language::functions::YamlSurprises;
use crate::model::{Decl, Module, Scope};
use crate::rules::{Ctx, Reporter};
use crate::syntax::{Expr, ExprKind, Part};
use crate::value::{Constraint, OriginKind, Value};

rule!(
    "number-loses-digits",
    Suspicious,
    Warning,
    [
        Module(check_module),
        Assignment(check_assignment),
        Expr(check_interpolation),
        Call(("yamldecode", check_yaml))
    ]
);

/// Whether a number that is spelt `text` prints with fewer digits.
fn loses_digits(text: &str) -> bool {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    text.bytes().all(|it| it.is_ascii_digit() || it == b'.')
        && !fraction.contains('.')
        && ((whole.len() > 1 && whole.starts_with('0')) || fraction.ends_with('0'))
}

/// Whether `name` is that of an amount, which reads the same with or without its zeros.
fn is_amount(name: &str) -> bool {
    let last_word = name.rsplit(['_', '-']).next().unwrap_or(name);
    matches!(
        last_word,
        "percent" | "percentage" | "ratio" | "rate" | "price" | "threshold" | "weight"
    )
}

/// Where the module puts the variable straight into a string.
fn interpolation<'a>(module: &Module<'a>, variable: &Decl) -> Option<&'a Expr> {
    let mut uses = module.uses_of(variable.id);
    let is_in = |outer: &Expr, read: &Expr| match &outer.kind {
        ExprKind::Template(parts) if parts.len() > 1 => {
            parts.iter().any(|part| matches!(part, Part::Interpolation(inner) if inner.is(read)))
        }
        _ => false,
    };
    uses.find(|read| read.attribute.value.descendants().iter().any(|it| is_in(it, read.expr)))
        .map(|it| it.expr)
}

fn report_number(cx: &Reporter, number: &Expr, reason: String, fix: Option<Fix>) {
    let ExprKind::Number(Some(value)) = &number.kind else { return };
    if let Some(written) = cx.copy(number.span).filter(|written| loses_digits(written)) {
        cx.report(
            number.span,
            format!("`{written}` is a number, so it becomes the string \"{value}\""),
        )
        .label(number.span, reason)
        .help(format!("put it in quotes: `\"{written}\"`"))
        .fix(fix);
    }
}

fn check_written(cx: &Reporter, expr: &Expr, variable: &Decl, to: &Constraint) {
    let is_named_amount = |part: &Expr| {
        let mut items = expr.descendants().into_iter().filter_map(Expr::as_object).flatten();
        let key = items.find(|it| it.value.is(part)).and_then(|it| it.key.as_text());
        is_amount(key.unwrap_or(variable.name()))
    };
    for (part, to) in written_parts(expr, to) {
        let is_lossy = matches!((&part.kind, to), (ExprKind::Number(_), Constraint::String))
            && cx.copy(part.span).is_some_and(loses_digits);
        if is_lossy && !is_named_amount(part) {
            let fix = cx.wrap(part.span, "\"", "\"").map(|it| Fix::risky("put it in quotes", it));
            report_number(cx, part, format!("`{}` takes a string here", variable.address), fix);
        }
    }
}

fn check_module(cx: &Ctx) {
    conversions(cx).for_each(|(expr, variable, to)| check_written(cx, expr, variable, to));
    for decl in cx.module.all(DeclKind::Variable).filter(|it| {
        it.value("type").is_none_or(|ty| matches!(ty.as_name(), Some("number" | "any")))
    }) {
        let Some(default) = decl.value("default").filter(|it| {
            matches!(it.kind, ExprKind::Number(_)) && cx.copy(it.span).is_some_and(loses_digits)
        }) else {
            continue;
        };
        if interpolation(cx.module, decl).is_some() {
            report_number(
                cx,
                default,
                format!("`{}` is put into a string; it needs `type = string` too", decl.address),
                None,
            );
        }
    }
}

fn check_interpolation<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    if !scope
        .ancestors
        .last()
        .is_some_and(|it| matches!(&it.kind, ExprKind::Template(parts) if parts.len() > 1))
    {
        return;
    }
    let value = cx.value(expr);
    if let Some((number, origin)) =
        value.as_number().zip(value.origin().filter(|it| it.kind == OriginKind::Expression))
    {
        report_number(
            cx,
            &Expr { span: origin.span, kind: ExprKind::Number(Some(Box::new(number.clone()))) },
            format!("`{}` is put into a string", cx.code(expr)),
            None,
        );
    }
}

fn check_yaml<'a>(cx: &Ctx<'_, 'a>, sighting: &Sighting<'a>, values: &[Value]) {
    let Some(text) = values.first().filter(|text| !cx.is_secret(text)).and_then(Value::as_str)
    else {
        return;
    };
    if let Some((line, key)) = YamlSurprises::of(text).lost_digits.first() {
        cx.report(
            sighting.expr.span,
            format!("`{key}` in line {line} of this YAML is read as a number, so it loses zeros"),
        )
        .help("put its value in quotes");
    }
}

fn check_assignment<'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&Environment<'a>],
) {
    let Some((recipient, variable)) =
        holds_for(cx, assignment, environments, |it| cx.program.variable(it.site))
    else {
        return;
    };
    if assignment.loss.is_some() {
        return;
    }
    if let Some(expr) = assignment.as_expr() {
        check_written(cx, expr, recipient.decl, &variable.constraint);
    }
    let written = assignment.as_text().or_else(|| cx.copy(assignment.as_expr()?.span));
    let is_number = matches!(variable.constraint, Constraint::Number)
        || (matches!(variable.constraint, Constraint::Any) && !assignment.is_text());
    let module = cx.project.module(recipient.site.module);
    if is_number
        && written.is_some_and(loses_digits)
        && let Some(read) = interpolation(module, recipient.decl)
    {
        cx.report(
            recipient.decl.span,
            format!(
                "{} is read as a number, so it loses zeros before it is put into a string",
                assignment.noun()
            ),
        )
        .label(assignment.span, "this has zeros that a number does not keep")
        .label(read.span, "put into a string here")
        .help("declare `type = string`, and quote the value in variable files");
    }
}
