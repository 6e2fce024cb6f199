//! Blocks that repeat, and the instances that they give.

mod count_index_shift;
mod disabled_instance_reference;
mod dynamic_rewrite;
mod for_each_sensitive;
mod for_each_type;
mod missing_instance_key;
mod perpetual_diff;
mod repeated_blocks;
mod unexpected_instance_key;
mod unknown_until_apply;
