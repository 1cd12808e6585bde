//! Algorithms on code. They are pure and deterministic, but for `specs::read`, which opens files.

pub mod modelgen;
pub mod specs;
pub mod taint;
