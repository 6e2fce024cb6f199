//! Keeps text from users' files from acting on whatever shows it.

use std::io::{self, Write};

use serde::Serialize;

/// Whether a terminal would act on `character`, or show the text around it out of order.
pub(super) fn is_unsafe(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(
            character,
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// `text` with nothing in it that a terminal would act on, or that XML refuses.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(is_unsafe, "\u{fffd}")
}

pub(super) fn one_line(text: &str) -> String {
    printable(text).replace('\n', " ")
}

/// Writes JSON with every unsafe character as an escape, which JSON asks of only some.
pub(super) fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    let mut written = 0;
    if !text.is_ascii() || text.contains('\u{7f}') {
        for (at, character) in text.char_indices().filter(|it| is_unsafe(it.1)) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(character))?;
            written = at + character.len_utf8();
        }
    }
    writeln!(out, "{}", &text[written..])
}
