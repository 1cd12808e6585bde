//! Instruction traces, as `schemas/instruction-traces.md` describes them.

pub mod lines;
mod lints;
pub mod log;
mod nesting;
pub mod template;
pub mod text;
