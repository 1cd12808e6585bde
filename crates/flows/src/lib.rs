//! Algorithms on code. They are pure and deterministic, but for `specs::read`, which opens files.

mod interner;
pub mod modelgen;
pub mod specs;
pub mod taint;
