//! Playing recorded steps on screens that may differ from the recorded ones, and what then counts as the same outcome.

mod contrast;
mod landmarks;
mod step;
mod target;
#[cfg(test)]
mod tests;

pub use self::contrast::{outcome, outline};
pub use self::landmarks::Landmarks;
pub use self::step::ReplayStep;
