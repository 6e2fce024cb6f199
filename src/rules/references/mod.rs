//! Names, and what they lead to.

mod dependency_cycle;
mod destroy_provisioner_reference;
mod dynamic_iterator;
mod out_of_scope_symbol;
mod quoted_reference;
mod undefined_reference;
mod unused_attribute;
mod unused_declaration;
