use crate::diag::Fix;
use crate::eval::{Fault, FaultKind, Operand, Usage};
use crate::rules::Reporter;
use crate::rules::context::flattening;
use crate::value::{Nullable, OriginKind, Repetition, Type, Value};

rule!("for-each-type", Correctness, Error, [Fault(check)]);

/// Attributes that usually tell objects apart.
const NAMING: [&str; 3] = ["key", "name", "id"];

fn check(cx: &Reporter, fault: &Fault) {
    let (FaultKind::Operand(Usage::Repetition(Repetition::ForEach)), [operand]) =
        (&fault.kind, &*fault.operands)
    else {
        return;
    };
    let value = &operand.value;
    let holds_null =
        value.ty().is_set() && value.items().is_some_and(|it| it.iter().any(Value::is_null));
    let found = if holds_null { "a set that holds null".to_owned() } else { value.noun() };
    cx.report(
        fault.expr.span,
        format!("`for_each` needs a map or a set of strings, but this is {found}"),
    )
    .labels(cx.evidence(operand))
    .help(remedy(cx, fault, operand, holds_null))
    .fix(if holds_null { None } else { fix(cx, operand) });
}

/// Only strings and the like are keys as they stand.
fn fix(cx: &Reporter, Operand { expr, value }: &Operand) -> Option<Fix> {
    let element = value.element().unwrap_or_else(|| Value::some(Type::String));
    if !value.ty().is_collection() || element.awaits_apply().is_some() {
        return None;
    }
    let edits = match (element.ty(), expr.args_of("toset")) {
        (Type::String, None) => return cx.pass_to("toset", expr),
        (Type::Number, None) => cx.wrap(expr.span, "toset([for x in ", " : tostring(x)])"),
        (Type::Number, Some([list])) => cx.wrap(list.span, "[for x in ", " : tostring(x)]"),
        _ => None,
    };
    Some(Fix::risky("make it a set of strings", edits?))
}

fn remedy(cx: &Reporter, fault: &Fault, operand: &Operand, holds_null: bool) -> String {
    let module = fault.context.site.map(|site| cx.project.module(site.module));
    let source = operand.expr.args_of("toset").and_then(<[_]>::first).unwrap_or(operand.expr);
    let code = source
        .as_name()
        .and_then(|name| module?.meant_by(name))
        .map_or_else(|| cx.snippet(source).to_string(), |meant| meant.address.to_string());
    let element = operand.value.element().unwrap_or_else(|| Value::some(Type::String));
    let nested = fault
        .context
        .site
        .and_then(|site| flattening::for_list(cx, cx.project.decl(site), source, &element));
    let or_nested = nested.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    match element.ty() {
        _ if holds_null => format!("drop the nulls: `toset(compact({code}))`"),
        _ if *operand.value.ty() == Type::String => format!(
            "for one instance write `toset([{code}])`; to repeat over parts of it, `split` it first"
        ),
        _ if operand.value.ty().is_primitive() => {
            "to repeat a number of times, or to switch the block on and off, use `count`".to_owned()
        }
        _ if element.awaits_apply().is_some()
            || element.origin_kind() == Some(OriginKind::Resource) =>
        {
            format!(
                "keys must be known before apply, so use positions: `for_each = {{ for i, x in {code} : i => x }}`"
            )
        }
        Type::String => format!("write `for_each = toset({code})`"),
        Type::Number | Type::Bool => {
            format!("write `for_each = toset([for x in {code} : tostring(x)])`")
        }
        ty if ty.is_keyed() => format!(
            "give each object a key of its own: `for_each = {{ for x in {code} : {} => x }}`{or_nested}", key(cx, &element) ),
        ty if ty.is_collection() => nested.unwrap_or_else(|| format!("give each element a key of its own: `for_each = {{ for x in {code} : join(\"/\", x) => x }}`")),
        _ => format!(
            "for strings write `toset({code})`; for objects, `{{ for x in {code} : x.name => x }}` with a key that differs for each"
        ),
    }
}

/// A key made of the attributes that are likeliest to differ from one object to the next.
fn key(cx: &Reporter, object: &Value) -> String {
    let varies = |name: &&str| {
        object.field(name).is_some_and(|it| {
            it.ty().is_primitive()
                && !it.is_known()
                && it.awaits_apply().is_none()
                && it.nullable() != Nullable::Expected
        })
    };
    let mut names: Vec<_> = cx
        .keys(object)
        .into_iter()
        .filter(|it| crate::value::is_identifier(it))
        .filter(varies)
        .collect();
    // The keys of the loops that made the objects are what tells them apart.
    let is_loop_key = |name: &&str| {
        object.field(name).is_some_and(|it| it.is_never_null() && *it.ty() == Type::String)
    };
    if names.iter().any(is_loop_key) {
        names.retain(is_loop_key);
    } else if let Some(name) = NAMING.into_iter().find(|it| names.contains(it)) {
        names = vec![name];
    }
    match &*names {
        [] => "x.name".to_owned(),
        [only] => format!("x.{only}"),
        _ => format!(
            "\"{}\"",
            names.iter().map(|name| format!("${{x.{name}}}")).collect::<Vec<_>>().join("/")
        ),
    }
}
