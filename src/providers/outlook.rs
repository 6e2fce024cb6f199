//! Whether a version that tfsift has not seen would take what all others refuse.

use crate::diag::wording::{nearest, slip_for};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlook {
    /// No version would, as with a misspelling or a string for a list.
    Hopeless,
    Possible,
    /// Nothing speaks against it, as with a name that is like no other.
    Open,
    /// The same, and versions take it and drop it again, so only the very version can tell.
    Fleeting,
}

/// Shorter words differ from their siblings by one letter, as `GRS` does from `GZRS`.
const MIN_MISSPELT: usize = 5;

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

    /// For a `word` that is none of the `known`, in a list that grows.
    pub fn of_word<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Self {
        let is_slip = |other: &str| {
            let parts = |text| str::split(text, |it: char| !it.is_alphanumeric());
            let mut changed =
                parts(other).filter(|part| !parts(word).any(|it| it.eq_ignore_ascii_case(part)));
            slip_for(word, [other]).is_some()
                && strsim::osa_distance(&letters(word), &letters(other)) == 1
                && changed
                    .all(|part| part.len() >= MIN_MISSPELT && part.chars().all(char::is_alphabetic))
        };
        let each = known.into_iter().map(|other| match () {
            () if word.is_empty() => Self::Possible,
            () if letters(word.trim()) == letters(other) => Self::Hopeless,
            () if !is_slip(other) => Self::Fleeting,
            () if stem(&word.to_lowercase()) == stem(&other.to_lowercase()) => Self::Possible,
            () => Self::Hopeless,
        });
        each.min().unwrap_or(Self::Fleeting)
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

    #[test]
    fn a_new_word_is_no_misspelling() {
        let known = ["python3.12", "Standard_GRS", "Standard_D2s_v5", "PROVISIONED", "eu-west-1"];
        for word in ["python3.13", "Standard_GZRS", "Standard_D2ds_v5", "eu-west-4", "ON_DEMAND"] {
            assert_eq!(Outlook::of_word(word, known), Outlook::Fleeting, "{word}");
        }
        for word in ["provisioned", "PROVISONED", "Standrad_GRS", "Standard-GRS"] {
            assert_eq!(Outlook::of_word(word, known), Outlook::Hopeless, "{word}");
        }
    }
}
