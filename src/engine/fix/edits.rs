//! Applies edits to a text, and keeps the columns that `terraform fmt` had set up around them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diag::{Edit, Fix};
use crate::source::{FileId, SourceFile, Sources};
use crate::syntax::layout::{self, Line};

pub(super) fn by_file<'e>(edits: impl IntoIterator<Item = &'e Edit>) -> Vec<(FileId, Vec<Edit>)> {
    let (mut files, mut positions) = (Vec::<(_, Vec<_>)>::new(), FxHashMap::default());
    for edit in edits {
        let at = *positions.entry(edit.span.file).or_insert(files.len());
        files.extend((at == files.len()).then(|| (edit.span.file, Vec::new())));
        files[at].1.push(edit.clone());
    }
    files
}

/// How far from one fix its columns are followed. It keeps many fixes in one long run linear.
const MAX_NEIGHBOURS: usize = 100;

/// `edits` must be sorted, lie within `part`, and not overlap.
fn apply_within(text: &str, part: &Range<usize>, edits: &[Edit]) -> String {
    let (mut result, mut kept) = (String::with_capacity(part.len()), part.start);
    for edit in edits {
        result += &text[kept..edit.span.start()];
        result += &edit.text;
        kept = edit.span.end();
    }
    result + &text[kept..part.end]
}

/// The text of `file` after `edits`, which must be sorted and not overlap.
pub fn apply(file: &SourceFile, mut edits: Vec<Edit>) -> String {
    if file.is_hcl() {
        edits = align(file, &(file.content_start()..file.text.len()), edits);
    }
    apply_within(&file.text, &(0..file.text.len()), &edits)
}

/// Where a range of the edited text comes from.
enum Origin {
    Kept(Range<usize>),
    /// A part of the text of one edit.
    Edit(usize, Range<usize>),
    Both,
}

/// Maps ranges of an edited text back. It holds the range of each edit's text in there.
struct Origins<'e> {
    offset: usize,
    edits: &'e [Edit],
    placed: Vec<Range<usize>>,
}

impl<'e> Origins<'e> {
    fn new(offset: usize, edits: &'e [Edit]) -> Self {
        let (mut old_end, mut new_end) = (offset, 0);
        let place = |edit: &Edit| {
            let start = new_end + edit.span.start() - old_end;
            (old_end, new_end) = (edit.span.end(), start + edit.text.len());
            start..new_end
        };
        Self { offset, edits, placed: edits.iter().map(place).collect() }
    }

    fn of(&self, range: &Range<usize>) -> Origin {
        let next = self.placed.partition_point(|it| it.end <= range.start);
        match self.placed.get(next).filter(|it| it.start < range.end) {
            Some(placed) if placed.start <= range.start && range.end <= placed.end => {
                Origin::Edit(next, range.start - placed.start..range.end - placed.start)
            }
            Some(_) => Origin::Both,
            None => {
                let previous = next.checked_sub(1);
                let (old, new) = previous.map_or((self.offset, 0), |at| {
                    (self.edits[at].span.end(), self.placed[at].end)
                });
                Origin::Kept(old + range.start - new..old + range.end - new)
            }
        }
    }
}

/// Adds the edits that line the columns in `part` up again. A column that was ragged stays so.
fn align(file: &SourceFile, part: &Range<usize>, mut edits: Vec<Edit>) -> Vec<Edit> {
    let is_off = |gap: &layout::Gap| gap.range.len() != gap.wanted;
    let before = layout::columns(&file.text[part.clone()]);
    let ragged = before.iter().filter(|it| it.iter().any(is_off)).flatten();
    let ragged: FxHashSet<_> = ragged.map(|gap| part.start + gap.range.end).collect();

    let origins = Origins::new(part.start, &edits);
    let was_ragged = |gap: &layout::Gap| matches!(origins.of(&gap.range), Origin::Kept(old) if ragged.contains(&old.end));
    let mut after = layout::columns(&apply_within(&file.text, part, &edits));
    after.retain(|column| !column.iter().any(was_ragged));
    let mut gaps: Vec<_> = after.into_iter().flatten().filter(is_off).collect();
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.range.start));
    let gaps: Vec<_> =
        gaps.iter().map(|it| (origins.of(&it.range), " ".repeat(it.wanted))).collect();
    for (origin, blanks) in gaps {
        match origin {
            Origin::Kept(range) => edits.push(Edit::replace(file.span(range), blanks)),
            Origin::Edit(at, range) => edits[at].text.replace_range(range, &blanks),
            Origin::Both => {}
        }
    }
    edits.sort_by_key(|it| (it.span.start(), it.span.end()));
    edits
}

/// Gives the edits of single fixes as another program must make them, columns included.
pub struct Aligner<'s> {
    sources: &'s Sources,
    lines: FxHashMap<FileId, Vec<Line>>,
}

impl<'s> Aligner<'s> {
    pub fn new(sources: &'s Sources) -> Self {
        Self { sources, lines: FxHashMap::default() }
    }

    /// No two of the edits overlap or touch.
    pub fn edits(&mut self, fix: &Fix) -> Vec<Edit> {
        let mut all: Vec<Edit> = Vec::new();
        for (id, mut edits) in by_file(&fix.edits) {
            let file = self.sources.file(id);
            if let Some(part) = file.is_hcl().then(|| self.surroundings(file, &edits)).flatten() {
                edits = align(file, &part, edits);
            }
            for edit in edits {
                match all
                    .last_mut()
                    .filter(|it| it.span.file == id && it.span.end() == edit.span.start())
                {
                    Some(last) => {
                        *last = Edit::replace(
                            last.span.to(edit.span),
                            format!("{}{}", last.text, edit.text),
                        );
                    }
                    None => all.push(edit),
                }
            }
        }
        all
    }

    /// The lines of `edits`, and those that share a column with them.
    fn surroundings(&mut self, file: &SourceFile, edits: &[Edit]) -> Option<Range<usize>> {
        let lines = self.lines.entry(file.id).or_insert_with(|| layout::lines(&file.text));
        let line_of = |offset| lines.partition_point(|it| it.range.start <= offset) - 1;
        let (first, last) =
            (line_of(edits.first()?.span.start()), line_of(edits.last()?.span.end()));
        let above =
            lines[..first].iter().rev().take(MAX_NEIGHBOURS).take_while(|it| it.has_column());
        let below = lines[last + 1..].iter().take(MAX_NEIGHBOURS).take_while(|it| it.has_column());
        let (above, below) = (above.count(), below.count());
        let start = lines[first - above].range.start.max(file.content_start());
        (above.max(below) < MAX_NEIGHBOURS).then(|| start..lines[last + below].range.end)
    }
}
