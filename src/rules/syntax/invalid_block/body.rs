//! Which arguments and blocks a built-in block holds.

use super::report_block_as_argument;
use crate::diag::wording::nearest;
use crate::diag::{Edit, Fix};
use crate::language::{Others, Place};
use crate::model::{BlockScope, ModuleSource};
use crate::rules::Ctx;
use crate::syntax::{Attribute, Block, Expr, Ident};

pub(super) fn check(cx: &Ctx, scope: BlockScope) {
    let BlockScope { block, block_type, .. } = scope;
    if matches!(block_type.others, Others::Unjudged(_)) {
        return;
    }
    let known_arguments = || block_type.arguments.iter().map(|argument| argument.name);
    let mut meant = Vec::new();
    for attribute in &block.body.attributes {
        match block_type.others {
            Others::Arguments => {}
            _ if block_type.block(attribute.name()).is_some() => {
                report_argument_as_block(cx, attribute);
            }
            Others::Nothing if block_type.argument(attribute.name()).is_none() => {
                meant.extend(report_unknown(
                    cx,
                    block,
                    &attribute.key,
                    "argument",
                    known_arguments(),
                ));
            }
            _ => {}
        }
    }
    for kind in block.body.blocks.iter().map(|inner| &inner.kind) {
        if block_type.others == Others::Provided
            || block_type.block(&kind.name).is_some()
            || kind.name == "dynamic"
        {
            continue;
        }
        if block_type.others == Others::Arguments || block_type.argument(&kind.name).is_some() {
            meant.push(&kind.name);
            report_block_as_argument(cx, kind);
        } else {
            report_unknown(
                cx,
                block,
                kind,
                "block",
                block_type.blocks.iter().map(|inner| inner.name),
            );
        }
    }
    let required = block_type
        .arguments
        .iter()
        .filter(|argument| argument.is_required)
        .map(|argument| argument.name);
    for missing in required.filter(|name| block.attribute(name).is_none() && !meant.contains(name))
    {
        cx.report(block.header(), format!("this `{}` block has no `{missing}`", block.kind()))
            .about(missing)
            .help(format!("add `{missing} = ...`"));
    }
    if let Some([first, second]) = block_type.conflict {
        check_conflict(cx, block, [first, second], &format!("`{first}`"));
    }
    if scope.place() == Place::ModuleCall
        && block.value("version").and_then(Expr::as_text).is_some()
    {
        match cx.module.source_of(scope.decl) {
            Some(ModuleSource::Local(_)) => {
                check_conflict(cx, block, ["source", "version"], "a local `source`");
            }
            Some(ModuleSource::Remote(remote)) if remote.vcs.is_some() => {
                check_conflict(cx, block, ["source", "version"], "a `source` in version control");
            }
            _ => {}
        }
    }
}

fn check_conflict(cx: &Ctx, block: &Block, [first, second]: [&str; 2], first_noun: &str) {
    if let Some((earlier, later)) = block.attribute(first).zip(block.attribute(second)) {
        cx.report(later.key.span, format!("`{second}` cannot be used with {first_noun}"))
            .label(earlier.key.span, "set here")
            .help("remove one of them");
    }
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
    block: &Block,
    name: &Ident,
    noun: &str,
    known: impl Iterator<Item = &'k str>,
) -> Option<&'k str> {
    let meant = nearest(&name.name, known);
    cx.report(name.span, format!("`{}` has no {noun} `{}`", block.kind(), name.name))
        .doubt(cx.doubt_of_unknown(meant.is_some()))
        .remedy(cx.respelling(name.span, &name.name, meant));
    meant
}
