//! The `terraform` block, and providers.

mod missing_provider_requirement;
mod missing_required_version;
mod remote_workspace_name;
mod unused_provider_alias;
mod unused_provider_requirement;
