//! What providers take and give, in each of their versions. Nothing here looks at a configuration.

mod address;
mod admitted;
mod block;
mod catalog;
mod facts;
mod json;
mod merge;
mod outlook;
mod pack;
mod provision;
mod releases;
mod schema;
mod values;
mod window;

pub use address::{PUBLIC_HOSTS, ProviderAddress};
pub use admitted::{Demand, Ruling};
pub use block::BlockSchema;
pub use catalog::{Catalog, cache_path};
pub use facts::ProviderFacts;
pub use json::{PrintedSchema, PrintedSchemas};
pub use outlook::Outlook;
pub use pack::{Pack, Sample};
pub use provision::Provision;
pub use releases::Releases;
pub use schema::{Flags, Layer, Leaf, Shape, Syntax, TypeKind};
pub use values::{
    Breach, Constrained, Constraints, Misreading, Quantity, Relation, Test, Text, ValueFacts,
};
