//! What an override file cannot do.

use crate::diag::Doubt;
use crate::language::BlockType;
use crate::rules::Ctx;
use crate::syntax::{Block, Expr};

pub(super) fn check(cx: &Ctx) {
    for &(address, span) in &cx.module.baseless {
        let may_be_added = cx.inputs.may_declare(address.name)
            || cx.module.additions.iter().any(|added| added.words.contains(address.name));
        cx.report(span, format!("there is no `{address}` to override"))
            .doubt(cx.doubts_of_absence(cx.id, address))
            .doubt_if(may_be_added, Doubt::MayBeAddedTo)
            .help("declare it in an ordinary file, or correct its name");
    }
    cx.module.overriding_blocks().for_each(|block| check_block(cx, BlockType::FILE, block));
}

fn check_block(cx: &Ctx, outer: &BlockType, block: &Block) {
    let Some(block_type) = outer.block(block.kind()) else { return };
    let list = block
        .attribute("depends_on")
        .filter(|it| block_type.owns(it.name()) && !Expr::is_empty_collection(&it.value));
    if let Some(name) = block_type.is_final.then_some(&block.kind).or(list.map(|list| &list.key)) {
        cx.report(name.span, format!("an override file cannot hold `{}`", name.name))
            .help("move it into an ordinary file");
    } else {
        block.body.blocks.iter().for_each(|inner| check_block(cx, block_type, inner));
    }
}
