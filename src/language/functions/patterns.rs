//! Regular expressions. `regex-lite` shares the ASCII classes and the match order of Go's.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::signature::Param::{Any, List, Str};
use super::{Args, Folded, Function, Rejection};
use crate::limits::Limit;
use crate::value::{Facts, Type, Value};

const MAX_CACHED: usize = 512;

pub const FUNCTIONS: &[Function] = &[
    Function::infer("regex", &[Str, Str], Any, regex),
    Function::infer("regexall", &[Str, Str], List, regexall),
    Function::fold("replace", &[Str, Str, Str], Str, replace),
];

fn compile(pattern: &str, at: usize, text: Option<&str>) -> Folded<Rc<Regex>> {
    thread_local! {
        static CACHE: RefCell<FxHashMap<String, Rc<Regex>>> = RefCell::default();
    }
    let text = text.unwrap_or_default();
    // Syntax that the two dialects read differently, and case folding beyond ASCII.
    let differs = [r"\<", r"\>", r"\u", r"\U", r"\Q", "(?x", r"\b{", r"\s"]
        .iter()
        .any(|it| pattern.contains(it) && (*it != r"\s" || text.contains('\u{b}')))
        || (pattern.contains("(?i") && !(pattern.is_ascii() && text.is_ascii()));
    if let Some(reason) = refused_by_go(pattern) {
        return Err(Rejection::value(at, format!("it is no valid pattern: {reason}")));
    }
    if differs {
        return Err(Rejection::Unmodelled);
    }
    Limit::SearchSteps.admit(pattern.len().saturating_mul(text.len()))?;
    CACHE.with_borrow_mut(|cache| {
        if let Some(compiled) = cache.get(pattern) {
            return Ok(compiled.clone());
        }
        let compiled = regex_lite::RegexBuilder::new(pattern).size_limit(1 << 18).build();
        let compiled = Rc::new(compiled.map_err(|error| explain(pattern, &error.to_string(), at))?);
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(pattern.to_owned(), compiled.clone());
        Ok(compiled)
    })
}

/// Why Go refuses a pattern that `regex-lite` may take.
fn refused_by_go(pattern: &str) -> Option<&'static str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let plain = r"\\Q.*|\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:[a-z^]+:\]|\\.|[^\]\\])*\]|\(\?";
        Regex::new(&format!(
            r"(?s){plain}|(?:[*+?]|\{{([1-9]\d*|0)(?:,([1-9]\d*|0)?)?\}})\??([*+])?"
        ))
        .expect("the pattern is valid")
    });
    if !["{", r"\Z", "++", "*+", "?+", "**", "+*"].iter().any(|sign| pattern.contains(sign)) {
        return None;
    }
    TOKEN.captures_iter(pattern).find_map(|token| {
        let is_too_many = |group| {
            token
                .get(group)
                .is_some_and(|count| count.as_str().parse().map_or(true, |count: u32| count > 1000))
        };
        match &token[0] {
            r"\Z" => Some(r"the end of the text is `\z`, not `\Z`"),
            _ if is_too_many(1) || is_too_many(2) => Some("a repeat count must not be above 1000"),
            _ => token.get(3).map(|_| "a repetition cannot be repeated"),
        }
    })
}

/// A pattern is called invalid only for a mistake that is one in Go too.
fn explain(pattern: &str, error: &str, at: usize) -> Rejection {
    let reason = [
        ("look-around", "look-ahead and look-behind are not supported"),
        ("backreference", "back-references are not supported"),
        ("found open group without closing", "a `(` is never closed"),
        ("found closing ')' without matching", "a `)` closes nothing"),
        ("character class has no closing bracket", "a `[` is never closed"),
        ("uncounted repetition operator must be applied", "`*`, `+` or `?` repeats nothing"),
        ("invalid range in character class", "a range runs backwards"),
    ]
    .into_iter()
    .find(|(words, _)| error.contains(words) && !has_octal_escape(pattern));
    reason.map_or(Rejection::Unmodelled, |(_, reason)| {
        Rejection::value(at, format!("it is no valid pattern: {reason}"))
    })
}

/// Go has these, and `regex-lite` takes them for back-references.
fn has_octal_escape(pattern: &str) -> bool {
    pattern.contains(r"\0")
        || pattern
            .as_bytes()
            .windows(3)
            .any(|bytes| matches!(bytes, [b'\\', b'1'..=b'7', b'0'..=b'7']))
}

/// One match as Terraform gives it; without `captures`, an unknown value of that type.
fn result(regex: &Regex, captures: Option<&Captures>) -> Folded {
    let group = |at: usize| match captures {
        Some(captures) => {
            captures.get(at).map_or(Value::null(Type::String), |it| Value::string(it.as_str()))
        }
        None => Value::opaque(Type::String),
    };
    let names: Vec<_> = regex.capture_names().skip(1).collect();
    match names.iter().flatten().count() {
        _ if names.is_empty() => Ok(group(0).not_null()),
        0 => Ok(Value::tuple((1..=names.len()).map(group))),
        named if named == names.len() => Ok(Value::object(
            names.iter().flatten().zip(1..).map(|(name, at)| ((*name).into(), group(at))).collect(),
        )),
        _ => Err(Rejection::value(0, "it must not mix named and unnamed groups")),
    }
}

fn regex(args: &Args) -> Folded {
    let regex = compile(args.text(0)?, 0, args[1].as_str())?;
    let open = result(&regex, None)?;
    let Some(text) = args[1].as_str() else { return Ok(open.forgotten()) };
    let captures =
        regex.captures(text).ok_or_else(|| Rejection::value(1, "the pattern does not match it"))?;
    result(&regex, Some(&captures))
}

fn regexall(args: &Args) -> Folded {
    let regex = compile(args.text(0)?, 0, args[1].as_str())?;
    let open = result(&regex, None)?;
    let Some(text) = args[1].as_str() else {
        return Ok(Value::unknown(
            Type::list(open.ty().clone()),
            Facts { element: Some(open), ..Facts::never_null() },
        ));
    };
    let matches = regex.captures_iter(text).map(|captures| result(&regex, Some(&captures)));
    Ok(Value::list(open.ty().clone(), matches.collect::<Folded<Vec<_>>>()?))
}

fn replace(args: &Args) -> Folded {
    let (text, search, replacement) = (args.text(0)?, args.text(1)?, args.text(2)?);
    let admit =
        |matches: usize, each: usize| Limit::StringBytes.admit(matches.saturating_mul(each));
    let Some(pattern) = search.strip_prefix('/').and_then(|it| it.strip_suffix('/')) else {
        admit(text.matches(search).count(), replacement.len())?;
        return Ok(Value::string(text.replace(search, replacement)));
    };
    let regex = compile(pattern, 1, Some(text))?;
    admit(regex.find_iter(text).count(), replacement.len())?;
    admit(replacement.matches('$').count(), text.len())?;
    Ok(Value::string(regex.replace_all(text, replacement)))
}
