//! FlowDroid's summaries, in the XML of StubDroid. The name of a file is the name of its class.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::{can_name, write};
