//! Counterparts of the rules that TFLint recommends.

mod deprecated_index;
mod deprecated_interpolation;
mod deprecated_lookup;
mod empty_list_equality;
mod json_array_root;
mod missing_module_version;
mod missing_provider_requirement;
mod missing_required_version;
mod remote_workspace_name;
mod unpinned_module_source;
mod untyped_variable;
mod unused_provider_alias;
