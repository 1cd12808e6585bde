//! The vocabulary of a recording: widgets, layouts, events and the names they go by.

mod action;
mod event;
mod id;
mod layout;
mod selector;
mod wording;

pub(crate) use action::{Action, receiver};
pub(crate) use event::{Event, Gap, Lifecycle, Step};
pub(crate) use id::{Digest, Id};
pub(crate) use layout::{Flags, Layout, LayoutError, Widget};
pub(crate) use selector::{is_in_row, rows, selectors};
pub(crate) use wording::{label, short_class, short_id, widget_name};
