//! The library's error.
//!
//! It repeats the kinds of `tracelode_core::Error`, because `?` can turn DataFusion's errors only into a type of a crate
//! that depends on DataFusion.

use datafusion::arrow::error::ArrowError;
use datafusion::error::DataFusionError;
use tracelode_core::{Cause, Error as Inner};

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words fit to show to a user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request itself is wrong: an unknown pipeline, parameter or value.
    #[error("{0}")]
    Usage(String),
    /// The request was understood and could not be carried out.
    #[error("{0}")]
    Failed(String),
    /// The same, because of another error, such as one of the file system or of DataFusion.
    #[error("{message}")]
    Caused {
        /// The place of the failure, and what the cause says.
        message: String,
        /// The cause.
        source: Cause,
    },
    /// Other writers kept changing what this one had read, in a lake in S3. Nothing was stored; try again.
    #[error("{0}")]
    Conflict(String),
    /// A file of the lake is missing, or is not as it was written. `tracelode lake repair` is the way out.
    #[error("{0}")]
    Damaged(String),
}

impl From<Inner> for Error {
    fn from(error: Inner) -> Self {
        match error {
            Inner::Usage(message) => Error::Usage(message),
            Inner::Failed(message) => Error::Failed(message),
            Inner::Caused { message, source } => Error::Caused { message, source },
            Inner::Conflict(message) => Error::Conflict(message),
            Inner::Damaged(message) => Error::Damaged(message),
        }
    }
}

impl From<Error> for Inner {
    fn from(error: Error) -> Self {
        match error {
            Error::Usage(message) => Inner::Usage(message),
            Error::Failed(message) => Inner::Failed(message),
            Error::Caused { message, source } => Inner::Caused { message, source },
            Error::Conflict(message) => Inner::Conflict(message),
            Error::Damaged(message) => Inner::Damaged(message),
        }
    }
}

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        Error::Caused { message: error.to_string(), source: error.into() }
    }
}

impl From<DataFusionError> for Error {
    fn from(error: DataFusionError) -> Self {
        let message = match error.find_root() {
            _ if let Some(ours) = Inner::inside(&error) => ours.to_string(),
            DataFusionError::ResourcesExhausted(refusal) => refusal.clone(),
            DataFusionError::SQL(syntax, _) => syntax.to_string(),
            _ => error.strip_backtrace(),
        };
        Error::Caused { message, source: error.into() }
    }
}

impl From<Error> for DataFusionError {
    fn from(error: Error) -> Self {
        DataFusionError::External(Box::new(Inner::from(error)))
    }
}
