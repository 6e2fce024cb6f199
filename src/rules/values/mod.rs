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
use crate::diag::wording::{did_you_mean, names, related};
use crate::value::Value;

/// Help for a key or attribute that `collection` lacks.
fn existing_keys(cx: &Reporter, collection: &Value, wanted: &str) -> Option<String> {
    let keys = cx.keys(collection);
    let listed = (!keys.is_empty()).then(|| format!("it has {}", names(&keys)));
    related(wanted, keys).map(did_you_mean).or(listed)
}
