//! Tells an instance type that cannot exist from one that may be new.

use serde::{Deserialize, Serialize};

use crate::providers::Outlook;
use crate::source::Name;

#[derive(Debug, Serialize, Deserialize)]
pub struct InstanceTypes {
    /// Sorted.
    pub names: Vec<Name>,
}

/// `db.m5` and `large` in `db.m5.large`.
fn family_and_size(name: &str) -> (&str, &str) {
    name.trim_end_matches(".search").rsplit_once('.').unwrap_or_default()
}

/// `db.m` and 5 in `db.m5d`.
fn series_and_generation(family: &str) -> Option<(&str, char)> {
    let (at, generation) = family.char_indices().find(|(_, it)| it.is_ascii_digit())?;
    Some((&family[..at], generation))
}

impl InstanceTypes {
    pub(super) fn has(&self, name: &str) -> bool {
        self.names.binary_search_by_key(&name, Name::as_str).is_ok() || name == "db.serverless"
    }

    /// For a `name` that it does not have.
    pub(super) fn outlook(&self, name: &str) -> Outlook {
        let (family, size) = family_and_size(name);
        let known = || self.names.iter().map(|it| family_and_size(it));
        let is_size = size.starts_with("metal")
            || size.strip_suffix("xlarge").is_some_and(|times| times.parse::<u32>().is_ok())
            || known().any(|(_, other)| other == size);
        let service = |family| str::split_once(family, '.').map(|(service, _)| service);
        let is_of_service = known().any(|(other, _)| service(other) == service(family));
        // A family gains no sizes once it has a successor.
        let is_closed = known().any(|(other, _)| other == family)
            && series_and_generation(family).is_some_and(|(series, generation)| {
                let mut others = known().filter_map(|(other, _)| series_and_generation(other));
                others.any(|(other, later)| other == series && later > generation)
            });
        let is_malformed =
            !is_size || !is_of_service || name.contains(|it: char| it.is_uppercase() || it == ' ');
        if is_malformed || is_closed { Outlook::Possible } else { Outlook::Open }
    }
}
