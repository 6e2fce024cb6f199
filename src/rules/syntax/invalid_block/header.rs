//! The labels of top-level blocks.

use crate::diag::Doubt;
use crate::diag::wording::count;
use crate::language::{BlockType, DeclKind, RESERVED_VARIABLES};
use crate::rules::Ctx;
use crate::syntax::Block;
use crate::value::is_identifier;

pub(super) fn check(cx: &Ctx) {
    for block in cx.module.top_level_blocks().filter(|block| block.broken.is_none()) {
        let Some(block_type) = BlockType::top_level(block.kind()) else { continue };
        check_labels(cx, block, block_type);
        if block_type.declares == Some(DeclKind::Local) {
            block
                .body
                .blocks
                .iter()
                .for_each(|inner| super::report_block_as_argument(cx, &inner.kind));
        }
    }
}

pub(super) fn check_overrides(cx: &Ctx) {
    for &(address, span) in &cx.module.baseless {
        let may_be_added = cx.inputs.may_declare(address.name)
            || cx.module.additions.iter().any(|added| added.words.contains(address.name));
        cx.report(span, format!("there is no `{address}` to override"))
            .doubt(cx.completeness().doubt_of_names())
            .doubt(cx.inputs.doubt_of_copies(&cx.module.dir, address))
            .doubt_if(may_be_added, Doubt::MayBeAddedTo)
            .help("declare it in an ordinary file, or correct its name");
    }
}

fn check_labels(cx: &Ctx, block: &Block, block_type: &BlockType) {
    if block.labels.len() != block_type.labels.len() {
        let labels = block_type.labels.iter().map(|label| format!("\"{}\"", label.to_uppercase()));
        let form: Vec<_> = [block.kind().to_owned()].into_iter().chain(labels).collect();
        let (wanted, given) = (count(block_type.labels.len(), "label"), block.labels.len());
        cx.report(block.header(), format!("`{}` takes {wanted}, but has {given}", block.kind()))
            .help(format!("write `{} {{`", form.join(" ")));
        return;
    }
    let mut labels = block.labels.iter();
    let invalid = labels.find(|label| label.name.is_ascii() && !is_identifier(&label.name));
    match (block_type.declares, invalid, &*block.labels) {
        (Some(DeclKind::Provider), ..) => {}
        (_, Some(label), _) => {
            cx.report(label.span, format!("`{}` is not a valid name", label.name))
                .help("start with a letter or `_`, and use only letters, digits, `_` and `-`");
        }
        (Some(DeclKind::Variable), _, [label]) if RESERVED_VARIABLES.contains(&&*label.name) => {
            cx.report(label.span, format!("a variable cannot be called `{}`", label.name))
                .help("the name means something else in a `module` block; choose another");
        }
        _ => {}
    }
}
