//! The labels of blocks.

use crate::diag::wording::count;
use crate::language::{BlockType, DeclKind, Place, RESERVED_VARIABLES};
use crate::model::Enclosing;
use crate::rules::Ctx;
use crate::value::is_identifier;

pub(super) fn check(cx: &Ctx) {
    for block in cx.module.top_level_blocks().filter(|block| block.broken.is_none()) {
        let Some(block_type) = BlockType::top_level(block.kind()) else { continue };
        check_labels(cx, Enclosing { block_type, block });
        if block_type.declares == Some(DeclKind::Local) {
            block
                .body
                .blocks
                .iter()
                .for_each(|inner| super::report_block_as_argument(cx, &inner.kind, None));
        }
    }
}

pub(super) fn check_labels(cx: &Ctx, Enclosing { block, block_type }: Enclosing) {
    // Its shape has a rule of its own.
    if block_type.place == Place::Dynamic {
        return;
    }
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
        (None, ..) if block.kind() != "run" => {}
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
