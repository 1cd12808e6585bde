//! Two builds of an app that get the same events: which widget of one is which of the other, and where they part.

mod aim;
mod align;
mod text;

pub use self::aim::{are_apart, mirror};
