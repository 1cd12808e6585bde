//! The error of every crate below the query engine.

use std::fmt::Display;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The error behind one of ours.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// What went wrong, in words fit to show to a user. `tracelode::Error` describes the kinds.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    #[error("{message}")]
    Caused { message: String, source: Cause },
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Damaged(String),
}

impl Error {
    /// The outermost error of ours among the causes of another library's error.
    pub fn inside<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a Error> {
        std::iter::successors(Some(error), |error| error.source()).find_map(|error| error.downcast_ref())
    }
}

/// Puts the place of a failure in front of its cause, and keeps the cause.
pub trait Context<T>: Sized {
    fn context(self, place: impl Display) -> Result<T>;

    fn at(self, path: &Path) -> Result<T> {
        self.context(path.display())
    }
}

impl<T, E: Into<Cause>> Context<T> for Result<T, E> {
    fn context(self, place: impl Display) -> Result<T> {
        self.map_err(Into::into).map_err(|source| Error::Caused { message: format!("{place}: {source}"), source })
    }
}
