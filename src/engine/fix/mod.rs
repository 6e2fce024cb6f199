//! Applies fixes in memory, round after round, and undoes any that adds an error.

mod attempts;
mod comparison;
mod edits;
mod failures;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use edits::Aligner;
use failures::Trace;
pub(super) use failures::{Failures, trace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::surroundings;
use super::{Error, Report, Workspace};
use crate::config::{Scope, Settings};
use crate::diag::{Diagnostic, Edit, Fix, Safety};
use crate::source::{FileId, Sources};

/// Removing one unused declaration may leave the next unused, so this is generous.
pub const MAX_ROUNDS: usize = 100;

/// A file before and after all fixes.
pub struct Change {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
    /// How many findings were fixed in it.
    pub fixes: usize,
    /// The lines of `before` that hold secrets.
    pub secret_lines: FxHashSet<usize>,
}

/// What fixing would change.
pub struct Preview {
    /// Of the texts as they are.
    pub report: Report,
    pub changes: Vec<Change>,
    /// The files in which fixes are left out, as they could not be shown.
    pub withheld: Vec<PathBuf>,
}

/// Whether a change can be shown without its secret lines.
type CanShow = fn(&Change) -> bool;

#[derive(Clone, Copy)]
struct Candidate<'r> {
    finding: &'r Diagnostic,
    fix: &'r Fix,
}

struct Fixer<'f> {
    workspace: &'f mut Workspace,
    settings: Settings,
    paths: &'f [PathBuf],
    allowed: Safety,
    /// The failures that count against no fix: those from before any, and those tolerated since.
    known: Failures,
    /// The files that had a text laid over them before.
    unsaved: FxHashSet<PathBuf>,
    changes: BTreeMap<PathBuf, Change>,
    /// The error that each undone fix led to.
    undone: FxHashMap<FixKey, String>,
    /// The check of what the last attempt has edited, if that was kept.
    latest: Option<(FxHashSet<FileId>, Report)>,
    can_show: CanShow,
    /// Of each file that has any, until its first change takes them over.
    secret_lines: FxHashMap<FileId, FxHashSet<usize>>,
    withheld: FxHashSet<FileId>,
}

/// A finding, the argument and the line that it is in, and the title of its fix.
type FixKey = (Trace, String, String);

impl Workspace {
    /// Fixes what is `allowed` in the files at `paths`. The new texts stay laid over the disk, and
    /// the report is about them.
    pub fn fix(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
        allowed: Safety,
    ) -> Result<(Report, Vec<Change>), Error> {
        let (mut fixer, mut report) = Fixer::start(self, settings, paths, allowed, |_| true)?;
        for _ in 0..MAX_ROUNDS {
            if !fixer.work_through(&report)? {
                break;
            }
            report = fixer.workspace.check(settings, paths)?;
        }
        for finding in &mut report.findings {
            if let Some(error) = fixer.error_from(finding) {
                let help = finding.help.as_ref().map(|it| format!("{it}\n")).unwrap_or_default();
                finding.help =
                    Some(format!("{help}its fix was undone, as it leads to an error: {error}"));
                finding.fix = None;
            }
        }
        Ok((report, fixer.finish()))
    }

    /// The same changes, as far as they can be shown, with the texts put back.
    pub fn preview(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
        allowed: Safety,
        can_show: CanShow,
    ) -> Result<Preview, Error> {
        let (mut fixer, report) = Fixer::start(self, settings, paths, allowed, can_show)?;
        fixer.work_through(&report)?;
        let path = |id: &FileId| fixer.sources().file(*id).path.clone();
        let mut withheld: Vec<_> = fixer.withheld.iter().map(path).collect();
        withheld.sort();
        let changes = fixer.finish();
        changes
            .iter()
            .for_each(|change| self.set_text(&change.path, Some(change.before.clone().into())));
        Ok(Preview { report, changes, withheld })
    }
}

impl<'f> Fixer<'f> {
    fn start(
        workspace: &'f mut Workspace,
        settings: &Settings,
        paths: &'f [PathBuf],
        allowed: Safety,
        can_show: CanShow,
    ) -> Result<(Self, Report), Error> {
        let settings = Settings { traces_failures: true, ..settings.clone() };
        let mut report = workspace.check(&settings, paths)?;
        let (known, unsaved) = (
            std::mem::take(&mut report.traced),
            workspace.sources().fs().unsaved().cloned().collect(),
        );
        let lines = |id| (id, report.redactions.lines(workspace.sources().file(id)).collect());
        let secret_lines =
            report.redactions.spans().map(|span| span.file).collect::<FxHashSet<_>>();
        let fixer = Self {
            secret_lines: secret_lines.into_iter().map(lines).collect(),
            workspace,
            settings,
            paths,
            allowed,
            known,
            unsaved,
            can_show,
            changes: BTreeMap::new(),
            undone: FxHashMap::default(),
            latest: None,
            withheld: FxHashSet::default(),
        };
        Ok((fixer, report))
    }

