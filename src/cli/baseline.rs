//! `--write-baseline`.

use std::collections::BTreeSet;
use std::path::Path;

use super::check::Session;
use super::{Error, Outcome, print, write};
use crate::config::BaselineChoice;
use crate::diag::wording::count;
use crate::engine::Recording;
use crate::source::paths;

impl Session<'_> {
    pub(super) fn write_baseline(&mut self, named: Option<&Path>) -> Result<Outcome, Error> {
        let chosen = std::mem::replace(&mut self.settings.baseline, BaselineChoice::None);
        let report = self.check()?;
        self.settings.baseline = chosen;
        if !report.failures.is_empty() {
            return Ok(self.conclude(&report));
        }
        // Another run may be writing the same files, so they are read anew once that has ended.
        let planned = self.workspace.record(&self.settings, &report, named)?;
        let dirs: BTreeSet<_> =
            planned.iter().map(|recording| paths::parent(&recording.path)).collect();
        let _locks = write::lock_all(dirs);
        for recording in &planned {
            self.workspace.set_text(&recording.path, None);
        }
        for recording in self.workspace.record(&self.settings, &report, named)? {
            let Recording { path, text, findings, is_configured } = recording;
            let shown = paths::relative(&path, &self.settings.working_dir);
            write::write(&path, text.as_bytes()).map_err(|source| Error::Write { path, source })?;
            print(|out| {
                writeln!(out, "Wrote {} to {shown}.", count(findings, "finding"))?;
                let hint =
                    "A check reads it with `--baseline`, or if tfsift.toml has it as `baseline`.";
                if is_configured || named.is_some() { Ok(()) } else { writeln!(out, "{hint}") }
            })?;
        }
        self.write_reports(&report)?;
        Ok(Outcome::Clean)
    }
}
