//! Module calls.

mod deep_module_clone;
mod invalid_module_source;
mod missing_module_version;
mod module_argument_mismatch;
mod module_provider_mismatch;
mod unknown_module_output;
mod unknown_stack_output;
mod unpinned_module_source;
