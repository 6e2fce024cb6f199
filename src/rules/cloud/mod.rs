//! What passes `validate`, and fails or does nothing once it reaches the cloud.

mod duplicate_resource_name;
mod embedded;
mod flaws;
mod invalid_container_definition;
mod invalid_policy;
mod invalid_state_machine;
mod retired_runtime;
mod unknown_iam_action;
mod value_refused_by_cloud;
mod wrong_reference;