    /// Applies the fixes of `report`, and those that they lead to. Says whether it has tried any.
    fn work_through(&mut self, report: &Report) -> Result<bool, Error> {
        let (mut later, mut may_retry, mut waiting) = (None, false, FxHashSet::default());
        for _ in 0..MAX_ROUNDS {
            let batch = self.choose(later.as_ref().unwrap_or(report), |_| true);
            if batch.is_empty() {
                if !std::mem::take(&mut may_retry) || self.undone.is_empty() {
                    break;
                }
                // What was undone may do no harm now that other fixes are in.
                self.undone.clear();
                continue;
            }
            let changed = self.settle(&batch)?;
            may_retry |= !changed.is_empty();
            waiting.extend(self.undone.keys().map(|(trace, ..)| trace.file));
            let tried = batch.iter().filter(|it| !self.is_withheld(it.fix));
            let tried = tried.flat_map(|it| &it.fix.edits).map(|edit| edit.span.file);
            let files: FxHashSet<_> = tried.chain(changed).chain(waiting.iter().copied()).collect();
            later = Some(match self.latest.take() {
                Some((checked, report)) if checked == files => report,
                _ => self.check_around(&files)?,
            });
        }
        Ok(later.is_some())
    }

    /// Checks what a change to `files` bears on.
    fn check_around(&mut self, files: &FxHashSet<FileId>) -> Result<Report, Error> {
        let mut settings = self.settings.clone();
        if matches!(settings.scope, Scope::Named) {
            settings.scope = Scope::Changed(
                files.iter().map(|file| self.sources().file(*file).path.clone()).collect(),
            );
        }
        self.workspace.check(&settings, self.paths)
    }

    fn finish(self) -> Vec<Change> {
        let (changes, undone): (_, Vec<_>) =
            self.changes.into_values().partition(|change| change.before != change.after);
        undone
            .iter()
            .filter(|change| !self.unsaved.contains(&change.path))
            .for_each(|change| self.workspace.set_text(&change.path, None));
        changes
    }
}

impl Fixer<'_> {
    fn sources(&self) -> &Sources {
        self.workspace.sources()
    }

    fn key(&self, finding: &Diagnostic, fix: &Fix) -> FixKey {
        let (span, documents) = (finding.primary.span, self.workspace.documents());
        let file = self.sources().file(span.file);
        let place = surroundings(documents, span) + file.line_text(file.line_of(span.start()));
        (Trace::of(self.sources(), finding), place, fix.title.clone())
    }

    fn error_from(&self, finding: &Diagnostic) -> Option<&String> {
        let fix = finding.fix.as_ref().filter(|_| !self.undone.is_empty())?;
        self.undone.get(&self.key(finding, fix))
    }

    fn is_withheld(&self, fix: &Fix) -> bool {
        fix.edits.iter().any(|edit| self.withheld.contains(&edit.span.file))
    }

    /// The fixes that neither overlap nor touch an earlier one. The others wait for the next round.
    fn choose<'r>(
        &self,
        report: &'r Report,
        is_wanted: impl Fn(&Diagnostic) -> bool,
    ) -> Vec<Candidate<'r>> {
        let mut taken = FxHashMap::<FileId, BTreeMap<usize, usize>>::default();
        let mut chosen = FxHashSet::default();
        let mut is_free = |fix: &'r Fix| {
            let collides = |edit: &Edit| {
                let last =
                    taken.get(&edit.span.file).and_then(|it| it.range(..=edit.span.end()).last());
                last.is_some_and(|(_, end)| *end >= edit.span.start())
            };
            if !fix.edits.iter().any(collides) {
                for Edit { span, .. } in &fix.edits {
                    taken.entry(span.file).or_default().insert(span.start(), span.end());
                }
                chosen.insert(&fix.edits);
            }
            // One fix may mend several findings.
            chosen.contains(&fix.edits)
        };
        let findings =
            report.findings.iter().filter(|it| is_wanted(it) && self.error_from(it).is_none());
        let candidates = findings.filter_map(|finding| {
            Some(Candidate { finding, fix: report.applicable(finding, self.allowed)? })
        });
        candidates.filter(|it| !self.is_withheld(it.fix) && is_free(it.fix)).collect()
    }
}
