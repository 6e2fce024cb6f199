//! Resources, data sources and `provider` blocks, against the provider's schema.

mod argument_type;
mod block_count;
mod block_or_argument;
mod conflicting_arguments;
mod deprecated_by_provider;
mod invalid_argument_value;
mod missing_argument;
mod read_only_argument;
mod refusal;
mod unknown_argument;
mod unknown_attribute;
mod unknown_resource_type;

pub(super) use refusal::report_refusal;
