//! Help for a `for_each` whose body wants one instance for each element of an inner list.

use super::Reporter;
use crate::eval::{Fault, FaultKind, Ground};
use crate::language::functions::Class;
use crate::model::Decl;
use crate::syntax::Expr;
use crate::value::{Type, Value, is_identifier};

/// A collection whose elements hold lists.
struct Nesting<'n> {
    collection: &'n Expr,
    is_keyed: bool,
    /// What each element holds its list under, unless it is the list.
    attribute: Option<&'n str>,
    list: Value,
    /// The attribute that tells the outer elements of a list apart.
    outer_key: Option<String>,
}

fn is_list(value: &Value) -> bool {
    value.ty().is_sequence() || value.ty().is_set()
}

/// `None` unless `expr` is `each.value`, or one attribute of that.
#[expect(clippy::option_option, reason = "the inner one is the attribute")]
fn read_of_each(expr: &Expr) -> Option<Option<&str>> {
    let is_value = |expr: &Expr| {
        expr.as_attr()
            .is_some_and(|(base, name)| base.as_name() == Some("each") && name.name == "value")
    };
    match expr.as_attr() {
        _ if is_value(expr) => Some(None),
        Some((base, name)) if is_value(base) => Some(Some(&name.name)),
        _ => None,
    }
}

/// The attribute that is likeliest to name an object.
fn naming(cx: &Reporter, object: &Value) -> Option<String> {
    let names = cx.keys(object);
    let is_text = |name: &&str| {
        is_identifier(name) && object.field(name).is_some_and(|member| *member.ty() == Type::String)
    };
    let usual = ["name", "key", "id"].into_iter().find(|name| names.contains(name));
    usual.or_else(|| names.iter().copied().find(is_text)).map(str::to_owned)
}

/// What to call one element of `plural`.
fn singular(plural: &str, otherwise: &str) -> String {
    let stem = plural
        .strip_suffix("ies")
        .map(|stem| format!("{stem}y"))
        .or_else(|| plural.strip_suffix('s').map(str::to_owned));
    stem.filter(|stem| {
        stem.len() > 1 && !stem.ends_with('s') && !crate::model::Named::is_reserved(stem)
    })
    .unwrap_or_else(|| otherwise.to_owned())
}

/// Whether the operand as a whole is of the wrong type, and not just some part of it.
fn wants_one(kind: &FaultKind) -> bool {
    match kind {
        FaultKind::Attribute(_) | FaultKind::Operand(_) => true,
        FaultKind::Call { class, .. } => matches!(class, Class::Type | Class::Parameter),
        FaultKind::ModuleArgument { mismatch: Some(mismatch), .. }
        | FaultKind::Misfit(_, mismatch) => mismatch.path.is_empty(),
        FaultKind::Objection(objection) => {
            matches!(&objection.ground, Ground::Mismatch(_, mismatch) if mismatch.path.is_empty())
        }
        _ => false,
    }
}

/// For a failure that comes of using a list in `each.value` as if it were one of its elements.
pub fn for_inner_read(cx: &Reporter, fault: &Fault) -> Option<String> {
    let operand = fault.operands.first().filter(|operand| is_list(&operand.value))?;
    let attribute = read_of_each(operand.expr).filter(|_| wants_one(&fault.kind))?;
    let collection = cx.project.decl(fault.context.site?).value("for_each")?;
    Some(
        Nesting {
            collection,
            is_keyed: true,
            attribute,
            list: operand.value.clone(),
            outer_key: None,
        }
        .help(cx),
    )
}

/// For a list that `for_each` refuses, if the block reads into the lists of its `element`s.
pub fn for_list(cx: &Reporter, decl: &Decl, collection: &Expr, element: &Value) -> Option<String> {
    let parts =
        decl.block()?.body.all_attributes().flat_map(|attribute| attribute.value.descendants());
    let read: Vec<_> = parts.filter_map(read_of_each).flatten().collect();
    if is_list(element) && !read.is_empty() {
        let key = naming(cx, &element.element()?)?;
        return Some(format!(
            "flatten the inner lists first: `for_each = {{ for x in flatten({}) : x.{key} => x }}`",
            cx.snippet(collection)
        ));
    }
    let is_used = |(name, list): &(&str, Value)| {
        let inner = list.element().unwrap_or_else(Value::anything);
        is_list(list)
            && read.iter().any(|other| {
                other == name || (inner.field(other).is_some() && element.field(other).is_none())
            })
    };
    let (attribute, list) = cx
        .keys(element)
        .into_iter()
        .filter_map(|name| Some((name, element.field(name)?)))
        .find(is_used)?;
    Some(
        Nesting {
            collection,
            is_keyed: false,
            attribute: Some(attribute),
            list,
            outer_key: naming(cx, element),
        }
        .help(cx),
    )
}

impl Nesting<'_> {
    fn help(&self, cx: &Reporter) -> String {
        let code = cx.snippet(self.collection);
        let outer = singular(self.collection.as_attr().map_or("", |(_, name)| &name.name), "group");
        let inner = Some(singular(self.attribute.unwrap_or_default(), "item"))
            .filter(|inner| *inner != outer)
            .unwrap_or("item".to_owned());
        let (head, key) = match &self.outer_key {
            Some(key) if !self.is_keyed => (outer.clone(), format!("{outer}.{key}")),
            _ => (format!("key, {outer}"), "key".to_owned()),
        };
        let list = self.attribute.map_or(outer.clone(), |name| format!("{outer}.{name}"));
        let inner_key = self
            .list
            .element()
            .and_then(|element| naming(cx, &element))
            .map(|name| format!(".{name}"))
            .unwrap_or_default();
        format!(
            "for one instance per inner element, flatten the two levels, and read `each.value.{inner}`:\n\
             for_each = {{\n  for pair in flatten([\n    for {head} in {code} : [\n      \
             for {inner} in {list} : {{ {outer} = {key}, {inner} = {inner} }}\n    ]\n  \
             ]) : \"${{pair.{outer}}}/${{pair.{inner}{inner_key}}}\" => pair\n}}\n\
             to regroup by the inner element instead, end with `pair.{inner}{inner_key} => pair.{outer}...`"
        )
    }
}
