//! Blocks of which there can be only one.

use crate::language::{BlockType, DeclKind};
use crate::model::Enclosing;
use crate::rules::Ctx;
use crate::syntax::Block;

pub(super) fn check(cx: &Ctx, Enclosing { block, block_type }: Enclosing) {
    if block_type.declares != Some(DeclKind::Settings) && block.body.blocks.len() > 1 {
        check_among(
            cx,
            block_type,
            &Vec::from_iter(&block.body.blocks),
            &format!("this `{}` block", block.kind()),
        );
    }
}

/// All `terraform` blocks of a module count as one.
pub(super) fn check_settings(cx: &Ctx) {
    let inner: Vec<_> = cx.module.base_settings().flat_map(|block| &block.body.blocks).collect();
    check_among(cx, DeclKind::Settings.block_type(), &inner, "a module");
}

pub(super) fn check_tests(cx: &Ctx) {
    for test in cx.inputs.tests.owned_by(cx.id) {
        let Some(file) = cx.file_type(test.document) else { continue };
        check_among(cx, file, &Vec::from_iter(&test.document.body.blocks), "a test file");
    }
}

fn check_among(cx: &Ctx, outer: &BlockType, blocks: &[&Block], holder: &str) {
    for single in outer.blocks.iter().filter(|inner| inner.is_single) {
        let mut written = blocks.iter().filter(|block| block.kind() == single.name);
        if let Some((first, second)) = written.next().zip(written.next()) {
            let doubt =
                (first.span.file != second.span.file).then(|| cx.completeness().doubt_of_clash());
            cx.report(
                second.header(),
                format!("{holder} can have only one `{}` block", single.name),
            )
            .doubt(doubt.flatten())
            .label(first.header(), "the first one")
            .help("make one of the two");
        }
    }
}
