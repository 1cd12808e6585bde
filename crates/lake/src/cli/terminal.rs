//! Progress on standard error, and the exit code.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use indicatif::ProgressBar;
use tracelode_core::{Error, Progress, Result};

/// How a command that did its work ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done,
    Findings,
    /// With the code of a command that it ran.
    AsCommand(u8),
}

pub fn exit_code(result: Result<Exit>) -> ExitCode {
    match result {
        Ok(Exit::Done) => ExitCode::SUCCESS,
        Ok(Exit::Findings) => ExitCode::from(1),
        Ok(Exit::AsCommand(code)) => ExitCode::from(code),
        Err(error) => {
            report(&error);
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 3 })
        }
    }
}

/// An error as it is safe to print.
pub fn lines_of(error: &Error) -> String {
    error.to_string().lines().map(tracelode_core::text::printable).collect::<Vec<_>>().join("\n")
}

pub fn report(error: &Error) {
    say(&format!("error: {}", lines_of(error)));
}

/// Writes to standard error. If that is closed there is nowhere left to complain.
pub fn say(message: &str) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn warn(message: impl std::fmt::Display) {
    say(&format!("warning: {message}"));
}

/// Treats a closed standard output as success: `tracelode ... | head` has all that it wanted.
pub fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print(text: &str) -> Result<()> {
    written(writeln!(io::stdout(), "{text}"))
}

/// A spinner with a status, drawn only on a terminal, and gone when dropped.
pub struct Spinner(ProgressBar);

impl Default for Spinner {
    fn default() -> Self {
        let bar = ProgressBar::new_spinner();
        bar.enable_steady_tick(Duration::from_millis(100));
        Spinner(bar)
    }
}

impl Progress for Spinner {
    fn status(&self, message: &str) {
        self.0.set_message(message.to_owned());
    }

    fn note(&self, message: &str) {
        self.0.suspend(|| say(message));
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
