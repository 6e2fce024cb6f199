//! Override files, whose blocks are merged into those of the same address.

use super::{Decl, Module};
use crate::language::DeclKind;
use crate::source::kind;
use crate::syntax::Block;

impl<'a> Module<'a> {
    pub fn overriding_blocks(&self) -> impl Iterator<Item = &'a Block> {
        let files =
            self.files.iter().filter(|file| self.has_overrides && kind::is_override(&file.path));
        files.flat_map(|file| &file.document.body.blocks)
    }

    pub fn is_overridden(&self, block: &Block) -> bool {
        self.overriding_blocks().any(|other| other.has_address_of(block))
    }

    /// The `terraform` blocks of its ordinary files.
    pub fn base_settings(&self) -> impl Iterator<Item = &'a Block> {
        let all = self.all(DeclKind::Settings).filter_map(Decl::block);
        all.filter(|block| self.overriding_blocks().all(|other| other.span != block.span))
    }

    /// The `terraform` blocks that have some setting, of which those in override files replace the others.
    pub fn settings_with(&self, has_it: impl Fn(&Block) -> bool) -> Vec<&'a Block> {
        let overriding = self
            .overriding_blocks()
            .filter(|block| block.kind() == "terraform" && has_it(block))
            .last();
        overriding.map_or_else(
            || self.base_settings().filter(|block| has_it(block)).collect(),
            |block| vec![block],
        )
    }
}

/// Arguments replace those of their name, and nested blocks all those of their type.
pub(super) fn merge(base: &Block, over: &Block) -> Block {
    let mut merged = base.clone();
    merged.body.attributes.retain(|it| over.attribute(it.name()).is_none());
    merged.body.attributes.extend(over.body.attributes.iter().cloned());
    merged.body.blocks.retain(|old| {
        over.body.blocks.iter().all(|new| new.generated_type() != old.generated_type())
    });
    merged.body.blocks.extend(over.body.blocks.iter().map(|new| {
        let old = base.nested("lifecycle").next().filter(|_| new.kind() == "lifecycle");
        old.map_or_else(|| new.clone(), |old| merge(old, new))
    }));
    merged
}
