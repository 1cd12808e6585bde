//! What an event means on the way to an item's form, and in it.

use tracelode_core::trace::Flags;

use super::attempts::{Turn, Values};
use super::step::What;
use crate::property::field::Control;
use crate::property::scene::Hit;
use crate::property::spec::{Data, Gesture, Stage};

impl Turn<'_> {
    /// A browser then submits the form. If it did not, the form stays, and so the change is in doubt anyway.
    pub fn is_enter_in_form(&self) -> bool {
        let is_in_field = self.event.target.is_some_and(|idx| self.before.has_flag(idx, Flags::EDITABLE));
        is_in_field && self.event.is(&Gesture::Key("ENTER".into()))
    }

    /// Typing, choosing or ticking in a form that is saved only as a whole.
    pub fn is_filling(&self) -> bool {
        let Some((page, idx)) = self.before.page.as_ref().zip(self.event.target) else { return false };
        let is_control = page.fields.iter().flatten().any(|it| match &it.control {
            Control::None => false,
            Control::Options(options) => it.idx == idx || options.contains(&idx),
            Control::Typed | Control::Checkbox => it.idx == idx,
        });
        self.spec.operations.iter().any(|it| it.data == page.data && it.form() == Some(page.page))
            && (self.event.is(&Gesture::Type) || self.event.is(&Gesture::Tap) && is_control)
    }

    /// Whether it may have pressed a control that changes data, though it is not the tap that the file has: it is a
    /// double click, a click on what is around the control, or a key while the control may have the focus.
    pub fn may_press(&self) -> bool {
        let operations = self.spec.operations.iter().filter(|it| it.changes_data());
        let mut patterns = operations.filter_map(|it| it.patterns().next_back()).chain(&self.spec.risky);
        let is_reached = |hit: &Hit| match (&self.event.what, self.event.target) {
            (What::Gesture(Gesture::Tap | Gesture::DoubleTap), Some(idx))
                if self.before.has_flag(idx, Flags::VISIBLE) =>
            {
                self.before.subtree(idx).contains(&hit.idx) && !self.before.is_row(idx)
                    || self.before.is_same_control(hit.idx, idx)
            }
            (What::Gesture(Gesture::Key(key)), target) => {
                ["ENTER", "SPACE"].contains(&&**key) && target.is_none_or(|idx| idx == hit.idx)
            }
            _ => false,
        };
        self.spec.data.iter().any(Data::has_records)
            && patterns.any(|it| {
                it.gesture == Gesture::Tap && it.target.is_some_and(|sel| self.before.hits(sel).iter().any(is_reached))
            })
    }

    /// One of the events by which an operation gets to its page.
    pub fn leads_to_page(&self) -> bool {
        self.spec.operations.iter().any(|operation| {
            let is_it = |stage: &Stage| matches!(stage, Stage::Send { pattern, .. } if self.matches(pattern, &Values::default(), operation.data));
            operation.stages[..operation.entry().unwrap_or(0)].iter().any(is_it)
        })
    }
}
