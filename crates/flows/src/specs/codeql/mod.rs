//! CodeQL's data extensions for Java.

mod read;
mod write;
mod yaml;

pub(super) use read::read;
pub(super) use write::{can_name, write};

/// CodeQL names a constructor as source code does: `Entry` for `Map$Entry`.
fn constructor_name(class: &str) -> &str {
    class.rsplit(['.', '$']).find(|part| !part.is_empty()).unwrap_or(class)
}
