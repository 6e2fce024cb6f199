//! Carrying on after a syntax error, by the look of lines.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::error::Failure;
use super::{Block, Body, Document, Ident, Problem, Text};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A line that starts one of Terraform's top-level blocks.
static TOP_LEVEL: LazyLock<Regex> = LazyLock::new(|| {
    let labelled = "resource|data|ephemeral|action|variable|output|module|provider|check";
    let plain = "locals?|terraform|moved|import|removed";
    pattern(&format!(r#"(?m)^([ \t]*)(?:(?:{labelled})[ \t]+["a-zA-Z_]|(?:{plain})[ \t]*\{{)"#))
});
static HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\A[^ \t\n"{=]+(?:[ \t]+"?[^ \t\n"{=]+"?)*[ \t]*\{"#));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[^ \t"{]+"#));
static ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(?:^|[{,])[ \t]*([^ \t\n={,]+)[ \t]*[=:]"));

fn indentation(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset].iter().rev().take_while(|it| matches!(it, b' ' | b'\t')).count()
}

/// Where the next top-level block seems to start, after an error in the item at `start`.
pub(super) fn next_block(text: &str, start: usize, error: usize) -> usize {
    let indent = indentation(text, start);
    let from = text.as_bytes()[error.max(start)..].iter().position(|it| *it == b'\n');
    let Some(from) = from.map(|length| error.max(start) + length + 1) else { return text.len() };
    let mut headers = TOP_LEVEL.captures_iter(&text[from..]).filter_map(|it| it.get(1));
    headers.find(|it| it.len() <= indent).map_or(text.len(), |it| from + it.start())
}

/// A `}` too many ends a block early, and what follows seems to stand at the top level.
/// Takes those items back, and returns where the block that they belong to starts.
pub(super) fn retract(text: Text, start: usize, failure: &Failure, body: &mut Body) -> usize {
    let origin = text.span(0..0).start();
    let is_outermost = |block: &&Block| {
        let offset = block.span.start() - origin;
        offset < start && indentation(text.content, offset) == 0
    };
    let is_displaced = failure.1 == Problem::Unopened("}") || indentation(text.content, start) > 0;
    let Some(first) = body.blocks.iter().rfind(is_outermost).filter(|_| is_displaced) else {
        return start;
    };
    let first = first.span.start();
    body.blocks.retain(|block| block.span.start() < first);
    body.attributes.retain(|attribute| attribute.key.span.start() < first);
    first - origin
}

/// The blocks in text that is no file of its own, if it is valid.
pub fn parse_blocks(text: Text) -> Option<Vec<Block>> {
    let document = super::parse::parse_body(text);
    document.errors.is_empty().then_some(document.body.blocks)
}

/// The names of the blocks in text that may not be valid as it stands.
pub fn sketch(text: Text) -> Vec<Block> {
    let mut document = Document {
        file: text.span(0..0).file,
        body: Body::default(),
        errors: Vec::new(),
        lost_blocks: false,
    };
    salvage(text, 0..text.content.len(), &mut document);
    document.body.blocks
}

/// Keeps the names of the blocks in a stretch that did not parse.
pub(super) fn salvage(text: Text, stretch: Range<usize>, document: &mut Document) {
    let content = &text.content[stretch.clone()];
    let ident = |found: regex_lite::Match, base: usize| Ident {
        name: found.as_str().into(),
        span: text.span(stretch.start + base + found.start()..stretch.start + base + found.end()),
    };
    let later = TOP_LEVEL.captures_iter(content).filter_map(|it| it.get(1)).map(|it| it.end());
    let starts: Vec<_> = std::iter::once(0).chain(later.filter(|&start| start > 0)).collect();
    for (index, &start) in starts.iter().enumerate() {
        let block = &content[start..starts.get(index + 1).copied().unwrap_or(content.len())];
        let header = HEADER.find(block).map_or("", |it| it.as_str());
        let mut words = WORD.find_iter(header).map(|word| ident(word, start));
        let Some(kind) = words.next() else {
            document.lost_blocks = true;
            continue;
        };
        let names = ARGUMENT.captures_iter(block).filter_map(|it| it.get(1));
        document.body.blocks.push(Block {
            span: kind.span,
            kind,
            labels: words.collect(),
            body: Body::default(),
            broken: Some(names.map(|name| ident(name, start)).collect()),
        });
    }
}
