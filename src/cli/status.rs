//! The progress of a command that takes minutes.

use std::io::{IsTerminal, stderr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tracelode_core::Progress;

use super::terminal::{Spinner, say};

const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Only the notes, a line each: a log wants them so, and a spinner would draw over another program's output.
pub(super) struct Notes;

impl Progress for Notes {
    fn note(&self, message: &str) {
        say(message);
    }
}

/// A spinner on a terminal. Elsewhere, as in the log of a CI job, a line now and then.
pub(super) struct Status {
    spinner: Spinner,
    last_line: Option<Mutex<Instant>>,
}

impl Status {
    pub fn new() -> Self {
        Status { spinner: Spinner::default(), last_line: (!stderr().is_terminal()).then(|| Instant::now().into()) }
    }
}

impl Progress for Status {
    fn status(&self, message: &str) {
        self.spinner.status(message);
        if let Some(Ok(mut last)) = self.last_line.as_ref().map(Mutex::lock)
            && last.elapsed() >= LOG_INTERVAL
        {
            *last = Instant::now();
            say(message);
        }
    }

    fn note(&self, message: &str) {
        self.spinner.note(message);
    }
}
