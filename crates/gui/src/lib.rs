//! Algorithms on GUI traces. They are pure and deterministic: no I/O, no query engine, no clock.

pub mod anomaly;
pub mod calibrate;
pub mod effect;
pub mod explore;
pub mod judge;
pub mod minimize;
pub mod model;
pub mod pixels;
pub mod property;
pub mod rerun;
pub mod statistics;
pub mod twin;
