//! A unified diff of what fixing would change.

use std::ffi::OsStr;
use std::fmt::Write;
use std::path::Path;

use similar::{Algorithm, DiffOp, DiffTag};

/// Lines of context, in order of preference. `git apply` needs at least one.
const CONTEXTS: [usize; 2] = [3, 1];

/// The patch for one file, or `None` if it cannot do without a line that `is_secret`. Lines count
/// from 0 in `before`.
pub fn patch(
    path: &Path,
    before: &str,
    after: &str,
    is_secret: impl Fn(usize) -> bool,
) -> Option<String> {
    // To git, only a line feed ends a line.
    let [old, new] = [before, after].map(|it| it.split_inclusive('\n').collect::<Vec<_>>());
    let operations = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let is_harmless = |hunks: &Vec<Vec<DiffOp>>| {
        !hunks.iter().flatten().flat_map(DiffOp::old_range).any(&is_secret)
    };
    let mut choices =
        CONTEXTS.iter().map(|lines| similar::group_diff_ops(operations.clone(), *lines));
    let hunks = choices.find(is_harmless)?;

    let mut text = format!("--- {}\n+++ {}\n", name("a", path), name("b", path));
    for hunk in hunks {
        let _ = writeln!(text, "{}", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for (tag, old_range, new_range) in hunk.iter().map(DiffOp::as_tag_tuple) {
            let is_kept = tag == DiffTag::Equal;
            let old = old[old_range].iter().map(|line| (if is_kept { ' ' } else { '-' }, line));
            let new = new[new_range].iter().filter(|_| !is_kept).map(|line| ('+', line));
            for (sign, line) in old.chain(new) {
                let ending =
                    if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                let _ = write!(text, "{sign}{line}{ending}");
            }
        }
    }
    Some(text)
}

/// A path as git writes it in a header.
fn name(side: &str, path: &Path) -> String {
    let parts: Vec<_> =
        std::iter::once(side.as_ref()).chain(path).map(OsStr::as_encoded_bytes).collect();
    let bytes = parts.join(&b'/');
    let needs_escape = |byte: u8| byte.is_ascii_control() || matches!(byte, b'"' | b'\\');
    if let Ok(path) = str::from_utf8(&bytes)
        && !path.bytes().any(needs_escape)
    {
        return format!("{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let escape = |byte: u8| match byte {
        _ if needs_escape(byte) || !byte.is_ascii() => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", bytes.into_iter().map(escape).collect::<String>())
}
