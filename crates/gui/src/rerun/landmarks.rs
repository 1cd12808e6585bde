//! Recognises a screen whose content, and some of whose controls, may have changed.

use std::collections::BTreeSet;

use tracelode_core::trace::{Capture, Id, is_in_row, label};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Landmarks {
    in_app: bool,
    activity: Option<String>,
    /// Hashes of the controls' selectors, and of the labels of those in no row.
    selectors: BTreeSet<Id>,
    labels: BTreeSet<Id>,
}

impl Landmarks {
    pub fn of(Capture { in_app, activity, layout, .. }: &Capture) -> Self {
        let mut marks = Landmarks { in_app: *in_app, activity: activity.clone(), ..Landmarks::default() };
        let screen = layout.screen();
        for (idx, selector) in screen.selectors().iter().enumerate() {
            if screen.is_control(idx) || screen.actions(idx).next().is_some() {
                marks.selectors.insert(Id::of(selector));
                marks.labels.extend(label(layout, idx).filter(|_| !is_in_row(selector)).map(Id::of));
            }
        }
        marks
    }

    pub fn is_in_app(&self) -> bool {
        self.in_app
    }

    /// In the same activity, most controls of one screen are on the other too. A dialog is thus not the screen under it.
    pub fn is_like(&self, other: &Landmarks) -> bool {
        let share_most = |a: &BTreeSet<Id>, b: &BTreeSet<Id>| 2 * a.intersection(b).count() > a.len().min(b.len());
        let has_same_controls = self.selectors == other.selectors
            || share_most(&self.selectors, &other.selectors)
            || share_most(&self.labels, &other.labels);
        self.in_app == other.in_app && (!self.in_app || self.activity == other.activity && has_same_controls)
    }
}
