//! Valid code with a tell-tale shape.

mod bool_default_for_string;
mod duplicate_list_element;
mod mismatched_guard;
mod short_circuit_version;
mod unused_attribute;
