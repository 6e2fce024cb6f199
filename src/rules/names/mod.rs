//! Syntax, structure and names.

mod dependency_cycle;
mod destroy_provisioner_reference;
mod duplicate_declaration;
mod dynamic_block_shape;
mod dynamic_iterator;
mod invalid_block;
mod missing_instance_key;
mod module_argument_mismatch;
mod out_of_scope_symbol;
mod syntax_error;
mod unchecked_code;
mod undefined_reference;
mod unexpected_instance_key;
mod unknown_block;
mod unknown_function;
mod unknown_module_output;
mod unused_declaration;
mod wrong_dialect;
