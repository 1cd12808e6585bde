//! Compares and clusters what an event did each time. The vote over the clusters is SQL.
//!
//! ```
//! use tracelode_gui::anomaly::{Forest, diff};
//!
//! // A root with two leaves, then with only the second.
//! let edit = diff(&Forest::new([(0, 0), (1, 1), (2, 1)]), &Forest::new([(0, 0), (2, 1)]));
//! assert_eq!((edit.distance, edit.pairs), (1, vec![(0, 0), (2, 1)]));
//! ```

mod behaviour;
mod changes;
mod cluster;
mod edit;
mod sentence;
mod tree;
pub mod volatile;

pub use behaviour::{Behaviour, Fingerprints, Pair, ScreenKey, Screens, Trail};
pub use changes::{Change, Shown, are_versions, changes};
pub use cluster::cluster;
pub use edit::{Diff, Forest, diff};
pub use sentence::describe;
