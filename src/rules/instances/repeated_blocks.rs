use std::collections::BTreeMap;

use super::dynamic_rewrite::Rewrite;
use crate::language::{Others, Place};
use crate::model::BlockScope;
use crate::rules::Ctx;
use crate::syntax::{Attribute, Block};

rule!("repeated-blocks", Simplify, Notice, [Block(check)], options = Options);

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
struct Options {
    /// How many blocks with literal values count as repeated. With expressions it takes twice as many.
    min_blocks: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { min_blocks: 3 }
    }
}

/// Policies are reviewed one statement at a time, which a loop would hinder.
const POLICY_BLOCKS: [&str; 4] = ["statement", "binding", "condition", "principals"];

fn check(cx: &Ctx, scope: BlockScope) {
    let blocks = &scope.block.body.blocks;
    if blocks.len() < 2 || cx.is_json(scope.block.span) {
        return;
    }
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for block in blocks {
        by_type.entry(block.generated_type()).or_default().push(block);
    }
    for (kind, siblings) in by_type {
        let first = siblings[0];
        let can_be_dynamic = scope.block_type.others == Others::Provided
            && scope.block_type.inner(kind).place == Place::Nested;
        if !can_be_dynamic
            || !cx.may_repeat(scope, kind)
            || POLICY_BLOCKS.contains(&kind)
            || scope.decl.address.type_name.ends_with("policy_document")
        {
            continue;
        }

        let is_literal =
            siblings.iter().flat_map(|it| &it.body.attributes).all(|it| it.value.is_literal());
        let needed = || {
            cx.options::<Options>(first.span).min_blocks.saturating_mul(if is_literal {
                1
            } else {
                2
            })
        };
        if siblings.len() > 1
            && siblings.len() >= needed()
            && siblings.iter().all(|it| has_shape_of(cx, it, first))
        {
            report(cx, scope, &siblings);
        }
    }
}

fn has_shape_of(cx: &Ctx, block: &Block, first: &Block) -> bool {
    let fits = |it: &Attribute| {
        first.attribute(it.name()).is_some()
            && it.name() != "for_each"
            && cx.written(it.value.span).line_breaks() == 0
    };
    block.labels.is_empty()
        && block.body.blocks.is_empty()
        && block.body.attributes.len() == first.body.attributes.len()
        && block.body.attributes.iter().all(fits)
}

fn report(cx: &Ctx, scope: BlockScope, blocks: &[&Block]) {
    // A team that lowers the threshold wants the loop whatever its length.
    let is_wanted =
        cx.options::<Options>(blocks[0].span).min_blocks < Options::default().min_blocks;
    let is_better = |rewrite: &Rewrite| rewrite.is_plain() && (is_wanted || rewrite.is_shorter());
    let Some(rewrite) = Rewrite::new(cx, scope, blocks).filter(is_better) else { return };
    let (first, last) = (blocks[0].header(), blocks[blocks.len() - 1].header());
    cx.report(
        first,
        format!("{} `{}` blocks differ only in their values", blocks.len(), blocks[0].kind()),
    )
    .label(first, "the first")
    .label(last, "the last")
    .help(format!("one `dynamic` block gives the same:\n{}", rewrite.text("")))
    .fix(rewrite.fix());
}
