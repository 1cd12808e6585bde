//! The error that every part of the library returns.

use std::fmt::Display;
use std::path::Path;

use datafusion::arrow::error::ArrowError;

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words fit to show to a user.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request itself is wrong: an unknown pipeline, parameter or value.
    #[error("{0}")]
    Usage(String),
    /// The request was understood and could not be carried out.
    #[error("{0}")]
    Failed(String),
    /// Other writers kept changing what this one had read, in a lake in S3. Nothing was stored; try again.
    #[error("{0}")]
    Conflict(String),
    /// A file of the lake is missing, or is not as it was written. `tracelode lake repair` is the way out.
    #[error("{0}")]
    Damaged(String),
}

impl Error {
    /// The error of ours that another library's error has as its cause, if it has one.
    pub(crate) fn inside<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a Error> {
        std::iter::successors(Some(error), |error| error.source()).find_map(|error| error.downcast_ref())
    }
}

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        Error::Failed(error.to_string())
    }
}

/// Puts the place of a failure in front of its cause.
pub(crate) trait Context<T> {
    fn context(self, place: impl Display) -> Result<T>;

    fn at(self, path: &Path) -> Result<T>
    where
        Self: Sized,
    {
        self.context(path.display())
    }
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, place: impl Display) -> Result<T> {
        self.map_err(|cause| Error::Failed(format!("{place}: {cause}")))
    }
}
