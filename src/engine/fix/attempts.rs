//! Applies one batch of fixes, and takes back those that add an error.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Untouched;
use super::failures::{Failure, Failures, Trace};
use super::{Candidate, Change, Fixer, MAX_ROUNDS, edits};
use crate::diag::Edit;
use crate::engine::Error;
use crate::source::{FileId, Span, paths};

enum Attempt {
    /// With the files that changed.
    Kept(FxHashSet<FileId>),
    /// With the failures that it added.
    Undone(Failures),
    /// It was undone, as some file has turned out to be one that cannot be shown.
    Withheld,
}

impl Fixer<'_> {
    fn is_unfit_to_show(&self, file: FileId) -> bool {
        let change = self.changes.get(&self.sources().file(file).path);
        change.is_some_and(|it| !it.secret_lines.is_empty() && !(self.can_show)(it))
    }

    /// Applies as much of `batch` as adds no error, and returns the files that changed.
    pub(super) fn settle(&mut self, batch: &[Candidate]) -> Result<FxHashSet<FileId>, Error> {
        let added = match self.attempt(batch)? {
            Attempt::Kept(changed) => return Ok(changed),
            Attempt::Undone(added) => added,
            Attempt::Withheld => {
                let rest: Vec<_> =
                    batch.iter().copied().filter(|it| !self.is_withheld(it.fix)).collect();
                return if rest.is_empty() { Ok(FxHashSet::default()) } else { self.settle(&rest) };
            }
        };
        if let [only] = batch {
            let error =
                added.into_values().map(|failure| failure.message).min().unwrap_or_default();
            self.undone.insert(self.key(only.finding, only.fix), error);
            return Ok(FxHashSet::default());
        }
        // The fixes beside the errors are the likeliest cause.
        let dir = |file| paths::parent(&self.sources().file(file).path);
        let dirs: FxHashSet<_> = added.keys().map(|it| dir(it.file)).collect();
        let is_suspect =
            |it: &Candidate| it.fix.edits.iter().any(|it| dirs.contains(dir(it.span.file)));
        let (mut second, mut first): (Vec<_>, Vec<_>) = batch.iter().copied().partition(is_suspect);
        if first.is_empty() || second.is_empty() {
            first = batch.to_vec();
            second = first.split_off(batch.len() / 2);
        }
        let mut changed = self.settle(&first)?;
        second.retain(|it| it.fix.edits.iter().all(|it| !changed.contains(&it.span.file)));
        if !second.is_empty() {
            changed.extend(self.settle(&second)?);
        }
        Ok(changed)
    }

    /// Applies `batch`, and takes it back if that adds errors. One error often hides the next, so
    /// those that have fixes of their own get them first.
    fn attempt(&mut self, batch: &[Candidate]) -> Result<Attempt, Error> {
        let mut earlier = FxHashMap::<_, (String, _)>::default();
        self.latest = None;
        let mut added = self.apply(batch, &mut earlier);
        for _ in 0..MAX_ROUNDS {
            if added.keys().any(Trace::is_damage) {
                break;
            }
            let edited: FxHashSet<_> = earlier.keys().copied().collect();
            let unfit: Vec<_> = edited.iter().filter(|id| self.is_unfit_to_show(**id)).collect();
            if !unfit.is_empty() {
                self.withheld.extend(unfit);
                self.take_back(earlier);
                return Ok(Attempt::Withheld);
            }
            let mut report = self.check_around(&edited)?;
            added = std::mem::take(&mut report.traced);
            added.retain(|trace, failure| {
                failure.places.len() > self.known.get(trace).map_or(0, |known| known.places.len())
            });
            // A mere chance of failure counts against a fix only on a line that it wrote.
            let is_rewritten = |span: &Span| {
                let file = self.sources().file(span.file);
                let line = file.line_text(file.line_of(span.start()));
                earlier.get(&span.file).is_some_and(|it| !it.0.contains(line))
            };
            let tolerated: Failures;
            (added, tolerated) = added.into_iter().partition(|(trace, failure)| {
                trace.is_certain || failure.places.iter().any(is_rewritten)
            });
            if added.is_empty() {
                self.known.extend(tolerated);
                self.latest = Some((edited.clone(), report));
                return Ok(Attempt::Kept(edited));
            }

            let further =
                self.choose(&report, |it| added.contains_key(&Trace::of(self.sources(), it)));
            if further.is_empty() {
                break;
            }
            added.extend(self.apply(&further, &mut earlier));
        }
        self.take_back(earlier);
        Ok(Attempt::Undone(added))
    }

    fn take_back(&mut self, earlier: FxHashMap<FileId, (String, usize)>) {
        for (id, (text, fixes)) in earlier {
            self.set(id, text, |_| fixes);
        }
    }

    /// `earlier` gets the text and the count of fixes that each file had before its first change.
    /// Returns what the edits have changed besides what they were aimed at.
    fn apply(
        &mut self,
        batch: &[Candidate],
        earlier: &mut FxHashMap<FileId, (String, usize)>,
    ) -> Failures {
        let mut counts = FxHashMap::<_, usize>::default();
        for first in batch.iter().filter_map(|it| it.fix.edits.first()) {
            *counts.entry(first.span.file).or_default() += 1;
        }
        let files = edits::by_file(batch.iter().flat_map(|it| &it.fix.edits));
        let rewritten: Vec<_> = self.workspace.run(|this| {
            let rewrite = |(id, mut edits): (FileId, Vec<Edit>)| {
                edits.sort_by_key(|it| (it.span.start(), it.span.end()));
                Edit::drop_repeats(&mut edits);
                let file = this.sources().file(id);
                let untouched =
                    file.is_hcl().then(|| Untouched::by(&edits, this.documents().parse(file)));
                (id, edits::apply(file, edits), untouched)
            };
            files.into_par_iter().map(rewrite).collect()
        });
        let mut to_compare = Vec::new();
        for (id, text, untouched) in rewritten {
            let file = self.sources().file(id);
            let fixes = self.changes.get(&file.path).map_or(0, |it| it.fixes);
            earlier.entry(id).or_insert_with(|| (file.text.clone(), fixes));
            self.set(id, text, |fixes| fixes + counts.get(&id).unwrap_or(&0));
            to_compare.extend(untouched.map(|untouched| (id, untouched)));
        }
        self.workspace.run(|this| {
            let damage = |(id, untouched): (FileId, Untouched)| {
                let name = untouched.lost_in(this.documents().parse(this.sources().file(id)))?;
                let message = format!("`{name}` would change too");
                Some((Trace::damage(id), Failure { message, ..Failure::default() }))
            };
            to_compare.into_par_iter().filter_map(damage).collect()
        })
    }

    fn set(&mut self, id: FileId, text: String, count: impl FnOnce(usize) -> usize) {
        let file = self.workspace.sources().file(id);
        let change = self.changes.entry(file.path.clone()).or_insert_with(|| Change {
            path: file.path.clone(),
            before: file.text.clone(),
            after: String::new(),
            fixes: 0,
            secret_lines: self.secret_lines.remove(&id).unwrap_or_default(),
        });
        (change.after, change.fixes) = (text.clone(), count(change.fixes));
        self.workspace.set_text(&change.path, Some(text.into_bytes()));
    }
}
