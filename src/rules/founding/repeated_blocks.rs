use std::collections::BTreeMap;
use std::fmt::Write;

use crate::model::{BlockScope, Place};
use crate::rules::Ctx;
use crate::syntax::{Attribute, Block};

rule!("repeated-blocks", Simplify, Notice, [Block(check)]);

/// Policies are reviewed one statement at a time, which a loop would hinder.
const POLICY_BLOCKS: [&str; 4] = ["statement", "binding", "condition", "principals"];

fn check(cx: &Ctx, scope: BlockScope) {
    let blocks = &scope.block.body.blocks;
    if blocks.len() < cx.options.min_blocks || cx.file_name(scope.block.span).contains(".json") {
        return;
    }
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for block in blocks {
        by_type
            .entry(block.label(0).filter(|_| block.kind() == "dynamic").unwrap_or(block.kind()))
            .or_default()
            .push(block);
    }
    for (kind, siblings) in by_type {
        let first = siblings[0];
        let can_be_dynamic = scope.place.inner(kind) == Place::Nested
            && scope.place.inner("dynamic") == Place::Dynamic;
        if !can_be_dynamic
            || POLICY_BLOCKS.contains(&kind)
            || scope.decl.address.type_name.ends_with("policy_document")
        {
            continue;
        }

        let is_literal =
            siblings.iter().flat_map(|it| &it.body.attributes).all(|it| it.value.is_literal());
        let needed = cx.options.min_blocks * if is_literal { 1 } else { 2 };
        if siblings.len() >= needed && siblings.iter().all(|it| has_shape_of(cx, it, first)) {
            report(cx, &siblings);
        }
    }
}

fn has_shape_of(cx: &Ctx, block: &Block, first: &Block) -> bool {
    let fits = |it: &Attribute| {
        first.attribute(it.name()).is_some()
            && it.name() != "for_each"
            && !cx.text(it.value.span).contains('\n')
    };
    block.labels.is_empty()
        && block.body.blocks.is_empty()
        && block.body.attributes.len() == first.body.attributes.len()
        && block.body.attributes.iter().all(fits)
}

fn report(cx: &Ctx, blocks: &[&Block]) {
    let (first, kind) = (blocks[0], blocks[0].kind());
    let value = |block: &Block, name: &str| {
        block.value(name).map(|it| cx.text(it.span)).unwrap_or_default()
    };
    let names: Vec<_> = first.body.attributes.iter().map(Attribute::name).collect();
    let varying: Vec<_> = names
        .iter()
        .filter(|name| blocks.iter().any(|it| value(it, name) != value(first, name)))
        .collect();
    if varying.is_empty() {
        return;
    }
    // The iterator must not hide a name that the shared arguments read.
    let is_read = first
        .body
        .attributes
        .iter()
        .flat_map(|it| it.value.free_names())
        .any(|it| it.as_name() == Some(kind));
    let iterator = if is_read { format!("{kind}_item") } else { kind.to_owned() };
    let mut dynamic = format!("dynamic \"{kind}\" {{\n  for_each = [\n");
    for block in blocks {
        let fields: Vec<_> =
            varying.iter().map(|name| format!("{name} = {}", value(block, name))).collect();
        let _ = writeln!(dynamic, "    {{ {} }},", fields.join(", "));
    }
    let renaming = if is_read { format!("  iterator = {iterator}\n") } else { String::new() };
    let _ = write!(dynamic, "  ]\n{renaming}  content {{\n");
    let width = names.iter().map(|it| it.chars().count()).max().unwrap_or(0);
    for name in &names {
        let expr = if varying.contains(&name) {
            format!("{iterator}.value.{name}")
        } else {
            value(first, name)
        };
        let _ = writeln!(dynamic, "    {name:width$} = {expr}");
    }
    cx.report(
        first.header(),
        format!("{} `{kind}` blocks differ only in their values", blocks.len()),
    )
    .label(first.header(), "the first")
    .label(blocks[blocks.len() - 1].header(), "the last")
    .help(format!("one `dynamic` block gives the same:\n{dynamic}  }}\n}}"));
}
