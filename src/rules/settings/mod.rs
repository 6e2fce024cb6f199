//! The `terraform` block, and providers.

mod invalid_backend;
mod invalid_provider_requirement;
mod invalid_version_constraint;
mod missing_provider_requirement;
mod missing_required_version;
mod remote_workspace_name;
mod undefined_provider_configuration;
mod unsatisfiable_version;
mod unused_provider_alias;
mod unused_provider_requirement;
