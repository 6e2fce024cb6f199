//! `--fix` and `--diff`.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::check::Session;
use super::{Error, Outcome, print, progress, tell, write};
use crate::diag::Safety;
use crate::engine::{Change, Preview, Report};
use crate::report::{patch, printable};
use crate::source::paths;

impl Session<'_> {
    fn allowed(&self) -> Safety {
        if self.args.fixes.allows_unsafe { Safety::Unsafe } else { Safety::Safe }
    }

    pub(super) fn fix_in_memory(&mut self) -> Result<(Report, Vec<Change>), Error> {
        let allowed = self.allowed();
        let fix = || self.workspace.fix(&self.settings, &self.paths, allowed);
        Ok(progress::shown_during(&self.settings.progress, fix)?)
    }

    /// Fixes and writes the files. The report is about what the disk then holds.
    pub(super) fn fix(&mut self) -> Result<Report, Error> {
        let mut failures = Vec::new();
        loop {
            let (mut report, changes) = self.fix_in_memory()?;
            let written = write::write_changes(&changes);
            for change in &changes {
                self.workspace.set_text(&change.path, None);
            }
            let Err(refusals) = written else {
                self.settings.frozen.clear();
                report.failures.append(&mut failures);
                report.fixed = changes.iter().map(|change| change.fixes).sum();
                return Ok(report);
            };
            // Other fixes may rely on the ones that are refused, so all are worked out again.
            for (path, error) in refusals {
                self.settings.frozen.push(path.clone());
                failures.push((path, format!("not fixed, and left as it was: {error}")));
            }
        }
    }

    pub(super) fn diff(&mut self) -> Result<Outcome, Error> {
        let allowed = self.allowed();
        let can_show = |change: &Change| patch_of(change, &change.path).is_some();
        let preview = || self.workspace.preview(&self.settings, &self.paths, allowed, can_show);
        let Preview { report, changes, withheld } =
            progress::shown_during(&self.settings.progress, preview)?;
        for path in withheld {
            let path = paths::relative(&path, &self.settings.working_dir);
            tell("note", &format!("{path}: left out, as its patch would show a secret"));
        }
        let text = self.patch(&changes);
        let held_back = report.fixable(Safety::Unsafe) - report.fixable(allowed);
        let text = if io::stdout().is_terminal() { printable(&text) } else { text };
        print(|out| out.write_all(text.as_bytes()))?;
        if held_back > 0 {
            tell("note", &format!("{held_back} more can be fixed with --unsafe-fixes"));
        }
        let report = self.folded(report);
        self.write_reports(&report)?;
        Ok(self.conclude(&report))
    }

    fn patch(&self, changes: &[Change]) -> String {
        // `git apply` takes no path that leads upward.
        let is_above_all = |dir: &&Path| changes.iter().all(|change| change.path.starts_with(dir));
        let here = &*self.settings.working_dir;
        let base = here.ancestors().find(is_above_all).unwrap_or(here);
        if base != here {
            tell("note", &format!("apply the patch in `{}`", paths::relative(base, here)));
        }
        let of_file = |it: &Change| patch_of(it, it.path.strip_prefix(base).unwrap_or(&it.path));
        changes.iter().filter_map(of_file).collect()
    }
}

/// `None` if it would show a secret.
fn patch_of(change: &Change, path: &Path) -> Option<String> {
    patch(path, &change.before, &change.after, |line| change.secret_lines.contains(&line))
}
