//! Which arguments and blocks a built-in block holds.

use super::report_block_as_argument;
use crate::diag::wording::{choices, nearest};
use crate::diag::{Doubt, Edit, Fix};
use crate::language::{BlockType, Others, Place, Role};
use crate::model::Enclosing;
use crate::rules::Ctx;
use crate::syntax::{Attribute, Block, ExprKind, Ident};

pub(super) fn check<'a>(cx: &Ctx<'_, 'a>, Enclosing { block, block_type }: Enclosing<'a>) {
    let block_type = block_type.variant(block.label(0)).unwrap_or(block_type);
    let mut meant = check_arguments(cx, block, block_type);
    meant.extend(check_blocks(cx, block, block_type));
    let escaped = |name| block.nested("_").any(|escape| escape.attribute(name).is_some());
    let lacks = |name: &&'static str| {
        block.attribute(name).is_none()
            && block.nested(name).next().is_none()
            && !meant.contains(name)
            && !escaped(name)
    };
    let required = block_type.arguments.iter().filter(|argument| argument.is_required);
    for missing in required.map(|argument| argument.name).filter(lacks) {
        cx.report(block.header(), format!("this `{}` block has no `{missing}`", block_type.name))
            .about(missing)
            .help(format!("add `{missing} = ...`"));
    }
    let is_null =
        |name| block.value(name).is_some_and(|value| matches!(value.kind, ExprKind::Null));
    if !block_type.needs_one.is_empty()
        && block_type.needs_one.iter().all(|name| lacks(name) || is_null(name))
    {
        cx.report(
            block.header(),
            format!("this `{}` block needs {}", block_type.name, choices(block_type.needs_one)),
        )
        .about_each(block_type.needs_one.iter().copied());
    }
    let is_set = |it: &&'a Attribute| {
        block_type.is_meta_argument(it.name())
            || block_type.role(it.name()) != Role::Value
            || cx.value(&it.value).is_never_null()
    };
    let mut rivals =
        block_type.exclusive.iter().filter_map(|name| block.attribute(name)).filter(is_set);
    // Terraform does not look again once an override file has had its say.
    if let Some((first, second)) =
        rivals.next().zip(rivals.next()).filter(|(a, b)| a.key.span.file == b.key.span.file)
    {
        report_conflict(cx, second, first, &format!("`{}`", first.name()));
    }
}

/// Returns the names that were meant.
fn check_arguments(cx: &Ctx, block: &Block, block_type: &BlockType) -> Vec<&'static str> {
    let mut meant = Vec::new();
    for attribute in &block.body.attributes {
        let (key, known) =
            (&attribute.key, block_type.arguments.iter().map(|argument| argument.name));
        match (block_type.block(&key.name), block_type.others) {
            (_, Others::Arguments | Others::Unjudged(_)) => {}
            (Some(inner), _) => {
                meant.push(inner.name);
                report_argument_as_block(cx, attribute);
            }
            _ if block_type.argument(&key.name).is_some() => {}
            (_, others) if others == Others::Nothing || block_type.owns(&key.name) => {
                meant.extend(report_unknown(cx, block_type, key, "argument", known));
            }
            _ => {}
        }
    }
    meant
}

/// The same for its nested blocks. Where anything is evaluated, another rule speaks for `dynamic` ones.
fn check_blocks(cx: &Ctx, block: &Block, block_type: &BlockType) -> Vec<&'static str> {
    let mut meant = Vec::new();
    let kinds = block.body.blocks.iter().map(|inner| &inner.kind);
    for kind in kinds.filter(|kind| {
        block_type.block(&kind.name).is_none()
            && (kind.name != "dynamic" || block_type.place == Place::Foreign)
    }) {
        match (block_type.argument(&kind.name), block_type.others) {
            (_, Others::Unjudged(_)) => {}
            (None, Others::Provided) if !block_type.owns(&kind.name) => {}
            (argument @ Some(_), _) | (argument, Others::Arguments) => {
                meant.extend(argument.map(|argument| argument.name));
                // Merging an override into a resource hides such a block.
                let may_be_hidden =
                    block_type.others == Others::Provided && cx.module.has_overrides;
                report_block_as_argument(cx, kind, may_be_hidden.then_some(Doubt::Accepted));
            }
            _ => meant.extend(report_unknown(
                cx,
                block_type,
                kind,
                "block",
                block_type.blocks.iter().map(|inner| inner.name),
            )),
        }
    }
    meant
}

pub(super) fn report_conflict(
    cx: &Ctx,
    later: &Attribute,
    earlier: &Attribute,
    earlier_noun: &str,
) {
    cx.report(later.key.span, format!("`{}` cannot be used with {earlier_noun}", later.name()))
        .label(earlier.key.span, "set here")
        .help("remove one of them");
}

fn report_argument_as_block(cx: &Ctx, Attribute { key, value }: &Attribute) {
    let between = key.span.with_range(key.span.end()..value.span.start());
    cx.report(key.span, format!("`{}` is a block here, not an argument", key.name))
        .help(format!("remove the `=`: write `{} {{`", key.name))
        .fix(
            value.as_object().map(|_| Fix::risky("remove the `=`", [Edit::replace(between, " ")])),
        );
}

/// Returns the name that was meant.
fn report_unknown<'k>(
    cx: &Ctx,
    block_type: &BlockType,
    name: &Ident,
    noun: &str,
    known: impl Iterator<Item = &'k str>,
) -> Option<&'k str> {
    let meant = nearest(&name.name, known);
    cx.report(name.span, format!("`{}` has no {noun} `{}`", block_type.name, name.name))
        .doubt(cx.doubt_of_unknown(meant.is_some() || block_type.owns(&name.name)))
        .maybe_help(
            block_type.owns(&name.name).then(|| {
                "other kinds of block take it, but this one does not: remove it".to_owned()
            }),
        )
        .remedy(cx.respelling(name.span, &name.name, meant));
    meant
}
