//! Override files, whose blocks are merged into those of the same address.

use crate::syntax::Block;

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
