//! The one DataFusion operator that every algorithm plugs into.

mod algorithm;
mod exec;
mod group;
mod plan;

pub(crate) use algorithm::{Algorithm, Call, Input, Setting};
pub(crate) use group::Group;
pub(crate) use plan::Planner;
