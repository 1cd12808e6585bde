//! Ctrl-C and SIGTERM ask a command to wind up. A second one ends it at once.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio::signal::unix::{SignalKind, signal};
use tracelode_core::{Context, Result};

use super::terminal::say;

/// As a shell reports an end by SIGINT.
const ENDED_AT_ONCE: i32 = 130;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The flag is set by the first signal.
pub(super) fn catch() -> Result<&'static AtomicBool> {
    const PLACE: &str = "cannot listen for Ctrl-C";
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context(PLACE)?;
    let listen = |kind| runtime.block_on(async { signal(kind) }).context(PLACE);
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    std::thread::spawn(move || {
        let mut next_signal = || {
            runtime.block_on(async {
                tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            })
        };
        next_signal();
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
        say("Stopping, and storing what was recorded. Press Ctrl-C again to end at once.");
        // `timeout` and `cargo run` can pass one signal on twice.
        let first = std::time::Instant::now();
        next_signal();
        while first.elapsed().as_millis() < 20 {
            next_signal();
        }
        std::process::exit(ENDED_AT_ONCE);
    });
    Ok(&IS_INTERRUPTED)
}
