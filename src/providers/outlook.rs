//! Whether a version that tfsift has not seen would take what all others refuse.

use crate::diag::wording::{nearest, slip_for};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlook {
    /// No version would, as with a misspelling or a string for a list.
    Hopeless,
    Possible,
    /// Nothing speaks against it, as with a name that is like no other.
    Open,
}

impl Outlook {
    /// For a `name` that is none of the `known`.
    pub fn of_name<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Self {
        let near = known.into_iter().filter(|other| nearest(name, [*other]).is_some());
        let each = near.map(|other| match () {
            // Providers do add names that differ from a sibling in this way.
            () if stem(name) == stem(other) => Self::Possible,
            () if strsim::osa_distance(&letters(name), &letters(other)) <= 1 => Self::Hopeless,
            () if slip_for(name, [other]).is_some() => Self::Possible,
            () => Self::Open,
        });
        let found: Vec<_> = each.filter(|outlook| *outlook != Self::Open).collect();
        found.into_iter().max().unwrap_or(Self::Open)
    }
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], "")
}

/// The name without plurals and digits.
fn stem(name: &str) -> Vec<String> {
    let singular = |word: &str| match word.strip_suffix("ies") {
        Some(rest) => format!("{rest}y"),
        None if word.ends_with("sses") => word[..word.len() - "es".len()].to_owned(),
        None if word.ends_with("ss") => word.to_owned(),
        None => word.strip_suffix('s').unwrap_or(word).to_owned(),
    };
    name.split('_')
        .map(|word| singular(&word.replace(|letter: char| letter.is_ascii_digit(), "")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::Outlook;

    #[test]
    fn names_are_told_from_those_that_a_provider_might_add() {
        let known = ["name", "instance_type", "ipv4_address", "policy", "min_size"];
        for (name, outlook) in [
            ("nmae", Outlook::Hopeless),
            ("instanceType", Outlook::Hopeless),
            ("instance_types", Outlook::Possible),
            ("ipv6_address", Outlook::Possible),
            ("max_size", Outlook::Open),
            ("warm_pool", Outlook::Open),
        ] {
            assert_eq!(Outlook::of_name(name, known), outlook, "{name}");
        }
    }
}
