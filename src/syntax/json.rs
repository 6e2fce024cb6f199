//! Terraform's JSON syntax, in which only the names tell blocks from attributes.
//!
//! The language's table settles its own blocks. What only a provider's schema could settle is kept
//! as an attribute, unless it holds a `dynamic` block.

use jsonc_parser::ast::{Object, ObjectProp, StringLit, Value as Json};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::{
    Attribute, Block, Body, Document, Expr, ExprKind, Ident, Item, Problem, SyntaxError, Text,
    lower, parse_expression, parse_template,
};
use crate::language::{BlockType, Others, Strings};
use crate::limits::Limit;
use crate::source::{SourceFile, Span};

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
const COMMENT_KEY: &str = "//";

struct Reader<'f> {
    file: &'f SourceFile,
    errors: Vec<SyntaxError>,
}

/// Without a type, the file holds only literal values.
pub(super) fn parse(file: &SourceFile, kind: Option<&BlockType>) -> Document {
    let mut reader = Reader { file, errors: Vec::new() };
    let mut body = Body::default();
    let text = &file.text[file.content_start()..];
    let failure = match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &STRICT)
        .map(|it| it.value)
    {
        Ok(Some(root @ (Json::Object(_) | Json::Array(_)))) => {
            objects(&root).for_each(|object| reader.fill(&mut body, kind, object));
            let start = file.content_start();
            reader.errors.extend((start > 0).then(|| SyntaxError {
                span: file.span(start..start),
                problem: Problem::ByteOrderMark,
            }));
            None
        }
        Ok(_) => Some((file.span(0..1), Problem::Expected("a JSON object"))),
        Err(error) => {
            let problem = match error.kind() {
                ParseErrorKind::NestingDepthExceeded => Problem::Limit(Limit::Nesting),
                kind => Problem::Json(kind.to_string().to_lowercase()),
            };
            let is_open = matches!(
                error.kind(),
                ParseErrorKind::UnterminatedObject | ParseErrorKind::UnterminatedArray
            );
            let opener =
                is_open.then(|| unclosed(text)).flatten().map(|at| file.content_start() + at);
            Some((
                opener.map_or_else(|| reader.span(&error.range()), |at| file.span(at..at + 1)),
                problem,
            ))
        }
    };
    let lost_blocks = failure.is_some();
    reader.errors.extend(failure.map(|(span, problem)| SyntaxError { span, problem }));
    Document { file: file.id, body, errors: reader.errors, lost_blocks }
}

/// The first bracket that ends a line, and that by the indentation nothing closes.
fn unclosed(text: &str) -> Option<usize> {
    let (mut open, mut start) = (Vec::<(usize, usize)>::new(), 0);
    for line in text.split_inclusive('\n') {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        if let Some((depth, at)) = open.pop_if(|(depth, _)| !content.is_empty() && indent <= *depth)
            && (indent < depth || !content.starts_with(['}', ']']))
        {
            return Some(at);
        }
        open.extend(
            content.ends_with(['{', '[']).then(|| (indent, start + indent + content.len() - 1)),
        );
        start += line.len();
    }
    open.pop().map(|(_, at)| at)
}

/// An array of objects may stand wherever one object may.
fn objects<'j, 't>(value: &'j Json<'t>) -> impl Iterator<Item = &'j Object<'t>> {
    let all = value.as_array().map_or(std::slice::from_ref(value), |array| &array.elements);
    all.iter().filter_map(Json::as_object)
}

/// Data may have a key called `dynamic` too, so the whole shape must be there.
fn is_dynamic(property: &ObjectProp) -> bool {
    let mut bodies =
        objects(&property.value).flat_map(|it| &it.properties).flat_map(|it| objects(&it.value));
    property.name.as_str() == "dynamic"
        && bodies.any(|it| it.get("for_each").is_some() && it.get("content").is_some())
}

fn holds_dynamic(value: &Json) -> bool {
    objects(value)
        .flat_map(|it| &it.properties)
        .any(|it| is_dynamic(it) || holds_dynamic(&it.value))
}

/// The type of `property` as a block inside `parent`, or `None` for an attribute.
fn block_type(parent: &BlockType, property: &ObjectProp) -> Option<&'static BlockType> {
    let name = property.name.as_str();
    let is_block = parent.block(name).is_some()
        || parent.others == Others::Blocks
        || (parent.others == Others::Provided
            && (is_dynamic(property) || holds_dynamic(&property.value)));
    is_block.then(|| parent.inner(name))
}

