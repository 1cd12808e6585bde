//! What a screen shows under each selector, without positions and focus.

use std::collections::{BTreeMap, BTreeSet};

use super::{Digest, Flags, Id, Layout, Notice};

const STATE: Flags = Flags(Flags::ENABLED.0 | Flags::CHECKED.0 | Flags::SELECTED.0);
/// The activity or route stands under this name, which no widget has.
const PLACE: &str = "";

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// For each selector, a hash of the text and state of each widget that has it.
    shown: BTreeMap<String, Vec<Id>>,
    /// A digest of the toasts' texts. They stand apart, since it is by chance that one is still there.
    pub toast: Option<String>,
}

impl Outline {
    /// The texts under `masked` selectors do not count. All screens outside the app are alike.
    pub fn new(in_app: bool, activity: Option<&str>, layout: &Layout, masked: &BTreeSet<String>) -> Self {
        let place = Digest::default().number(in_app.into()).text(activity.filter(|_| in_app)).finish();
        let mut shown = BTreeMap::from([(PLACE.to_owned(), vec![place])]);
        let (screen, mut toast) = (layout.screen(), None::<Id>);
        for (idx, (widget, selector)) in layout.widgets().iter().zip(screen.selectors()).enumerate() {
            let is_visible = widget.flags.has(Flags::VISIBLE);
            let is_wrapper =
                layout.end(idx) > idx + 1 && widget.caption().is_none() && !widget.flags.has(Flags::CLICKABLE);
            if is_visible && screen.notice(idx) == Some(Notice::Toast) {
                toast = widget.caption().map(|caption| Id::of(caption).then(toast.unwrap_or_default().0)).or(toast);
            } else if is_visible && in_app && !is_wrapper {
                let text = widget.caption().filter(|_| !masked.contains(selector));
                let content = Digest::default().text(text).number((widget.flags & STATE).0.into()).finish();
                shown.entry(selector.clone()).or_default().push(content);
            }
        }
        Outline { shown, toast: toast.map(|toast| toast.to_string()) }
    }

    /// Toasts aside.
    pub fn differs_from(&self, other: &Outline) -> bool {
        self.shown != other.shown
    }

    pub fn selectors(&self) -> impl Iterator<Item = &str> {
        self.shown.keys().map(String::as_str)
    }

    pub fn at(&self, selector: &str) -> &[Id] {
        self.shown.get(selector).map_or(&[], Vec::as_slice)
    }

    /// A hash of all that a selector shows; `None` if it is not on the screen.
    pub fn digest(&self, selector: &str) -> Option<String> {
        self.at(selector).iter().copied().reduce(|all, next| all.then(next.0)).map(|all| all.to_string())
    }

    /// Takes over what a later screen shows, and keeps what that lacks.
    pub fn update(&mut self, later: &Outline) {
        self.shown.extend(later.shown.clone());
    }
}
