use crate::diag::Severity;
use crate::eval::{Fault, FaultKind, Sighting, SightingKind};
use crate::model::Scope;
use crate::rules::Ctx;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part};
use crate::value::Value;

rule!(
    "invalid-json-string",
    Suspicious,
    Warning,
    [Expr(check_string), Fault(check_fault), Sighting(check_rendered)]
);

const HELP: &str = "build the value in Terraform and write `jsonencode({ ... })`, which quotes and separates everything";

/// Whether text starts as only JSON does: with a quoted key and a colon.
fn is_clearly_json(text: &str) -> bool {
    let inside = text
        .trim_start()
        .trim_start_matches(|it: char| it == '[' || it.is_whitespace())
        .strip_prefix('{');
    let key =
        inside.and_then(|it| it.trim_start().strip_prefix('"')).and_then(|it| it.split_once('"'));
    // Other template languages, and JSON with placeholders as for an input transformer.
    key.is_some_and(|it| it.1.trim_start().starts_with(':'))
        && text.trim_end().ends_with(['}', ']'])
        && !["{{", "{%", "${", "#set", "#if", "#foreach"].iter().any(|it| text.contains(it))
}

/// What is wrong with `text`, unless it is JSON or holds a placeholder for some service to fill.
fn mistake(text: &str) -> Option<String> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let is_placeholder = line
        .as_bytes()
        .get(error.column().saturating_sub(1))
        .is_some_and(|it| b"<$%@/#._".contains(it));
    let is_stream = error.to_string().starts_with("trailing characters")
        && serde_json::Deserializer::from_str(text)
            .into_iter::<serde::de::IgnoredAny>()
            .all(|it| it.is_ok());
    (!is_placeholder && !is_stream && is_clearly_json(text)).then(|| error.to_string())
}

fn check_string<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    // A format, a replacement or a piece of a longer text is not yet the whole.
    let is_piece = scope.ancestors.iter().any(|it| {
        it.as_call().is_some_and(|it| {
            matches!(it.name(), "format" | "formatlist" | "replace" | "join" | "yamldecode")
        })
    });
    let (text, lines) = match &expr.kind {
        _ if is_piece => return,
        ExprKind::String(text) => (text.to_string(), cx.text(expr.span).starts_with("<<")),
        ExprKind::Template(parts) if matches!(parts.first(), Some(Part::Text(text, _)) if text.trim_start().starts_with(['{', '['])) =>
        {
            check_collections(cx, parts);
            let Some(text) = with_stand_ins(cx, parts) else { return };
            (text, cx.text(expr.span).starts_with("<<"))
        }
        _ => return,
    };
    if let Some(mistake) = is_clearly_json(&text).then(|| mistake(&text)).flatten() {
        let (reason, place) = mistake.split_once(" at line ").unwrap_or((&mistake, ""));
        let line = place.split(' ').next().and_then(|it| it.parse().ok()).filter(|_| lines);
        cx.report(
            line.and_then(|it| heredoc_line(cx, expr.span, it)).unwrap_or(expr.span),
            format!("this looks like JSON, but is not valid: {reason}"),
        )
        .help(HELP);
    }
}

/// A list or map where JSON has a value. Terraform does not encode it, but fails.
fn check_collections<'a>(cx: &Ctx<'_, 'a>, parts: &'a [Part]) {
    for pair in parts.windows(2) {
        let [Part::Text(before, _), Part::Interpolation(inner)] = pair else { continue };
        if before.trim_end().ends_with("\":") && cx.value(inner).ty().is_collection() {
            cx.report(
                inner.span,
                format!("{} cannot be put into JSON text as it is", cx.value(inner).noun()),
            )
            .explains(inner.span)
            .help(format!(
                "write `jsonencode({})`, or build the whole value with `jsonencode`",
                cx.snippet(inner)
            ));
        }
    }
}

/// The text with `0` for each unknown, or `None` if an unknown could be more than one JSON value.
fn with_stand_ins<'a>(cx: &Ctx<'_, 'a>, parts: &'a [Part]) -> Option<String> {
    parts.iter().enumerate().try_fold(String::new(), |text, (at, part)| {
        let piece = match part {
            Part::Text(piece, _) => piece.to_string(),
            Part::Interpolation(inner) => {
                let is_quoted = text.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
                let ends_value = matches!(parts.get(at + 1), Some(Part::Text(next, _)) if next.trim_start().starts_with([',', '}', ']']));
                let known = cx.value(inner).as_str().filter(|it| !it.contains('\n') && !is_quoted).map(str::to_owned);
                known.or_else(|| (is_quoted || (text.trim_end().ends_with([':', '[']) && ends_value)).then(|| "0".to_owned()))?
            }
            Part::If { .. } | Part::For { .. } => return None,
        };
        Some(text + &piece)
    })
}

fn heredoc_line(cx: &Ctx, heredoc: Span, line: usize) -> Option<Span> {
    let file = cx.project.sources().file(heredoc.file);
    let range = file.line_range(file.line_of(heredoc.start()) + line)?;
    let indent = file.text[range.clone()].len() - file.text[range.clone()].trim_start().len();
    Some(file.span(range.start + indent..range.end))
        .filter(|it| heredoc.contains(*it) && it.end() > it.start())
}

/// `jsondecode` of text that was put together in the configuration.
fn check_fault(cx: &Ctx, fault: &Fault) {
    let (FaultKind::Call { reason, .. }, [text], Some(_)) =
        (&fault.kind, &*fault.operands, fault.expr.args_of("jsondecode"))
    else {
        return;
    };
    if let Some(origin) =
        text.value.origin().filter(|_| text.value.as_str().is_some_and(is_clearly_json))
    {
        cx.report(fault.expr.span, format!("`jsondecode` fails: {reason}"))
            .explains(fault.expr.span)
            .severity(Severity::Error)
            .label(origin.span, "the text comes from here")
            .help(HELP);
    }
}

/// A known text that a template file gives.
fn check_rendered(cx: &Ctx, sighting: &Sighting) {
    let SightingKind::Rendered(text) = &sighting.kind else { return };
    // A file may hold the elements of an array whose brackets are added later.
    let in_whole = |text| mistake(text).filter(|_| mistake(&format!("[{text}]")).is_some());
    if let Some(mistake) = Value::as_str(text).and_then(in_whole) {
        cx.report(
            sighting.expr.span,
            format!("the rendered text looks like JSON, but is not valid: {mistake}"),
        )
        .help(HELP);
    }
}