impl Reader<'_> {
    fn span(&self, node: &impl Ranged) -> Span {
        let offset = self.file.content_start();
        self.file.span(offset + node.start()..offset + node.end())
    }

    fn key(&self, property: &ObjectProp) -> Ident {
        Ident { name: property.name.as_str().into(), span: self.span(&property.name) }
    }

    fn fill(&mut self, body: &mut Body, parent: Option<&BlockType>, object: &Object) {
        for property in object.properties.iter().filter(|it| it.name.as_str() != COMMENT_KEY) {
            let key = self.key(property);
            if let Some(block_type) = parent.and_then(|parent| block_type(parent, property)) {
                self.add_blocks(body, &key, &mut Vec::new(), block_type, &property.value);
            } else {
                let strings =
                    parent.map_or(Strings::Literal, |parent| parent.strings_of(&key.name));
                let value = self.expression(&property.value, strings);
                body.attributes.push(Attribute { key, value });
            }
        }
    }

    fn add_blocks(
        &mut self,
        body: &mut Body,
        kind: &Ident,
        labels: &mut Vec<Ident>,
        block_type: &BlockType,
        value: &Json,
    ) {
        if !matches!(value, Json::Object(_) | Json::Array(_) | Json::NullKeyword(_)) {
            self.errors.push(SyntaxError {
                span: self.span(value),
                problem: Problem::Expected("a JSON object"),
            });
        }
        for object in objects(value) {
            if labels.len() < block_type.labels.len() {
                for property in &object.properties {
                    labels.push(self.key(property));
                    self.add_blocks(body, kind, labels, block_type, &property.value);
                    labels.pop();
                }
                continue;
            }
            // Many blocks share one property for their type, so each is placed at its last label.
            let header = labels.last().unwrap_or(kind).span;
            let mut block = Block {
                kind: Ident { name: kind.name.clone(), span: header },
                labels: labels.clone(),
                body: Body::default(),
                span: header.to(self.span(object)),
                broken: None,
            };
            self.fill(&mut block.body, Some(block_type), object);
            body.blocks.push(block);
        }
    }

    fn expression(&mut self, value: &Json, strings: Strings) -> Expr {
        let kind = match value {
            Json::StringLit(string) => return self.string(string, strings),
            Json::NullKeyword(_) => ExprKind::Null,
            Json::BooleanLit(flag) => ExprKind::Bool(flag.value),
            Json::NumberLit(number) => lower::number(number.value),
            Json::Array(array) => ExprKind::Tuple(
                array.elements.iter().map(|it| self.expression(it, strings)).collect(),
            ),
            Json::Object(object) => {
                let item = |property: &ObjectProp| {
                    let name = StringLit {
                        range: property.name.range(),
                        value: property.name.as_str().into(),
                    };
                    // It cannot be told from a nested block's comment, which may hold anything.
                    let strings =
                        if name.value == COMMENT_KEY { Strings::Literal } else { strings };
                    Item {
                        key: self.string(&name, strings),
                        is_ambiguous: false,
                        value: self.expression(&property.value, strings),
                    }
                };
                ExprKind::Object(object.properties.iter().map(item).collect())
            }
        };
        Expr { span: self.span(value), kind }
    }

    fn string(&mut self, string: &StringLit, strings: Strings) -> Expr {
        let span = self.span(string);
        let inside = self.file.span(span.start() + 1..span.end().saturating_sub(1));
        let text = if inside.range().len() == string.value.len() {
            Text::verbatim(&string.value, inside)
        } else {
            Text::derived(&string.value, span)
        };
        let parsed = match strings {
            Strings::Expressions => parse_expression(text).or_else(|_| parse_template(text)),
            Strings::Templates if string.value.contains('{') => {
                parse_template(text).map(|expr| Expr { span, ..expr })
            }
            _ => Ok(Expr { span, kind: ExprKind::String(string.value.as_ref().into()) }),
        };
        parsed.unwrap_or_else(|error| {
            self.errors.push(error);
            // An empty template stands for a value that is not known.
            Expr { span, kind: ExprKind::Template(Box::default()) }
        })
    }
}
