//! Files and blocks that Terraform cannot read.

mod duplicate_declaration;
mod dynamic_block_shape;
mod invalid_block;
mod invalid_terragrunt_block;
mod json_array_root;
mod syntax_error;
mod unchecked_code;
mod unknown_block;
mod unsupported_module;
mod wrong_dialect;
