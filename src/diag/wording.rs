//! Small pieces of English that many messages share.

use std::fmt::Display;

const MAX_LISTED: usize = 6;
const MAX_NAME_BYTES: usize = 200;

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let fold = |text: &str| text.to_lowercase().replace('-', "_");
    let limit = (name.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|it| *it != name && it.len().abs_diff(name.len()) <= limit)
        .filter(|it| missing_letters(it, name) <= limit && missing_letters(name, it) <= limit)
        .map(|it| (strsim::osa_distance(&fold(name), &fold(it)), it))
        .filter(|&(distance, _)| distance <= limit && distance < name.len())
        .min()
        .map(|(_, it)| it)
}

/// How many letters and digits of `word` are not in `other`. Each takes an edit, and they are far quicker to count.
fn missing_letters(word: &str, other: &str) -> usize {
    let places = |text| {
        let letters = str::bytes(text).filter(u8::is_ascii_alphanumeric);
        letters.map(|letter| usize::from(letter.to_ascii_lowercase()))
    };
    let mut spare = [0_i16; 128];
    places(other).for_each(|place| spare[place] += 1);
    let is_missing = |place: &usize| {
        spare[*place] -= 1;
        spare[*place] < 0
    };
    places(word).filter(is_missing).count()
}

/// The one candidate that `name` is surely a slip for, so that a fix may put it there. `max_size` is
/// no slip for `min_size`, nor `ipv6` for `ipv4`, nor `zone_a` for `zone_b`.
pub fn slip_for<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let tags = |text: &str| {
        let initials = text.split(['-', '_', '.']).filter(|it| it.len() == 1).flat_map(str::chars);
        text.chars().filter(char::is_ascii_digit).chain(initials).collect::<String>().to_lowercase()
    };
    let has_like_words = |other: &str| {
        let [ours, theirs] = [name, other].map(|it| it.split(['-', '_']).collect::<Vec<_>>());
        let is_like = |(a, b): (&&str, &&str)| {
            strsim::osa_distance(a, b) <= 1 || a.starts_with(b) || b.starts_with(a)
        };
        ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_like)
    };
    let mut slips = candidates.into_iter().filter(|it| {
        nearest(name, [*it]).is_some()
            && tags(name) == tags(it)
            && (strsim::osa_distance(&letters(name), &letters(it)) <= 1 || has_like_words(it))
    });
    slips.next().filter(|first| slips.all(|it| it == *first))
}

/// As [`nearest`], or else the one candidate that adds words to `name` or drops some from it.
pub fn related<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let candidates: Vec<_> = candidates.into_iter().collect();
    nearest(name, candidates.iter().copied()).or_else(|| {
        let extends = |long: &str, short: &str| {
            short.len() >= 3 && long != short && (long.starts_with(short) || long.ends_with(short))
        };
        let mut kin = candidates.iter().filter(|it| extends(it, name) || extends(name, it));
        kin.next().copied().filter(|_| kin.next().is_none())
    })
}

pub fn did_you_mean(name: impl Display) -> String {
    format!("did you mean `{name}`?")
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "`a`, `b` and `c`", cut short when there are many.
pub fn names<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    joined(items, |item| format!("`{item}`"), "and")
}

/// "`a`, `b` or `c`", cut short when there are many.
pub fn choices<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    joined(items, |item| format!("`{item}`"), "or")
}

/// "a, b and c", cut short when there are many.
pub fn list(items: Vec<String>) -> String {
    joined(items, |item| item, "and")
}

/// Those that are only counted are not spelt, nor gone through if their number is known.
fn joined<T>(
    all: impl IntoIterator<Item = T>,
    spell: impl Fn(T) -> String,
    conjunction: &str,
) -> String {
    let mut rest = all.into_iter().fuse();
    let mut items: Vec<_> = rest.by_ref().take(MAX_LISTED).map(spell).collect();
    let left = match rest.size_hint() {
        (least, Some(most)) if least == most => least,
        _ => rest.count(),
    };
    if left > 0 {
        let more = left + 1;
        items.truncate(MAX_LISTED - 1);
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// Code with a comma wherever only a line break parts two items of an object, and without its lines of comment.
pub fn with_commas(code: &str) -> String {
    let lines = code
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"));
    let is_item = |line: &str| {
        let key = line
            .split_once('=')
            .filter(|(_, value)| !value.starts_with(['=', '>']))
            .map(|(key, _)| key.trim_end());
        key.is_some_and(|key| {
            !key.is_empty()
                && key.chars().all(|letter| letter.is_alphanumeric() || "_-\"".contains(letter))
        })
    };
    lines.take(MAX_NAME_BYTES).fold(String::new(), |text, line| {
        let lacks_comma = is_item(line)
            && !text.is_empty()
            && !text.ends_with(['{', '(', '[', ','])
            && !code.starts_with("<<");
        let gap = if lacks_comma { "," } else { "" };
        format!(
            "{text}{gap}\n{}",
            line.split_once('=')
                .filter(|_| is_item(line))
                .map_or(line.to_owned(), |(key, value)| format!("{} ={value}", key.trim_end()))
        )
    })
}

/// `text` on one line of at most `width` characters.
pub fn abridge(text: &str, width: usize) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.take(width).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(width) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_close_names() {
        assert_eq!(nearest("lenght", ["length", "lower"]), Some("length"));
        assert_eq!(nearest("Max-Sizes", ["max_size"]), Some("max_size"));
        assert_eq!(nearest("größe", ["grösse"]), Some("grösse"));
        assert_eq!(nearest("a", ["b"]), None);
        assert_eq!(nearest("region", ["zone"]), None);
        assert_eq!(related("retries", ["max_retries", "name"]), Some("max_retries"));
    }

    #[test]
    fn a_slip_swaps_no_word_and_leaves_no_choice() {
        assert_eq!(slip_for("is_encrypt", ["is_encrypted"]), Some("is_encrypted"));
        assert_eq!(slip_for("instanceType", ["instance_type"]), Some("instance_type"));
        assert_eq!(slip_for("regoin", ["region", "zone"]), Some("region"));
        assert_eq!(slip_for("port", ["ports", "sort"]), None);
        for (name, other) in [("max_size", "min_size"), ("ipv6", "ipv4"), ("zone_a", "zone_b")] {
            assert_eq!(slip_for(name, [other]), None);
        }
    }

    #[test]
    fn long_lists_are_cut() {
        assert_eq!(names(["a", "b", "c"]), "`a`, `b` and `c`");
        assert_eq!(names(1..=8), "`1`, `2`, `3`, `4`, `5` and 3 more");
    }
}
