//! Puts off Ctrl-C and its like while files are written.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

struct Gate {
    is_open: Arc<AtomicBool>,
    /// The signal that came while it was shut, or 0.
    waiting: Arc<AtomicUsize>,
}

static GATE: LazyLock<Gate> = LazyLock::new(|| {
    let gate = Gate { is_open: Arc::new(AtomicBool::new(true)), waiting: Arc::default() };
    for &signal in TERM_SIGNALS {
        // Without a handler, the signal ends the process as it always does.
        _ = flag::register_conditional_default(signal, Arc::clone(&gate.is_open));
        _ = flag::register_usize(signal, Arc::clone(&gate.waiting), signal.unsigned_abs() as usize);
    }
    gate
});

/// Runs `work` to its end, and only then lets a signal end the process.
pub(super) fn put_off<T>(work: impl FnOnce() -> T) -> T {
    let was_open = GATE.is_open.swap(false, Ordering::SeqCst);
    let result = work();
    GATE.is_open.store(was_open, Ordering::SeqCst);
    if let (true, Ok(signal @ 1..)) = (was_open, GATE.waiting.load(Ordering::SeqCst).try_into()) {
        _ = low_level::emulate_default_handler(signal);
    }
    result
}
