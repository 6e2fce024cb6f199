//! `--fix` and `--diff`.

use std::io::{self, IsTerminal};
use std::path::Path;

use rustc_hash::FxHashSet;

use super::check::Session;
use super::{Error, Outcome, print, progress, tell, write};
use crate::diag::Safety;
use crate::engine::{Change, Report};
use crate::report::{patch, printable};
use crate::source::paths;

impl Session<'_> {
    pub(super) fn fix_in_memory(&mut self) -> Result<(Report, Vec<Change>), Error> {
        let allowed = if self.args.fixes.allows_unsafe { Safety::Unsafe } else { Safety::Safe };
        let fix = || self.workspace.fix(&self.settings, &self.paths, allowed);
        Ok(progress::shown_during(&self.settings.progress, fix)?)
    }

    /// Fixes and writes the files. The report is about what the disk then holds.
    pub(super) fn fix(&mut self) -> Result<Report, Error> {
        let (mut report, changes) = self.fix_in_memory()?;
        let (mut fixed, mut failures) = (0, Vec::new());
        for change in changes {
            let written = write::write_change(&change);
            self.workspace.set_text(&change.path, None);
            match written {
                Ok(()) => fixed += change.fixes,
                Err(error) => {
                    failures.push((change.path, format!("not fixed, and left as it was: {error}")));
                }
            }
        }
        if !failures.is_empty() {
            report = self.check()?;
            report.failures.append(&mut failures);
        }
        report.fixed = fixed;
        Ok(report)
    }

    pub(super) fn diff(&mut self) -> Result<Outcome, Error> {
        let (report, changes) = self.fix_in_memory()?;
        let held_back = report.fixable(Safety::Unsafe);
        // Which lines are secret is known from a check of the texts as they were.
        changes
            .iter()
            .for_each(|it| self.workspace.set_text(&it.path, Some(it.before.clone().into())));
        let report = if changes.is_empty() { report } else { self.check()? };
        // `git apply` takes no path that leads upward.
        let is_above_all = |dir: &&Path| changes.iter().all(|it| it.path.starts_with(dir));
        let here = &*self.settings.working_dir;
        let base = here.ancestors().find(is_above_all).unwrap_or(here);
        if base != here {
            tell("note", &format!("apply the patch in `{}`", paths::relative(base, here)));
        }
        let mut text = String::new();
        for change in &changes {
            let file = self.workspace.sources().find(&change.path);
            let secrets: FxHashSet<_> =
                file.into_iter().flat_map(|file| report.redactions.lines(file)).collect();
            let path = paths::relative(&change.path, base);
            match patch(&path, &change.before, &change.after, |line| secrets.contains(&line)) {
                Some(patch) => text += &patch,
                None => {
                    tell("note", &format!("{path}: left out, as its patch would show a secret"));
                }
            }
        }
        let text = if io::stdout().is_terminal() { printable(&text) } else { text };
        print(|out| out.write_all(text.as_bytes()))?;
        if held_back > 0 {
            tell("note", &format!("{held_back} more can be fixed with --unsafe-fixes"));
        }
        self.write_reports(&report)?;
        Ok(self.conclude(&report))
    }
}
