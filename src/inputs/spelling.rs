//! Text with holes, for what a command, a secret or an unknown variable fills in.
//!
//! A hole is one character from a private-use plane. Holes for the same name are equal.

use std::hash::{BuildHasher, BuildHasherDefault};
use std::path::{Path, PathBuf};

use crate::limits::Limit;
use crate::source::{FileSystem, paths};

const FIRST_HOLE: u32 = 0xF_0000;
const HOLES: u32 = 0xFFFD;

/// The hole for the unknown thing called `name`.
pub fn hole(name: &str) -> String {
    let hash = BuildHasherDefault::<rustc_hash::FxHasher>::default().hash_one(name);
    char::from_u32(FIRST_HOLE + u32::try_from(hash % u64::from(HOLES)).unwrap_or(0))
        .into_iter()
        .collect()
}

pub fn is_hole(character: char) -> bool {
    (FIRST_HOLE..FIRST_HOLE + HOLES).contains(&u32::from(character))
}

pub fn has_hole(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_hole)
}

/// The inside of a text that is one `${{ }}`.
pub fn sole_expression(text: &str) -> Option<&str> {
    let inside = text.trim().strip_prefix("${{")?.strip_suffix("}}")?;
    Some(inside.trim()).filter(|inside| !inside.contains("${{"))
}

/// The first `$NAME`, `${..}`, `$(..)` or `${{ .. }}` of a value, or else its first word.
pub fn first_substitution(text: &str) -> &str {
    let rest = &text[text.find('$').unwrap_or_default()..];
    let end = if rest.starts_with("${{") {
        rest.find("}}").map(|at| at + 2)
    } else if rest.starts_with("${") || rest.starts_with("$(") {
        rest.find(['}', ')']).map(|at| at + 1)
    } else {
        rest.find([' ', ',', ']', '}', '"', '\''])
    };
    &rest[..end.unwrap_or(rest.len())]
}

/// The words of an address such as `module.a["x"].b.c`, without its keys.
pub fn address_words(text: &str) -> Vec<&str> {
    let outside_keys = text.split('[').map(|part| part.rsplit(']').next().unwrap_or(part));
    outside_keys.flat_map(|part| part.split('.')).filter(|word| !word.is_empty()).collect()
}

/// Whether to fill in the references in `text`, which `depth` others have led to.
pub fn is_cheap_to_expand(text: &str, depth: usize) -> bool {
    let most = Limit::References.value();
    depth < most && (depth == 0 || text.matches('$').count() <= most)
}

/// What some holes have turned out to be.
#[derive(Clone, Default)]
pub struct Filling(Vec<(char, String)>);

impl Filling {
    pub fn apply(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (hole, value)| text.replace(*hole, value))
    }

    /// The existing paths inside `root` that `pattern` can mean, where a hole matches within one name.
    pub fn matches(
        &self,
        files: &dyn FileSystem,
        pattern: &Path,
        root: &Path,
    ) -> Result<Vec<(PathBuf, Self)>, Limit> {
        let pattern = paths::normalize(Path::new(&self.apply(&pattern.to_string_lossy())));
        let Ok(inside) = pattern.strip_prefix(root) else { return Ok(Vec::new()) };
        let mut found = vec![(root.to_owned(), self.clone())];
        let ends_in_hole = has_hole(paths::file_name(inside));
        for part in inside {
            found = found
                .iter()
                .flat_map(|(dir, filling)| filling.entries(files, dir, &part.to_string_lossy()))
                .collect();
            Limit::PathMatches.admit(found.len())?;
        }
        // What has just been listed is there.
        found.retain(|(path, _)| ends_in_hole || files.exists(path));
        Ok(found)
    }

    fn entries(&self, files: &dyn FileSystem, dir: &Path, part: &str) -> Vec<(PathBuf, Self)> {
        let part = self.apply(part);
        let Some(hole) = part.chars().find(|it| is_hole(*it)) else {
            return vec![(dir.join(part), self.clone())];
        };
        let (before, after) = (
            part.split(is_hole).next().unwrap_or_default(),
            part.rsplit(is_hole).next().unwrap_or_default(),
        );
        let is_single = part.matches(is_hole).count() == 1;
        let fill = |name: &str| {
            let value = name
                .strip_prefix(before)?
                .strip_suffix(after)
                .filter(|it| !it.is_empty() && !name.starts_with('.'))?;
            let mut filling = self.clone();
            filling.0.extend(is_single.then(|| (hole, value.to_owned())));
            Some((dir.join(name), filling))
        };
        files.list(dir).iter().filter_map(|entry| fill(paths::file_name(&entry.path))).collect()
    }
}

/// Each stretch of `text` that could be a name.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it))
}

/// Replaces each `open ... close` in `text` with what `fill` makes of the inside.
pub fn substitute(text: &str, open: &str, close: &str, fill: impl Fn(&str) -> String) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, (inside, after))) =
        rest.split_once(open).and_then(|(before, it)| Some((before, it.split_once(close)?)))
    {
        result.extend([before, &fill(inside.trim())]);
        rest = after;
    }
    result + rest
}

/// Replaces `$NAME` and `${...}` as compose files and GitLab do, where `$$` is a dollar sign.
pub fn expand_dollars(text: &str, lookup: impl Fn(&str) -> Option<String>) -> String {
    let fill = |name: &str| lookup(name).unwrap_or_else(|| hole(name));
    let expand = |piece: &str| {
        let braceless = substitute(piece, "${", "}", fill);
        let mut parts = braceless.split('$');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            match part.split_at(
                part.find(|it: char| !it.is_ascii_alphanumeric() && it != '_')
                    .unwrap_or(part.len()),
            ) {
                ("", rest) => format!("{text}${rest}"),
                (name, rest) => format!("{text}{}{rest}", fill(name)),
            }
        })
    };
    text.split("$$").map(expand).collect::<Vec<_>>().join("$")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dollars_become_values_or_holes() {
        let lookup = |name: &str| (name == "A").then(|| "1".to_owned());
        assert_eq!(expand_dollars("$A-${A}-$$A-$B", lookup), format!("1-1-$A-{}", hole("B")));
    }
}
