use unicode_segmentation::UnicodeSegmentation;

use super::signature::Param::{Bool, Num, Str, Strs};
use super::{Args, Folded, Function, Rejection};
use crate::language::Since;
use crate::limits::Limit;
use crate::value::{Bounds, Facts, Order, Rendering, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::fold("chomp", &[Str], Str, |args| {
        Ok(Value::string(args.text(0)?.trim_end_matches(['\n', '\r'])))
    }),
    Function::fold("endswith", &[Str, Str], Bool, |args| {
        Ok(Value::bool(args.text(0)?.ends_with(args.text(1)?)))
    })
    .since(Since::both(1, 3)),
    Function::fold("indent", &[Num, Str], Str, indent),
    Function::infer("join", &[Str, Strs], Str, join).variadic(Strs),
    Function::fold("lower", &[Str], Str, |args| {
        Ok(Value::string(args.text(0)?.chars().map(lower).collect::<String>()))
    }),
    Function::infer("split", &[Str, Str], Strs, split),
    Function::infer("startswith", &[Str, Str], Bool, startswith).since(Since::both(1, 3)),
    Function::fold("strcontains", &[Str, Str], Bool, |args| {
        Ok(Value::bool(args.text(0)?.contains(args.text(1)?)))
    })
    .since(Since::both(1, 5)),
    Function::fold("strrev", &[Str], Str, |args| {
        Ok(Value::string(args.text(0)?.graphemes(true).rev().collect::<String>()))
    }),
    Function::fold("substr", &[Str, Num, Num], Str, substr),
    Function::fold("title", &[Str], Str, title),
    Function::fold("trim", &[Str, Str], Str, trim),
    Function::fold("trimprefix", &[Str, Str], Str, |args| {
        Ok(Value::string(args.text(0)?.strip_prefix(args.text(1)?).unwrap_or(args.text(0)?)))
    }),
    Function::fold("trimspace", &[Str], Str, |args| Ok(Value::string(args.text(0)?.trim()))),
    Function::fold("trimsuffix", &[Str, Str], Str, |args| {
        Ok(Value::string(args.text(0)?.strip_suffix(args.text(1)?).unwrap_or(args.text(0)?)))
    }),
    Function::fold("upper", &[Str], Str, |args| {
        Ok(Value::string(args.text(0)?.chars().map(upper).collect::<String>()))
    }),
];

/// Terraform maps one character to one, so `ß` has no capital.
fn upper(character: char) -> char {
    let mut mapped = character.to_uppercase();
    if mapped.len() == 1 { mapped.next().unwrap_or(character) } else { character }
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn title(args: &Args) -> Folded {
    let separates = |it: char| {
        if it.is_ascii() { !it.is_alphanumeric() && it != '_' } else { it.is_whitespace() }
    };
    let text = args.text(0)?;
    let before = std::iter::once(' ').chain(text.chars());
    Ok(Value::string(
        text.chars()
            .zip(before)
            .map(|(it, before)| if separates(before) { upper(it) } else { it })
            .collect::<String>(),
    ))
}

fn trim(args: &Args) -> Folded {
    let unwanted = args.text(1)?;
    Ok(Value::string(args.text(0)?.trim_matches(|it| unwanted.contains(it))))
}

fn indent(args: &Args) -> Folded {
    let width = usize::try_from(args.integer(0)?)
        .map_err(|_| Rejection::value(0, "it must not be negative"))?;
    let text = args.text(1)?;
    Limit::StringBytes.admit(width.saturating_mul(text.lines().count() + 1))?;
    Ok(Value::string(text.replace('\n', &format!("\n{}", " ".repeat(width)))))
}

fn join(args: &Args) -> Folded {
    let mut rendering = Rendering::default();
    let mut is_first = true;
    for at in 1..args.values.len() {
        for item in args.items(at)? {
            if item.is_null() {
                return Err(Rejection::null_element(at));
            }
            if !std::mem::take(&mut is_first) {
                rendering.push(&args[0]);
            }
            rendering.push(item);
        }
    }
    // Terraform keeps no prefix here.
    rendering.length()?;
    Ok(rendering.finish().refined(|facts| facts.prefix = crate::source::Name::default()))
}

fn split(args: &Args) -> Folded {
    let parts = match (args[0].as_str(), args[1].as_str()) {
        (Some(""), Some(text)) => Value::strings(text.chars().map(String::from)),
        (Some(separator), Some(text)) => Value::strings(text.split(separator)),
        (separator, _) => {
            let length = Bounds::at_least(usize::from(separator.is_some_and(|it| !it.is_empty())));
            Value::unknown(
                Type::list(Type::String),
                Facts::collection(length, Some(Value::some(Type::String))),
            )
        }
    };
    // A string of known text was written in this order; another may be a joined set.
    Ok(if args[1].origin_kind() == Some(crate::value::OriginKind::Input) {
        parts.ordered(Order::Written)
    } else {
        parts
    })
}

fn startswith(args: &Args) -> Folded {
    let (known, wanted) = (args[0].prefix(), args.text(1)?);
    if args[0].facts().is_some() && wanted.len() > known.len() && wanted.starts_with(known) {
        return Err(Rejection::Unmodelled);
    }
    Ok(Value::bool(known.starts_with(wanted)))
}

fn substr(args: &Args) -> Folded {
    let (offset, length) = (args.integer(1)?, args.integer(2)?);
    let graphemes: Vec<_> = args.text(0)?.graphemes(true).collect();
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if offset < 0 { graphemes.len().saturating_sub(distance) } else { distance };
    // After a negative offset, Terraform takes a length of zero to mean "the rest".
    let length =
        usize::try_from(length).ok().filter(|&it| it > 0 || offset >= 0).unwrap_or(usize::MAX);
    Ok(Value::string(graphemes.into_iter().skip(start).take(length).collect::<String>()))
}
