//! A crash from the text of its stack.

use tracelode_core::trace::Id;
use tracelode_formats::json_lines::Stack;

use crate::ingest::recording::Crash;

/// As in `crashes.stack_id`.
pub fn stack_id(stack: &str) -> Id {
    crash_of(stack.to_owned()).stack_id
}

pub(super) fn crash_of(stack: String) -> Crash {
    match Stack::of(&stack) {
        Stack::Android(found) => Crash { stack, ..Crash::of(*found, String::new()) },
        Stack::Other { stack_id, exception, message, frame } => {
            Crash { kind: "other", stack_id, exception, message, frame, stack, ..Crash::default() }
        }
    }
}
