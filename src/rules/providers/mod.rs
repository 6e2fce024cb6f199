//! Resources, data sources and `provider` blocks, against the provider's schema.

mod argument_type;
mod block_count;
mod block_or_argument;
mod deprecated_by_provider;
mod missing_argument;
mod read_only_argument;
mod unknown_argument;
mod unknown_attribute;
mod unknown_resource_type;
