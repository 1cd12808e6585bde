//! The one DataFusion operator that every algorithm plugs into.

mod algorithm;
mod exec;
mod group;
mod plan;

pub(crate) use algorithm::{Algorithm, Call, Input, Lookups, Setting, Shared};
pub(crate) use group::Group;
pub(crate) use plan::Planner;
