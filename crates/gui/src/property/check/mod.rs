//! Follows a run, keeps a model of the app's data, and holds each screen against it.
//!
//! ```text
//! steps ──► follower ──► checker ──► checks
//!                         │  ├─ attempts: which operation do these events make?
//!                         │  └─ effect, compare: what does it do to the model, and does the screen agree?
//!                         └─ suspicion: after a disagreement, which kind of bug is it?
//! ```

mod attempts;
mod checker;
mod compare;
mod conditions;
mod effect;
mod follower;
mod judge;
mod model;
mod step;
mod suspicion;
#[cfg(test)]
mod tests;
mod verdict;

pub(super) use self::attempts::{Values, is_enabled};
pub(super) use self::checker::Checker;
pub use self::follower::Follower;
pub(super) use self::model::Model;
pub use self::step::{Crash, Event, Step};
pub use self::verdict::{Check, finding_id};
pub(super) use self::verdict::{RESTART, Verdict};
