//! `--watch`.

use std::io::{self, IsTerminal};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::check::Session;
use super::{Error, Outcome, print};
use crate::source::paths;
use crate::watch::Watcher;

/// Saving or switching branches comes as a burst of changes.
const QUIET: Duration = Duration::from_millis(100);
const CLEAR_SCREEN: &[u8] = b"\x1b[2J\x1b[H";

impl Session<'_> {
    /// Checks again after each change, until the process is ended.
    pub(super) fn watch(&mut self) -> Result<Outcome, Error> {
        let refuse = |error| Error::Other(format!("cannot watch the files: {error}"));
        let (sender, changes) = mpsc::channel();
        let reports = self.args.output.report.iter();
        let reports: Vec<_> =
            reports.map(|it| paths::resolve(&self.settings.working_dir.join(&it.1))).collect();
        let mut watcher = Watcher::new(move |mut changed| {
            // A report is first written beside its place, under a longer name.
            let is_report = |path: &std::path::PathBuf| {
                reports.iter().any(|it| {
                    it.parent() == path.parent()
                        && paths::file_name(path).contains(paths::file_name(it))
                })
            };
            changed.retain(|path| !is_report(path));
            _ = (!changed.is_empty()).then(|| sender.send(changed));
        })
        .map_err(refuse)?;
        watcher.follow(self.workspace.directories(&self.settings, &self.paths)?).map_err(refuse)?;
        loop {
            if io::stdout().is_terminal() {
                print(|out| out.write_all(CLEAR_SCREEN))?;
            }
            self.settings.progress = Arc::default();
            self.report().unwrap_or_else(|error| error.tell());

            let Ok(mut changed) = changes.recv() else { return Ok(Outcome::Clean) };
            changed.extend(std::iter::from_fn(|| changes.recv_timeout(QUIET).ok()).flatten());
            self.workspace.refresh(&changed);
            watcher.forget(&changed);
            let dirs = self.workspace.directories(&self.settings, &self.paths);
            watcher.follow(dirs.unwrap_or_default()).map_err(refuse)?;
        }
    }
}
