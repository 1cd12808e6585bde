//! What a layout keeps of its reading as a screen.

use std::sync::{Arc, OnceLock};

use crate::words::Meanings;

/// A widget that is about the app's own doings, and holds no data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notice {
    /// Says that something is still loading.
    Loading,
    /// Made to go away by itself.
    Toast,
}

#[derive(Default)]
pub(super) struct Reading {
    /// The innermost row that each widget is or is in.
    pub rows: OnceLock<Vec<Option<u32>>>,
    pub selectors: OnceLock<Vec<String>>,
    pub senses: OnceLock<Vec<Sense>>,
}

/// What a widget's class and id say.
#[derive(Clone, Copy)]
pub(super) struct Sense {
    pub meanings: Meanings,
    pub own: Option<Notice>,
    /// Its own, or that of what it is in.
    pub notice: Option<Notice>,
}

/// Where a layout keeps its reading. It is no part of the layout's value.
#[derive(Clone, Default)]
pub(super) struct Cache(pub OnceLock<Arc<Reading>>);

impl PartialEq for Cache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Cache {}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}
