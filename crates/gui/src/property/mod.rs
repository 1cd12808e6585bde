//! Data properties: what create, read, update, delete and search must do to the items that an app shows.
//!
//! ```text
//! demonstrations, runs ──► infer ──┐
//! PBFDroid's JSON ───────► import ─┴► draft ──► property file ──► spec
//!                                                                  │
//!                          layouts ──► scene ──► check ◄───────────┘
//!                                        └─────► fuzz, which asks the same checker what it knows
//! ```

mod check;
mod draft;
mod field;
mod fuzz;
mod import;
mod infer;
#[cfg(test)]
mod mock_admin;
mod names;
mod pattern;
mod scene;
mod selector;
mod spec;

pub use self::check::{Check, CheckedStep, Crash, Event, RunChecker, finding_id};
pub use self::fuzz::{Fuzzer, Interleaving};
pub use self::import::{Imported, import};
pub use self::infer::{Proposal, Recorded, Sent, Support, learn, suggest, supports};
pub use self::pattern::WidgetPattern;
pub use self::scene::{Fits, Scene};
pub use self::spec::Spec;
