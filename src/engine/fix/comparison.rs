//! Compares the tree of a rewritten file with that of the original.

use rustc_hash::FxHashMap;

use crate::diag::Edit;
use crate::source::Name;
use crate::syntax::{Attribute, Document, Expr};

/// The arguments that some edits leave alone: each name and value, and how often it is there.
pub(super) struct Untouched(FxHashMap<(Name, u64), usize>);

fn tally<'d>(
    arguments: impl Iterator<Item = (&'d str, &'d Expr)>,
) -> FxHashMap<(Name, u64), usize> {
    let mut counts = FxHashMap::default();
    for (name, value) in arguments {
        *counts.entry((name.into(), value.form().digest())).or_default() += 1;
    }
    counts
}

fn pair(argument: &Attribute) -> (&str, &Expr) {
    (argument.name(), &argument.value)
}

impl Untouched {
    /// `edits` must be sorted.
    pub fn by(edits: &[Edit], document: &Document) -> Self {
        let is_untouched = |argument: &&Attribute| {
            let span = argument.span();
            let next = edits.partition_point(|edit| edit.span.end() < span.start());
            edits.get(next).is_none_or(|edit| edit.span.start() > span.end())
        };
        // Mending a syntax error may change how anything after it is read.
        Self(tally(
            document
                .body
                .all_attributes()
                .filter(|_| document.errors.is_empty())
                .filter(is_untouched)
                .map(pair),
        ))
    }

    /// One that `rewritten` lacks, or has with another value.
    pub fn lost_in(self, rewritten: &Document) -> Option<Name> {
        // A block may have become an object.
        let items = rewritten
            .body
            .all_attributes()
            .filter_map(|argument| argument.value.as_object())
            .flatten();
        let items = items.filter_map(|item| Some((item.key.as_text()?, &item.value)));
        let kept = tally(rewritten.body.all_attributes().map(pair).chain(items));
        let lost = self
            .0
            .into_iter()
            .filter(|(argument, count)| kept.get(argument).is_none_or(|kept| kept < count));
        lost.map(|((name, _), _)| name).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Documents;

    #[test]
    fn an_edit_that_swallows_its_neighbour_shows() {
        let documents = Documents::default();
        let parse = |name: &str, text: &str| {
            documents.parse(documents.sources.add(name.as_ref(), text.into()))
        };
        let before = parse("before.tf", "a = 1\nb = 2\nc = 3 /**/\n");
        let edits = [Edit::replace(before.body.attributes[0].value.span, "4")];
        let lost = |name, text| Untouched::by(&edits, before).lost_in(parse(name, text));
        assert_eq!(lost("good.tf", "a = 4\nb = 2\nc = 3\n"), None);
        assert_eq!(lost("bad.tf", "a = 4 /*\nb = 2\nc = 3 /**/\n").as_deref(), Some("b"));
    }
}
