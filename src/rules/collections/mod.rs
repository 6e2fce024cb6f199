//! Lists, sets, maps and objects, and reading from them.

mod duplicate_key;
mod duplicate_list_element;
mod empty_list_equality;
mod index_into_set;
mod ineffective_fallback;
mod invalid_index;
mod mismatched_guard;
mod set_to_list;
mod stray_space_in_key;
mod unsupported_attribute;
mod zipmap_over_set;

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
