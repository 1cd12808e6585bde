//! What all other crates speak of: the vocabulary of a trace, secrets, errors and progress.

mod error;
pub mod file;
mod progress;
pub mod secrets;
pub mod text;
pub mod trace;

pub use self::error::{Cause, Context, Error, Result};
pub use self::progress::Progress;
pub mod words;
