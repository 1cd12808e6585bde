//! Records what a person does in a browser.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;
use tracelode_core::secrets::Secrets;
use tracelode_core::text::count;
use tracelode_core::{Progress, Result};
use tracelode_device::{Fault, Watcher};

use super::recorder::Recorder;
use super::redactor::Redactor;

const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// Until `stop` is set or the window is closed. Gives the number of events.
pub fn record(
    mut watcher: Watcher,
    secrets: Secrets,
    file: &Path,
    stop: &AtomicBool,
    progress: &dyn Progress,
) -> Result<usize> {
    let mut app = watcher.app().clone();
    app.site.iter_mut().for_each(|site| _ = secrets.conceal_in(&mut site.title));
    let mut recorder = Recorder::create(file, &app, &Value::Null)?;
    let (mut redactor, mut events, mut is_last) = (Redactor::new(secrets), 0, false);
    let failure = loop {
        match watcher.watch(is_last) {
            Ok(seen) => {
                events += seen.len();
                for (mut screen, input) in seen {
                    redactor.see(&screen);
                    let input = redactor.conceal_input(&input);
                    redactor.conceal_screen(&mut screen);
                    recorder.screen(&screen, None)?;
                    recorder.event(&input, None)?;
                }
                recorder.flush()?;
            }
            Err(fault) => break Some(fault),
        }
        if is_last {
            break None;
        }
        progress.status(&format!("recording: {}; close the window or press Ctrl-C to end", count(events, "event")));
        sleep(POLL_INTERVAL);
        is_last = stop.load(Relaxed);
    };
    if let Some(mut screen) = watcher.screen().cloned() {
        redactor.see(&screen);
        redactor.conceal_screen(&mut screen);
        recorder.screen(&screen, None)?;
    }
    recorder.flush()?;
    match failure {
        Some(fault @ Fault::Fatal(_)) => Err(fault.into()),
        _ => Ok(events),
    }
}
