//! The Rico data set: view hierarchies, and the gestures of a trace.

mod gestures;
mod hierarchy;
#[cfg(test)]
mod tests;
mod view;

pub use self::gestures::{is_gestures, parse_gestures};
pub use self::hierarchy::{is_hierarchy, parse_hierarchy};
