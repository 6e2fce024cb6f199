//! `--write-baseline`.

use std::path::{Path, PathBuf};

use super::check::Session;
use super::{Error, Outcome, print, write};
use crate::config::{BASELINE_NAME, BaselineChoice, Policies};
use crate::diag::wording::count;
use crate::engine::{self, Baseline, Identifier, Report};
use crate::source::{ReadError, paths};

impl Session<'_> {
    /// Replaces the entries for what was checked, and keeps all others.
    pub(super) fn write_baseline(&mut self, named: Option<&PathBuf>) -> Result<Outcome, Error> {
        let chosen = std::mem::replace(&mut self.settings.baseline, BaselineChoice::None);
        let report = self.check()?;
        self.settings.baseline = chosen;
        let Some(root) = report.roots.first().filter(|_| report.failures.is_empty()) else {
            return Ok(self.conclude(&report));
        };
        let here = &self.settings.working_dir;
        let policies =
            Policies::read(&self.settings, self.workspace.sources(), root, &[], |_| true)
                .map_err(engine::Error::from)?;
        let path =
            named.cloned().or_else(|| policies.of(&root.join(BASELINE_NAME)).baseline.clone());
        let path = paths::resolve(&here.join(path.unwrap_or_else(|| BASELINE_NAME.into())));

        let mut baseline = self.earlier_baseline(&path)?;
        let is_narrowed =
            self.settings.choice.select.is_some() || !self.settings.choice.ignore.is_empty();
        baseline.retain(|entry| {
            let path = Identifier::base(root).join(&entry.path);
            !was_checked(&report, &path) || (is_narrowed && !policies.of(&path).runs(&entry.rule))
        });
        let mut identifier = Identifier::new(self.workspace.documents(), &report.roots);
        baseline.replace(report.findings.iter().map(|it| identifier.identify(it)));
        let shown = paths::relative(&path, here);
        write::write(&path, baseline.text().as_bytes())
            .map_err(|source| Error::Write { path, source })?;
        print(|out| {
            writeln!(out, "Wrote {} to {shown}.", count(report.findings.len(), "finding"))
        })?;
        Ok(Outcome::Clean)
    }

    /// A file that is no baseline is never overwritten.
    fn earlier_baseline(&self, path: &Path) -> Result<Baseline, engine::Error> {
        let read = match self.workspace.sources().open(path) {
            Err(ReadError::Missing) => return Ok(Baseline::default()),
            Ok(file) if file.text.trim().is_empty() => return Ok(Baseline::default()),
            read => {
                read.map_err(|error| error.to_string()).and_then(|file| Baseline::parse(&file.text))
            }
        };
        read.map_err(|reason| engine::Error::Baseline {
            path: paths::relative(path, &self.settings.working_dir),
            reason,
        })
    }
}

fn was_checked(report: &Report, path: &Path) -> bool {
    report.checked.iter().any(|it| path.starts_with(it))
}
