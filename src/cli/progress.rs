//! A line on the terminal that shows how far a long check has come.

use std::io::{self, IsTerminal};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::ProgressBar;

use crate::config::Progress;

const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);

pub(super) fn shown_during<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (running, end) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (line, mut wait) = (ProgressBar::new_spinner(), DELAY);
            while end.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let [done, all] =
                    [&progress.done, &progress.modules].map(|it| it.load(Ordering::Relaxed));
                line.set_message(if all == 0 {
                    "Reading files".to_owned()
                } else {
                    format!("Checked {done} of {all} modules")
                });
                line.tick();
                wait = INTERVAL;
            }
            line.finish_and_clear();
        });
        // Dropping it ends the thread, even if `work` panics.
        let _running = running;
        work()
    })
}
