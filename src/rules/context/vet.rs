//! What every fix has to go through, whichever rule made it.

use rustc_hash::FxHashMap;

use crate::diag::{Edit, Fix, Safety};
use crate::source::Sources;
use crate::syntax::layout;

/// Gives a fix its files' line endings, and makes it unsafe if it loses a comment. `None` if the
/// files are of a kind that is never edited.
pub(super) fn vet(sources: &Sources, mut fix: Fix) -> Option<Fix> {
    let mut removed = Vec::new();
    for edit in &mut fix.edits {
        let file =
            Some(sources.file(edit.span.file)).filter(|file| file.is_utf8 && !file.is_json())?;
        file.text.get(edit.span.range())?;
        removed.extend(layout::comments(&file.text, edit.span.range()).map(|it| &file.text[it]));
        // `terraform fmt` wants no blank between a word such as `in` and a parenthesis.
        let before = file.text[..edit.span.start()].trim_end_matches(' ');
        if edit.text.starts_with('(') && [" in", " if"].iter().any(|it| before.ends_with(it)) {
            edit.span = edit.span.with_range(before.len()..edit.span.end());
        }
        if edit.text.contains('\n') && file.line_ending(edit.span.start()) == "\r\n" {
            edit.text = edit.text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
    }
    let is_kept = |comment: &&str| {
        let words = comment.trim_matches(|it: char| "#/*".contains(it) || it.is_whitespace());
        let mut lines = words.lines().map(|line| line.trim().trim_start_matches('*').trim_start());
        lines.all(|line| fix.edits.iter().any(|it| it.text.contains(line)))
    };
    if !removed.iter().all(is_kept) {
        fix.safety = Safety::Unsafe;
    }
    let mut ends = FxHashMap::default();
    let overlaps = fix.edits.iter().any(|Edit { span, .. }| {
        ends.insert(span.file, span.end()).is_some_and(|end| end > span.start())
    });
    (!overlaps && !fix.edits.is_empty()).then_some(fix)
}
