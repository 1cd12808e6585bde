//! What the latest step of a run did to the screen.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::Outline;

#[derive(Clone, Default)]
pub struct Turn {
    /// What each selector last showed on a screen that got an event.
    pub seen: Outline,
    pub before: Outline,
    pub after: Outline,
}

/// What a step did to the widgets of a selector, whatever they hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    None,
    Altered,
    More,
    Fewer,
}

impl Turn {
    /// The screen after this step gets an event.
    pub fn begin_next(&mut self) {
        self.seen.update(&self.after);
        self.before = self.after.clone();
    }

    /// Widgets that come back, as a list does after its editor, are set against what they last showed.
    pub fn change(&self, selector: &str) -> Change {
        let new = self.after.at(selector);
        let old = if new.is_empty() { &self.before } else { &self.seen }.at(selector);
        match new.len().cmp(&old.len()) {
            Ordering::Greater => Change::More,
            Ordering::Less => Change::Fewer,
            Ordering::Equal if old == new => Change::None,
            Ordering::Equal => Change::Altered,
        }
    }

    pub fn new_toast(&self) -> Option<&str> {
        self.after.toast.as_deref().filter(|_| self.after.toast != self.before.toast)
    }
}
