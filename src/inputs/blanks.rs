//! Text that stands where each user is meant to put a value.

/// Whether all of it is a blank, as `<your region>` is.
pub fn is_blank(text: &str) -> bool {
    let inside = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    inside.is_some_and(|words| !words.contains(['<', '>']))
}

/// Whether a value that a provider refuses only holds the place of a real one.
pub fn holds_place(text: &str) -> bool {
    const WORDS: [&str; 9] =
        ["xxx", "example", "change", "replace", "todo", "tbd", "your", "dummy", "<"];
    text.is_empty() || WORDS.iter().any(|word| text.to_lowercase().contains(word))
}

/// Whether a default that a validation refuses is there to make its user choose.
pub fn asks_for_choice(default: &str) -> bool {
    const WORDS: [&str; 7] = ["<", "change", "replace", "todo", "unset", "invalid", "none"];
    WORDS.iter().any(|word| default.to_lowercase().contains(word))
}

/// Whether the text of a sample file seems to have any.
pub(super) fn are_in(sample: &str) -> bool {
    ["\"<", "${", "\"your", "\"YOUR", "= \"\""].iter().any(|blank| sample.contains(blank))
}
