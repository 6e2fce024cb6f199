//! Quick looks at a file's text, which tell whether it is worth parsing for some purpose.
//!
//! Each may find too much, as it knows nothing of comments and strings, but never too little.

use memchr::memmem;

use crate::source::SourceFile;

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// The text after each use of `word` as a whole name, without leading blanks.
fn after<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = &'t str> {
    memmem::find_iter(text.as_bytes(), word).filter_map(move |at| {
        let (before, rest) = (&text.as_bytes()[..at], &text[at + word.len()..]);
        let neighbours = before.last().into_iter().chain(rest.as_bytes().first());
        (!neighbours.copied().any(is_name_byte)).then(|| rest.trim_start_matches([' ', '\t']))
    })
}

/// JSON can spell any name with escapes.
fn is_opaque(file: &SourceFile) -> bool {
    file.is_json() && file.text.contains("\\u")
}

/// Whether the file may hold the name `word`.
pub fn may_name(file: &SourceFile, word: &str) -> bool {
    is_opaque(file) || after(&file.text, word).next().is_some()
}

/// Each dotted name that starts with `prefix`, with its offset.
pub fn paths<'f>(file: &'f SourceFile, prefix: &'f str) -> impl Iterator<Item = (usize, &'f str)> {
    memmem::find_iter(file.text.as_bytes(), prefix).map(|at| {
        let is_part = |it: &u8| is_name_byte(*it) || *it == b'.' || !it.is_ascii();
        (at, &file.text[at..at + file.text[at..].bytes().take_while(is_part).count()])
    })
}

/// Whether the file may hold a block of this type.
pub fn may_have_block(file: &SourceFile, kind: &str) -> bool {
    let starts_header = |rest: &str| rest.starts_with(['{', '"', '/']) || kind != "cloud";
    is_opaque(file) || after(&file.text, kind).any(starts_header)
}

/// Whether the file may set the argument `name` to true.
pub fn may_switch_on(file: &SourceFile, name: &str) -> bool {
    let is_true = |rest: &str| {
        let value = rest.trim_start_matches([' ', '\t', '\r', '\n', '=', ':', '"', '(']);
        value.starts_with("true") || value.starts_with("/*")
    };
    is_opaque(file) || after(&file.text, name).any(is_true)
}

/// Each string that may be the `source` of a module call, or `None` if it takes parsing to tell.
pub fn sources(file: &SourceFile) -> Option<Vec<&str>> {
    if file.is_json() {
        return (!may_name(file, "module")).then(Vec::new);
    }
    let mut found = Vec::new();
    for rest in after(&file.text, "source") {
        let value = rest.strip_prefix('=').map(|it| it.trim_start_matches([' ', '\t']));
        match value.map(|it| it.split_at_checked(1).unwrap_or_default()) {
            None if rest.starts_with("/*") => return None,
            Some(("(" | "<" | "/", _)) => return None,
            Some(("\"", text)) => {
                let text = text.split(['"', '\n']).next().unwrap_or(text);
                if text.contains('\\') {
                    return None;
                }
                found.extend((!text.contains("${")).then_some(text));
            }
            _ => {}
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::source::Sources;

    #[test]
    fn sources_are_found_or_left_to_the_parser() {
        let files = Sources::default();
        let sources = |text: &str| super::sources(files.add(Path::new("a.tf"), text.into()));
        let plain =
            "resource \"a\" \"b\" {\n  source_dir = \"x\"\n}\nmodule \"m\" { source=\"../m\" }";
        assert_eq!(sources(plain), Some(vec!["../m"]));
        for unusual in ["source = (\"./m\")", "source /**/ = \"./m\"", "source = \"\\u002e/m\""] {
            assert_eq!(sources(unusual), None, "{unusual}");
        }
    }
}
