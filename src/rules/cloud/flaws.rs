//! Reports a flaw of a document where it is written.

use super::embedded::Embedded;
use crate::cloud::{Flaw, Step};
use crate::diag::Doubt;
use crate::diag::wording::abridge;
use crate::rules::Reporter;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::value::OriginKind;

const CULPRIT_WIDTH: usize = 70;
/// Less of a string than this is found in too many places.
const MIN_SOUGHT: usize = 8;

impl Embedded {
    /// `whole` is what to call the document.
    pub fn report(&self, cx: &Reporter, whole: &str, flaws: impl IntoIterator<Item = Flaw>) {
        let holds_secret = self.value.is_hidden() || cx.is_secret(&self.value);
        for Flaw { path, culprit, fault, help, doubt } in flaws {
            let around = self.surroundings(cx, &path);
            let found = around.zip(culprit.as_deref()).and_then(|(around, culprit)| {
                find(cx, after_key(cx, around, &path), culprit)
                    .or_else(|| find(cx, around, culprit))
            });
            let verbatim = found.and_then(|(span, is_verbatim)| is_verbatim.then_some(span));
            let is_secret = verbatim.map_or(holds_secret, |span| {
                cx.program.redactions.hide(span) || (holds_secret && !cx.is_configuration(span))
            });
            let subject = match (&culprit, &*path) {
                (Some(culprit), _) if culprit.is_empty() => "an empty string".to_owned(),
                (Some(culprit), _) if !is_secret => {
                    format!("`{}`", abridge(culprit, CULPRIT_WIDTH))
                }
                (None, []) => format!("this {whole}"),
                (None, [Step::Key(key), Step::Index(at)]) if key == "Statement" => {
                    format!("statement {} of this {whole}", at + 1)
                }
                _ => format!("a part of this {whole}"),
            };
            let start = |span| cx.written(span).lines().next().map(|line| line.trim_end().span());
            let place = found.map(|(span, _)| span).or_else(|| start(around?));
            let primary = place.filter(|place| cx.is_configuration(*place)).unwrap_or(self.name);
            let mut finding = cx.report(primary, format!("{subject} {fault}"));
            finding
                .about(&*fault)
                .label(place.filter(|place| *place != primary), "it is written here")
                .label(
                    Some(self.name)
                        .filter(|_| !self.source.contains(primary) && primary != self.name),
                    format!("the {whole} is used here"),
                )
                .maybe_help(help.filter(|_| !is_secret))
                .doubt(doubt)
                .doubt_if(verbatim.is_none() && cx.is_in_example(), Doubt::Illustration)
                .made_from(self.source);
            if verbatim == Some(primary) {
                finding.ignoring_callers().caused_by(primary);
            } else if found.is_none_or(|(span, _)| span != primary) && !is_secret {
                // Several may have no better place than this one.
                finding.about(subject);
            }
        }
    }

    /// The smallest piece of code that is known to give what `path` names.
    fn surroundings(&self, cx: &Reporter, path: &[Step]) -> Option<Span> {
        let origin = self.value.origin()?;
        if origin.kind == OriginKind::Document {
            let block = cx.block_at(origin.span)?;
            let nth = match path {
                [_, Step::Index(at), ..] if block.nested("dynamic").next().is_none() => {
                    block.nested("statement").nth(*at)
                }
                _ => None,
            };
            return Some(nth.unwrap_or(block).span);
        }
        let encoded = cx.expr_at(origin.span).and_then(|expr| expr.args_of("jsonencode")?.first());
        Some(encoded.map_or(origin.span, |expr| narrow(expr, expr.span, path)))
    }
}

/// `span` is that of `expr`, with its key if it has one.
fn narrow(expr: &Expr, span: Span, path: &[Step]) -> Span {
    let inner = match (&expr.kind, path.first()) {
        (ExprKind::Tuple(items), Some(Step::Index(at))) => {
            items.get(*at).map(|item| (item, item.span))
        }
        (ExprKind::Object(items), Some(Step::Key(key))) => {
            let item = items.iter().rfind(|item| item.key.as_keyword() == Some(key));
            item.map(|item| (&item.value, item.key.span.to(item.value.span)))
        }
        _ => None,
    };
    inner.map_or(span, |(inner, span)| narrow(inner, span, &path[1..]))
}

/// What follows the innermost key of `path` that is written in quotes.
fn after_key(cx: &Reporter, around: Span, path: &[Step]) -> Span {
    let written = |step: &Step| match step {
        Step::Key(key) => Some(cx.written(around).matches(&format!("\"{key}\"")).next()?.span()),
        Step::Index(_) => None,
    };
    path.iter().rev().find_map(written).map_or(around, |key| key.to(around))
}

/// Where `culprit` is written, and whether all of it is.
fn find(cx: &Reporter, around: Span, culprit: &str) -> Option<(Span, bool)> {
    let is_word = |it: char| it.is_alphanumeric() || "*:/-_".contains(it);
    let written = cx.written(around);
    let mut matches = written.matches(culprit).filter(|_| !culprit.is_empty());
    if let Some(found) =
        matches.find(|it| !it.before().last_is(is_word) && !it.after().first_is(is_word))
    {
        return Some((found.span(), true));
    }
    // What is interpolated is not written there, so the longest start of it has to do.
    let starts =
        culprit.char_indices().map(|(at, _)| &culprit[..at]).skip(MIN_SOUGHT).take(CULPRIT_WIDTH);
    let found = starts.map_while(|start| Some(written.matches(start).next()?.span())).last();
    found
        .or_else(|| {
            Some(
                written
                    .matches(culprit.split('…').next_back().filter(|it| it.len() > 2)?)
                    .next()?
                    .span(),
            )
        })
        .map(|span| (span, false))
}
