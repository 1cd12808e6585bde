//! What the screens of two builds say, as far as both builds have the words, for runs that did not get the same events.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Flags, Id, Layout, Side};

use super::text::{tells_time, template, wording};

#[derive(Default)]
pub struct SharedTexts {
    /// The selector, the template and the wording of each text of each screen.
    screens: Vec<Vec<[Id; 3]>>,
    /// Whether the head has a selector, or a template there, and whether the base has.
    sides: FxHashMap<Id, [bool; 2]>,
}

impl SharedTexts {
    /// `masked` says which widgets vary on their own. Gives the bytes that the screen takes.
    pub fn add(&mut self, layout: &Layout, masked: &[bool], shown_by: &[Side]) -> usize {
        let screen = layout.screen();
        let text = |(idx, selector): (usize, &String)| {
            let widget = screen.widget(idx);
            let is_steady = masked.get(idx) != Some(&true) && screen.notice(idx).is_none();
            let text = widget.caption().filter(|text| is_steady && screen.is_shown(idx) && !tells_time(text))?;
            (!widget.flags.has(Flags::EDITABLE))
                .then(|| [Id::of(selector), Id::of(selector).then(template(text).0), wording(text)])
        };
        let texts = Vec::from_iter(screen.selectors().iter().enumerate().filter_map(text));
        for &key in texts.iter().flat_map(|text| &text[..2]) {
            shown_by.iter().for_each(|&side| self.sides.entry(key).or_default()[side as usize] = true);
        }
        let bytes = size_of_val(texts.as_slice());
        self.screens.push(texts);
        bytes
    }

    /// A hash for each screen, in the order in which they were added. A widget that one build lacks is left out, and a
    /// text that one build never has there is as good as any other such text.
    pub fn digests(&self) -> impl Iterator<Item = Id> {
        let is_shared = |key: &Id| self.sides.get(key) == Some(&[true; 2]);
        self.screens.iter().map(move |texts| {
            let shared = texts.iter().filter(|[selector, ..]| is_shared(selector));
            let mut said = Vec::from_iter(
                shared.map(|[selector, template, wording]| (*selector, is_shared(template).then_some(*wording))),
            );
            // Widgets may have moved, but the rows of a list keep their order.
            said.sort_by_key(|(selector, _)| *selector);
            said.iter()
                .fold(Id::default(), |all, (selector, text)| all.then(selector.0).then(text.unwrap_or_default().0))
        })
    }
}
