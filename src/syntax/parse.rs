//! Drives the pre-pass, hcl-edit and lowering.

use std::ops::Range;

use hcl_edit::parser;
use rustc_hash::FxHashSet;

use super::error::Failure;
use super::lower::Lowering;
use super::prepass::Prepass;
use super::{Body, Document, Expr, Problem, SyntaxError, recovery};
use crate::limits::Limit;
use crate::source::{SourceFile, Span};

/// Text to parse, and where in a file it stands.
#[derive(Clone, Copy)]
pub struct Text<'t> {
    pub(super) content: &'t str,
    is_utf8: bool,
    place: Span,
    /// Whether the file holds the text byte for byte, so that its parts have their own places.
    is_verbatim: bool,
}

impl<'t> Text<'t> {
    pub fn file(file: &'t SourceFile) -> Self {
        let range = file.content_start()..file.text.len();
        let content = &file.text[range.clone()];
        Self { content, is_utf8: file.is_utf8, place: file.span(range), is_verbatim: true }
    }

    /// Text that was computed or decoded from what stands at `place`.
    pub fn derived(content: &'t str, place: Span) -> Self {
        Self { content, is_utf8: true, place, is_verbatim: false }
    }

    pub(super) fn verbatim(content: &'t str, place: Span) -> Self {
        Self { is_verbatim: true, ..Self::derived(content, place) }
    }

    pub(super) fn span(&self, range: Range<usize>) -> Span {
        if !self.is_verbatim {
            return self.place;
        }
        let start = self.place.start();
        Span::new(self.place.file, start + range.start..start + range.end)
    }

    fn error(&self, (range, problem): Failure) -> SyntaxError {
        SyntaxError { span: self.span(range), problem }
    }
}

/// Parses each top-level block or attribute on its own, so that an error costs only that one.
pub fn parse_body(text: Text) -> Document {
    let mut document = Document {
        file: text.place.file,
        body: Body::default(),
        errors: Vec::new(),
        lost_blocks: false,
    };
    let mut prepass = Prepass::new(text.content, text.is_utf8);
    let mut at = 0;
    while document.errors.len() < Limit::SyntaxErrors.value() {
        let (start, failure, end) = match prepass.item(at) {
            Ok(None) => {
                reject_repeated_attributes(&mut document);
                return document;
            }
            Ok(Some(item)) => {
                at = item.end;
                let lowered =
                    run_parser(&mut prepass, item.clone(), parser::parse_body).and_then(|body| {
                        Lowering::new(text, item.start).top_level(&body, &mut document.body)
                    });
                match lowered {
                    Ok(()) => continue,
                    Err(failure) => (item.start, failure, item.end),
                }
            }
            Err((start, failure)) => {
                let start = recovery::retract(text, start, &failure, &mut document.body);
                let end = recovery::next_block(text.content, start, failure.0.start);
                (start, failure, end)
            }
        };
        recovery::salvage(text, start..end, &mut document);
        document.errors.push(text.error(failure));
        at = end;
    }
    document.lost_blocks = true;
    document
}

pub fn parse_expression(text: Text) -> Result<Expr, SyntaxError> {
    let mut prepass = Prepass::new(text.content, text.is_utf8);
    let mut parse = || {
        prepass.expression()?;
        let rewritten = prepass.rewritten(0..text.content.len());
        let range = rewritten.len() - rewritten.trim_start().len()..rewritten.trim_end().len();
        if range.is_empty() {
            return Err((0..0, Problem::Expected("an expression")));
        }
        let expr = run_parser(&mut prepass, range.clone(), parser::parse_expr)?;
        Lowering::new(text, range.start).expression(&expr)
    };
    parse().map_err(|failure| text.error(failure))
}

pub fn parse_template(text: Text) -> Result<Expr, SyntaxError> {
    let mut prepass = Prepass::new(text.content, text.is_utf8);
    let mut parse = || {
        prepass.template()?;
        let template = run_parser(&mut prepass, 0..text.content.len(), parser::parse_template)?;
        Lowering::new(text, 0).template_file(&template)
    };
    parse().map_err(|failure| text.error(failure))
}

fn run_parser<T>(
    prepass: &mut Prepass,
    range: Range<usize>,
    parse: fn(&str) -> Result<T, parser::Error>,
) -> Result<T, Failure> {
    let suspicion = match prepass.take_suspicion() {
        Some(limit @ (_, Problem::Limit(_))) => return Err(limit),
        other => other,
    };
    let rewritten = prepass.rewritten(range.clone());
    parse(rewritten).map_err(|error| {
        let offset = error.location().offset().min(rewritten.trim_end().len().saturating_sub(1));
        let word =
            rewritten[offset..].bytes().take_while(|it| it.is_ascii_alphanumeric() || *it == b'_');
        let at = range.start + offset..range.start + offset + word.count().max(1);
        // hcl-edit's messages describe the rewritten text, so they serve only as a hint.
        let says = |words: &str| error.message().contains(words);
        if says("nesting depth") {
            (at, Problem::Limit(Limit::Nesting))
        } else if says("chained binary operators") {
            (at, Problem::Limit(Limit::Operators))
        } else if says("redefined") {
            (at, Problem::RepeatedArgument)
        } else {
            suspicion.unwrap_or((at, Problem::Expected(expectation(error.message()))))
        }
    })
}

fn expectation(message: &str) -> &'static str {
    [
        ("invalid expression", "an expression"),
        ("traversal operator", "an attribute name after the dot"),
        ("expected `in`", "`in`"),
        ("expected `:`", "`:`"),
        ("expected `=>`", "`=>`"),
        ("expected identifier", "a name"),
        ("block body", "one argument or block on each line"),
    ]
    .into_iter()
    .find(|(words, _)| message.contains(words))
    .map_or("the end of the expression", |(_, expected)| expected)
}

fn reject_repeated_attributes(document: &mut Document) {
    let mut seen = FxHashSet::default();
    for attribute in &document.body.attributes {
        if !seen.insert(attribute.name()) {
            document
                .errors
                .push(SyntaxError { span: attribute.key.span, problem: Problem::RepeatedArgument });
        }
    }
}
