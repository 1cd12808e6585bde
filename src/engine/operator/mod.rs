//! The one DataFusion operator that every algorithm plugs into.

mod algorithm;
mod custom;
mod exec;
mod group;
mod plan;
mod run;

pub(crate) use algorithm::{Algorithm, Call, Input, Lookups, Setting};
pub use custom::{Operator, Rows, add_operator};
pub(crate) use group::{Group, Shared};
pub(crate) use plan::Planner;
#[cfg(feature = "cluster")]
pub(super) use {exec::GroupwiseExec, run::groups_done};
