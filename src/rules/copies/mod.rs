//! What is left over from copying an environment or a block.

mod duplicate_module_call;
mod identical_instances;
mod names_sibling;
mod unmatched_word;
