//! The pipelines of CI services.

mod actions;
pub(super) mod azure;
mod azure_templates;
mod expressions;
pub(super) mod github;
pub(super) mod gitlab;
mod gitlab_includes;
mod matrix;
mod steps;
