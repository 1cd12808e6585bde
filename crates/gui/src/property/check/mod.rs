//! Follows a run, keeps a model of the app's data, and holds each screen against it.
//!
//! ```text
//! steps ──► run_checker ──► checker ──► checks
//!                             │  ├─ attempts: which operation do these events make?
//!                             │  └─ effect, compare: what does it do to the model, and does the screen agree?
//!                             ├─ records: do a row or a page show the fields that an item was given?
//!                             └─ suspicion: after a disagreement, which kind of bug is it?
//! ```

mod attempts;
mod checker;
mod compare;
mod conditions;
mod effect;
mod forms;
mod judge;
mod model;
mod records;
mod run_checker;
mod step;
mod suspicion;
#[cfg(test)]
mod tests;
mod ties;
mod verdict;

pub(super) use self::attempts::{Values, is_enabled};
pub(super) use self::checker::Checker;
pub(super) use self::model::Model;
pub use self::run_checker::RunChecker;
pub use self::step::{CheckedStep, Crash, Event};
pub(super) use self::verdict::Verdict;
pub use self::verdict::{Check, finding_id};
