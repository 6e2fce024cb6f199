use serde::de::IgnoredAny;

use crate::diag::Doubt;
use crate::eval::{Fault, FaultKind, Sighting, SightingKind};
use crate::model::Scope;
use crate::rules::{Ctx, Reporter};
use crate::source::Span;
use crate::syntax::{Call, Expr, ExprKind, Part};

rule!(
    "invalid-json-string",
    Suspicious,
    Error,
    [Expr(check_string), Cause(check_decoded), Sighting(check_rendered)]
);

const HELP: &str = "build the value in Terraform and write `jsonencode({ ... })`, \
    which quotes and separates everything";

/// Functions for which a text is a format, a replacement or a piece, and not yet the whole.
const TAKE_PIECES: [&str; 5] = ["format", "formatlist", "replace", "join", "yamldecode"];

/// Whether text starts as only JSON does: with a quoted key and a colon.
fn is_clearly_json(text: &str) -> bool {
    let inside =
        text.trim_start_matches(|next: char| next == '[' || next.is_whitespace()).strip_prefix('{');
    let key = inside.and_then(|inside| inside.trim_start().strip_prefix('"')?.split_once('"'));
    let other_languages = ["{{", "{%", "${", "#set", "#if", "#foreach"];
    key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
        && text.trim_end().ends_with(['}', ']'])
        && !other_languages.iter().any(|opener| text.contains(opener))
}

/// What is wrong with `text`, unless it is a run of JSON values or holds a placeholder for some
/// service to fill.
fn mistake(text: &str) -> Option<serde_json::Error> {
    if !is_clearly_json(text) {
        return None;
    }
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let culprit = line.as_bytes().get(error.column().saturating_sub(1));
    let is_placeholder = culprit.is_some_and(|byte| b"<$%@/#._".contains(byte));
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    (!is_placeholder && values.any(|value| value.is_err())).then_some(error)
}

fn check_string<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let opens_json = |part: &Part| matches!(part, Part::Text(text, _) if text.trim_start().starts_with(['{', '[']));
    let mut functions = scope.ancestors.iter().filter_map(|outer| outer.as_call().map(Call::name));
    let error = match &expr.kind {
        _ if functions.any(|name| TAKE_PIECES.contains(&name)) => None,
        ExprKind::String(text) => mistake(text),
        ExprKind::Template(parts) if parts.first().is_some_and(opens_json) => {
            check_collections(cx, parts);
            with_stand_ins(cx, parts).and_then(|text| mistake(&text))
        }
        _ => None,
    };
    if let Some(error) = error {
        // The position is one in the value, which stand-ins and escapes set apart from the file.
        let reason = error
            .to_string()
            .replace(&format!(" at line {} column {}", error.line(), error.column()), "");
        let place = heredoc_line(cx, expr.span, error.line()).unwrap_or(expr.span);
        cx.report(place, format!("this looks like JSON, but is not valid: {reason}"))
            .doubt([Doubt::Accepted])
            .help(HELP);
    }
}

/// A list or map where JSON has a value. Terraform does not encode it, but fails.
fn check_collections<'a>(cx: &Ctx<'_, 'a>, parts: &'a [Part]) {
    for pair in parts.windows(2) {
        let [Part::Text(before, _), Part::Interpolation(inner)] = pair else { continue };
        if before.trim_end().ends_with("\":") && cx.value(inner).ty().is_collection() {
            let code = cx.snippet(inner);
            cx.report(
                inner.span,
                format!("{} cannot be put into JSON text as it is", cx.value(inner).noun()),
            )
            .explains(inner.span)
            .doubt([Doubt::BehindCondition])
            .help(format!(
                "write `jsonencode({code})`, or build the whole value with `jsonencode`"
            ));
        }
    }
}

/// The text with `0` for each unknown, or `None` if an unknown could be more than one JSON value.
fn with_stand_ins<'a>(cx: &Ctx<'_, 'a>, parts: &'a [Part]) -> Option<String> {
    let ends_value = |part: &Part| matches!(part, Part::Text(text, _) if text.trim_start().starts_with([',', '}', ']']));
    let mut text = String::new();
    for (at, part) in parts.iter().enumerate() {
        let inner = match part {
            Part::Text(piece, _) => {
                text += piece;
                continue;
            }
            Part::Interpolation(inner) => cx.value(inner),
            Part::If { .. } | Part::For { .. } => return None,
        };
        let is_quoted = text.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
        let is_one_value =
            text.trim_end().ends_with([':', '[']) && parts.get(at + 1).is_some_and(ends_value);
        text += match inner.as_str() {
            Some(known) if !is_quoted && !known.contains('\n') => known,
            _ if is_quoted || is_one_value => "0",
            _ => return None,
        };
    }
    Some(text)
}

fn heredoc_line(cx: &Ctx, string: Span, line: usize) -> Option<Span> {
    let heredoc = cx.written(string).strip_prefix("<<")?;
    Some(heredoc.lines().nth(line).filter(|line| !line.is_blank())?.trim_start().span())
}

/// `jsondecode` of text that was put together in the configuration.
fn check_decoded(cx: &Reporter, fault: &Fault) {
    if let (FaultKind::Call { reason, .. }, [text], None) =
        (&fault.kind, &*fault.operands, fault.caught_by)
        && fault.expr.args_of("jsondecode").is_some()
        && text.value.as_str().is_some_and(is_clearly_json)
        && let Some(origin) = text.value.origin()
    {
        cx.report(fault.expr.span, format!("`jsondecode` fails: {reason}"))
            .explains(fault.expr.span)
            .label(origin.span, "the text comes from here")
            .help(HELP);
    }
}

/// A known text that a template file gives.
fn check_rendered(cx: &Ctx, sighting: &Sighting) {
    // A file may hold the elements of an array whose brackets are added later.
    if let SightingKind::Rendered(rendered) = &sighting.kind
        && let Some(text) = rendered.as_str()
        && let Some(error) = mistake(text)
        && mistake(&format!("[{text}]")).is_some()
    {
        cx.report(
            sighting.expr.span,
            format!("the rendered text looks like JSON, but is not valid: {error}"),
        )
        .doubt([Doubt::Accepted])
        .help(HELP);
    }
}
