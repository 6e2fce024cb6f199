use std::sync::LazyLock;

use regex_lite::Regex;

use crate::diag::{Edit, Fix};
use crate::eval::{Fault, FaultKind};
use crate::rules::Reporter;
use crate::source::Span;
use crate::syntax::{Document, Problem, SyntaxError};
use crate::value::is_identifier;

rule!("syntax-error", Correctness, Error, [Document(check), Fault(ambiguous_key)]);

static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"for\s+([\w-]+)(?:\s*,\s*([\w-]+))?\s+in\s+([^:]+?)\s*:")
        .expect("the pattern is valid")
});

fn check(cx: &Reporter, document: &Document) {
    for error in document.errors.iter().filter(|error| error.is_mistake()) {
        cx.report(error.span, error.problem.to_string())
            .maybe_help(remedy(cx, error))
            .fix(fix(cx, error));
    }
}

fn fix(cx: &Reporter, error: &SyntaxError) -> Option<Fix> {
    let written = cx.copy(error.span)?;
    let (title, text) = match error.problem {
        Problem::Directive | Problem::Interpolation if written.starts_with(['$', '%']) => {
            return cx.escape(error.span);
        }
        Problem::Escape if written == "\\" => ("double the backslash", written.repeat(2)),
        Problem::Character('&' | '|') => ("double the operator", written.repeat(2)),
        Problem::Character(it) if it.is_whitespace() && it != '\r' => {
            return Some(cx.plain_blanks(error.span));
        }
        _ => return None,
    };
    Some(Fix::risky(title, [Edit::replace(error.span, text)]))
}

fn ambiguous_key(cx: &Reporter, fault: &Fault) {
    if matches!(fault.kind, FaultKind::AmbiguousKey) {
        let key = cx.code(fault.expr);
        cx.report(fault.expr.span, format!("the key `{key}` could be a name or a reference"))
            .help(format!("write `({key})` for its value, or `\"{key}\"` for the text"));
    }
}

fn remedy(cx: &Reporter, error: &SyntaxError) -> Option<String> {
    let written = cx.quote(error.span).to_string();
    Some(match &error.problem {
        Problem::BodyAfterArgument { name, value } if name == "for_each" => {
            dynamic_form(cx, error.span, written.get(value.clone())?.trim())
        }
        Problem::BodyAfterArgument { name, .. } => {
            format!("write `{name} = {{ ... }}` for an object, or `{name} {{ ... }}` for a block")
        }
        Problem::MissingArrow => keyed_form(&written),
        Problem::ArrowInList => {
            "use braces for a map, `{ for ... : key => value }`, or drop the key".to_owned()
        }
        Problem::UnclosedString => {
            "add the closing `\"`; for several lines use `\\n` or a `<<EOT` heredoc".to_owned()
        }
        Problem::UnclosedHeredoc { marker } => {
            format!("end it with `{marker}` alone on a line, followed by a line break")
        }
        Problem::Escape => "write `\\\\` for a backslash".to_owned(),
        Problem::Directive => "write `%%{` for the text `%{`".to_owned(),
        Problem::Interpolation => {
            "write `$${` to leave it to a shell or another template language".to_owned()
        }
        Problem::BareInterpolation => {
            "remove the `${` and its `}`, or put the whole in quotes".to_owned()
        }
        Problem::Character('\'' | '`' | '“' | '”' | '‘' | '’') => {
            "strings take straight double quotes".to_owned()
        }
        Problem::Character(operator @ ('&' | '|')) => format!("write `{operator}{operator}`"),
        Problem::Character('\r') => "save the file with LF or CRLF line endings".to_owned(),
        Problem::Character(';') | Problem::CommaInBody => {
            "remove it, and put each argument on a line of its own".to_owned()
        }
        Problem::Character(other) if other.is_whitespace() => {
            "replace it with an ordinary space".to_owned()
        }
        Problem::Encoding => "save the file as UTF-8".to_owned(),
        Problem::ByteOrderMark => "save the file as UTF-8 without one".to_owned(),
        Problem::DottedIndexes => format!("write `[{}]`", written.replace('.', "][")),
        Problem::LineBreak => {
            "put parentheses around an expression that spans several lines".to_owned()
        }
        Problem::KeyWithoutValue if written.ends_with('{') => format!(
            "an object holds no blocks: write `{} = {{`",
            written.trim_end_matches('{').trim()
        ),
        Problem::Assignment => {
            "compare with `==`; separate an object's items with commas or line breaks".to_owned()
        }
        _ => return None,
    })
}

/// For `for_each = collection { block { ... } }`.
fn dynamic_form(cx: &Reporter, attempt: Span, collection: &str) -> String {
    let after = cx.quote(attempt.with_range(attempt.end()..attempt.end() + 400)).to_string();
    let inner = after.split_once('{').filter(|(kind, _)| is_identifier(kind.trim()));
    let kind = inner.map_or("BLOCK", |(kind, _)| kind.trim());
    let body = inner.and_then(|(_, rest)| rest.split('}').next());
    let arguments = body.filter(|body| body.contains("each.") && !body.contains('{'));
    let lines =
        arguments.unwrap_or("... = each.value").lines().map(str::trim).filter(|it| !it.is_empty());
    let content = lines
        .map(|line| line.replace("each.", &format!("{kind}.")))
        .collect::<Vec<_>>()
        .join("\n    ");
    format!(
        "repeat a nested block with `dynamic`, which calls each element by the block's name:\ndynamic \"{kind}\" {{\n  for_each = {collection}\n  content {{\n    {content}\n  }}\n}}"
    )
}

/// For `{ for k, v in m : ... }` without a key.
fn keyed_form(written: &str) -> String {
    let loops: Vec<_> = LOOP.captures_iter(written).take(2).collect();
    let [outer, inner] = &*loops else {
        return "add a key, `{ for ... : key => value }`, or use brackets for a list".to_owned();
    };
    let value = inner.get(2).map_or(&inner[1], |it| it.as_str());
    format!(
        "for one entry per outer element, add `{a} =>` before the inner expression; for one per inner element, flatten the two levels first:\n\
         {{\n  for item in flatten([\n    {} [\n      {} {{ key = \"${{{a}}}.${{{b}}}\", value = {value} }}\n    ]\n  ]) : item.key => item.value\n}}",
        &outer[0],
        &inner[0],
        a = &outer[1],
        b = &inner[1],
    )
}
