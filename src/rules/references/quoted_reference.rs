use crate::diag::{Edit, Fix};
use crate::language::{Builtin, DeclKind, Function};
use crate::model::{Named, Scope, Symbol};
use crate::rules::{Ctx, Written};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part};

rule!("quoted-reference", Suspicious, Warning, [Expr(check)]);

/// `local.conf` is a file's name even beside a local called `conf`.
const EXTENSIONS: [&str; 16] = [
    "conf", "cfg", "ini", "json", "yaml", "yml", "txt", "log", "zip", "sh", "tf", "tfvars", "env",
    "key", "pem", "xml",
];

fn check(cx: &Ctx, scope: &Scope, expr: &Expr) {
    if !matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_))
        || matches!(scope.attribute.name(), "description" | "error_message")
    {
        return;
    }
    let item = scope
        .ancestors
        .last()
        .and_then(|it| it.as_object())
        .and_then(|items| items.iter().find(|it| it.key.is(expr) || it.value.is(expr)));
    let is_prose_or_key = || {
        item.is_some_and(|it| {
            it.key.is(expr)
                || it.key.as_text().is_some_and(|key| key.eq_ignore_ascii_case("description"))
        })
    };
    match &expr.kind {
        ExprKind::String(text) if is_reference(cx, scope, text, true) && !is_prose_or_key() => {
            cx.report(expr.span, format!("`{text}` is in quotes, so it is plain text"))
                .label(expr.span, "not a reference")
                .help(if cx.is_json(expr.span) {
                    format!("write `\"${{{text}}}\"`")
                } else {
                    format!("remove the quotes: `{text}`")
                })
                .fix(Fix::risky("remove the quotes", [Edit::replace(expr.span, text.as_str())]));
        }
        ExprKind::String(text) if is_call(cx, scope, text) && !is_prose_or_key() => {
            cx.report(expr.span, "this call is in quotes, so it is plain text")
                .help(format!("remove the quotes: `{}`", cx.key(expr)));
        }
        ExprKind::String(text) => check_braces(cx, scope, text, expr.span),
        ExprKind::Template(parts) => parts.iter().for_each(|part| {
            if let Part::Text(text, span) = part {
                check_braces(cx, scope, text, *span);
            }
        }),
        _ => {}
    }
}

/// Whether `text` is a call of a function on something that the module declares.
fn is_call(cx: &Ctx, scope: &Scope, text: &str) -> bool {
    text.strip_suffix(')').and_then(|it| it.split_once('(')).is_some_and(|(name, arguments)| {
        Function::find(name).is_some()
            && arguments
                .split(['(', ')', ',', ' '])
                .any(|word| is_reference(cx, scope, word, false))
    })
}

/// Finds `{var.x}`, `$(var.x)`, `var.x}` and `dir/module.m.out`.
fn check_braces(cx: &Ctx, scope: &Scope, text: &str, span: Span) {
    // Within a path or an ARN, a long address can be nothing else.
    let segments = text.split(['/', ':']).filter(|it| {
        let is_value = (it.starts_with("var.") || it.starts_with("local.")) && it.contains('_');
        (is_value || (it.matches('.').count() > 1 && it.contains('_')))
            && !text.contains(char::is_whitespace)
    });
    for path in segments.filter(|it| is_reference(cx, scope, it, false)) {
        report_part(cx, span, path, "");
    }
    // In `"web-var.name"` and `"$var.name"`, it runs on to the end.
    for (at, _) in text.match_indices("var.").chain(text.match_indices("local.")) {
        let path = &text[at..];
        if text[..at].ends_with(['$', '-'])
            && !text.contains(char::is_whitespace)
            && is_reference(cx, scope, path, true)
        {
            report_part(cx, span, path, "");
        }
    }
    for (end, closer) in text.match_indices(['}', ')']) {
        let before =
            text[..end].trim_end_matches(|it: char| it.is_alphanumeric() || "_-.".contains(it));
        let path = &text[before.len()..end];
        // `$${` and `{{` belong to another template language.
        let is_slip = if closer == ")" {
            before.ends_with("$(")
        } else {
            !before.ends_with("${") && !before.ends_with("{{") && !before.ends_with([' ', '#', '@'])
        };
        if is_slip && is_reference(cx, scope, path, false) {
            report_part(cx, span, path, closer);
        }
    }
}

fn report_part(cx: &Ctx, text: Span, path: &str, closer: &str) {
    let found = cx
        .written(text)
        .matches(path)
        .find(|found| found.after().starts_with(closer))
        .map(Written::span);
    cx.report(
        found.unwrap_or(text),
        format!("`{path}` stands in a string without `${{`, so it is plain text"),
    )
    .about(path)
    .help(format!("write `${{{path}}}`"))
    .fix(found.map(|place| interpolation(cx, place, path, closer)));
}

/// Puts `${` and `}` around the reference at `place`, instead of whatever is left of them.
fn interpolation(cx: &Ctx, place: Span, path: &str, closer: &str) -> Fix {
    let before = cx.written(place).before();
    let openers: &[_] = if closer.is_empty() { &["$"] } else { &["$(", "{$", "{", "$"] };
    let opener = openers.iter().find(|opener| before.ends_with(opener)).unwrap_or(&"");
    let (start, end) = (place.start() - opener.len(), place.end() + closer.len());
    // `terraform fmt` unwraps a string that holds nothing else.
    let whole = cx.written(place.with_range(start..end));
    let is_alone = whole.after().starts_with("\"")
        && whole.before().strip_suffix("\"").is_some_and(|lead| lead.trim_end().ends_with("="));
    let edit = if is_alone {
        Edit::replace(place.with_range(start - 1..end + 1), path)
    } else {
        Edit::replace(place.with_range(start..end), format!("${{{path}}}"))
    };
    Fix::risky(format!("interpolate `{path}`"), [edit])
}

fn is_reference(cx: &Ctx, scope: &Scope, text: &str, is_whole: bool) -> bool {
    if text.len() > 200
        || !text.contains('.')
        || !text.chars().all(|it| it.is_alphanumeric() || "_-.[]*\"".contains(it))
    {
        return false;
    }
    let words: Vec<_> =
        text.split('.').map(|word| word.split('[').next().unwrap_or(word)).collect();
    if let Some(symbol) = scope.symbol(words[0]) {
        return matches!(symbol, Symbol::Iterator(_)) && matches!(words[1], "key" | "value");
    }
    match Named::of_words(&words) {
        Some((Named::Builtin(root, name), taken)) => {
            Builtin::attributes_of(root).contains(&name)
                && scope.defines(root)
                && (words.len() == taken || name == "value")
        }
        Some((Named::Decl(address), taken)) => {
            cx.module.find(address).filter(|it| it.id != scope.decl.id).is_some_and(|decl| {
                match (decl.kind(), &words[taken..]) {
                    (DeclKind::Variable | DeclKind::Local, []) => {
                        !(is_whole && EXTENSIONS.contains(&address.name))
                    }
                    (DeclKind::Variable | DeclKind::Local, [next, ..]) => {
                        let value = cx.value_of(decl);
                        !value.ty().is_primitive()
                            && value.keys().is_none_or(|keys| keys.contains(next))
                    }
                    (_, rest) => !rest.is_empty() && !rest.contains(&""),
                }
            })
        }
        None => false,
    }
}
