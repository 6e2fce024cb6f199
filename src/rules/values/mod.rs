//! Types and values.

mod conditional_types;
mod constant_comparison;
mod count_index_shift;
mod disabled_instance_reference;
mod duplicate_key;
mod for_each_sensitive;
mod function_argument_type;
mod function_call_fails;
mod index_into_set;
mod ineffective_fallback;
mod invalid_index;
mod null_value;
mod operand_type;
mod perpetual_diff;
mod sensitive_output;
mod unknown_until_apply;
mod unsupported_attribute;

use super::Reporter;
use crate::diag::Remedy;
use crate::diag::wording::names;
use crate::source::Span;
use crate::value::Value;

/// Help for a key or attribute that `collection` lacks, and which is written within `read`.
fn existing_keys(cx: &Reporter, collection: &Value, read: Span, wanted: &str) -> Option<Remedy> {
    let keys = cx.keys(collection);
    let listed = (!keys.is_empty()).then(|| Remedy::advice(format!("it has {}", names(&keys))));
    cx.respelling(read, wanted, keys).or(listed)
}
