//! STAMP's models: Java source with `@STAMP` annotations, or a table of the flows in them.

mod source;
mod table;
mod tokens;
mod write;

pub(super) use source::read as read_source;
pub(super) use table::read as read_table;
pub(super) use write::{can_name, write};

use super::models::Claim;
use super::port::Port;

const ANNOTATIONS: &str = "edu.stanford.stamp.annotation";

/// What `@Flow(from, to)` says about a method whose parameters have these names.
fn claim(from: &str, to: &str, parameters: &[&str], line: usize) -> Claim {
    let port = |text: &str| {
        // `!this` passes data to whatever sink the object stands for, which the thesis reads as a flow into it.
        let text = text.strip_prefix('!').unwrap_or(text);
        match parameters.iter().position(|name| *name == text) {
            Some(index) => Port::at_index(index),
            None if text == "@return" => Some(Port::Return),
            None => Port::parse(text),
        }
    };
    let is_label = |text: &str| text.starts_with(['$', '!']) && port(text).is_none();
    match (port(from), port(to)) {
        (Some(source), Some(sink)) => Claim::Flow(source, sink),
        _ if is_label(from) || is_label(to) => Claim::Other("source or sink label"),
        _ => Claim::Odd(line, format!("cannot read the flow from `{from}` to `{to}`")),
    }
}
