//! The hazards that tfsift was made for.

mod declared_type;
mod dynamic_rewrite;
mod for_each_type;
mod quoted_reference;
mod repeated_blocks;
mod set_to_list;
mod untyped_collection_variable;
mod untyped_tf_var;
mod zipmap_over_set;
