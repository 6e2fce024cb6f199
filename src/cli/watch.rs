//! `--watch`.

use std::io::{self, IsTerminal};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::check::Session;
use super::{Error, Outcome, print};
use crate::engine::Report;
use crate::report::Format;
use crate::source::is_configuration;
use crate::watch::Watcher;

/// Saving or switching branches comes as a burst of changes.
const QUIET: Duration = Duration::from_millis(100);
/// A log may change without a pause.
const LONGEST_BURST: Duration = Duration::from_millis(500);
const CLEAR_SCREEN: &[u8] = b"\x1b[2J\x1b[H";

impl Session<'_> {
    /// Checks again after each change, until the process is ended or its output closed.
    pub(super) fn watch(&mut self) -> Result<Outcome, Error> {
        let refuse = |error| Error::Other(format!("cannot watch the files: {error}"));
        let (sender, changes) = mpsc::channel();
        let mut watcher = Watcher::new(move |changed| _ = sender.send(changed)).map_err(refuse)?;
        watcher.follow(self.workspace.directories(&self.settings, &self.paths)?).map_err(refuse)?;
        let mut shown = None;
        loop {
            self.settings.progress = Arc::default();
            let result = self.fix_or_check();
            watcher.follow(self.workspace.directories_read()).map_err(refuse)?;
            // Printing may itself change a file in the project, which must not go on for ever.
            let gist = Some(self.gist(&result));
            if gist != shown {
                if io::stdout().is_terminal() {
                    print(|out| out.write_all(CLEAR_SCREEN))?;
                }
                match result.and_then(|report| self.show_again(&report)) {
                    Ok(true) => {}
                    Ok(false) => return Ok(Outcome::Clean),
                    Err(error) => _ = error.tell(),
                }
                shown = gist;
            }

            let Ok(mut changed) = changes.recv() else { return Ok(Outcome::Clean) };
            let start = Instant::now();
            while start.elapsed() < LONGEST_BURST
                && let Ok(more) = changes.recv_timeout(QUIET)
            {
                changed.extend(more);
            }
            changed.extend(changes.try_iter().flatten());
            changed.sort();
            changed.dedup();
            shown.take_if(|_| changed.iter().any(|it| is_configuration(it)));
            self.workspace.refresh(&changed);
            watcher.forget(&changed);
            let dirs = self.workspace.directories(&self.settings, &self.paths);
            watcher.follow(dirs.unwrap_or_default()).map_err(refuse)?;
        }
    }

    /// Says whether anyone still reads.
    fn show_again(&self, report: &Report) -> Result<bool, Error> {
        let is_read = self.deliver(report)?;
        self.write_reports(report)?;
        self.conclude(report);
        Ok(is_read)
    }

    /// Differs between two results if their output does.
    fn gist(&self, result: &Result<Report, Error>) -> Vec<u8> {
        match result {
            Ok(report) => {
                let mut gist = format!("{:?}", (report.files, &report.failures)).into_bytes();
                _ = self.printer(false).print(Format::Json, report, &mut gist);
                gist
            }
            Err(error) => error.to_string().into_bytes(),
        }
    }
}
