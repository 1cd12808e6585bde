//! What follows from the app's answer to an input of a form.

use tracelode_core::trace::{Flags, Input, Request};

use super::{Filling, Forms, is_in_table};
use crate::explore::field::wanted;
use crate::explore::form::{Form, Place, Slot, is_submit, slot};
use crate::explore::offers::Offer;
use crate::explore::refusal::{Refusal, refusal};
use crate::explore::rng::Rng;
use crate::explore::screen::ScreenControls;

/// Corrections in one go, for a form that has never been accepted and for one that has.
const MAX_CORRECTIONS: [u32; 2] = [6, 2];

/// What came of submitting a form that has a button.
#[derive(Clone, Debug, PartialEq)]
pub struct Submission {
    pub form: String,
    /// What the app answered, if it refused.
    pub refusal: Option<String>,
}

/// How a step bears on the form.
#[derive(Default)]
pub(in crate::explore) struct Progress {
    pub submission: Option<Submission>,
    pub is_accepted: bool,
    /// The word by which the record that was just saved can be found.
    pub saved: Option<String>,
}

impl Forms {
    /// Whether this is the input that it chose last.
    pub fn has_chosen(&self, input: &Input) -> bool {
        let chosen = self.filling.as_ref().and_then(|it| it.chosen.as_ref());
        chosen.is_some_and(|(own, _)| own.target() == input.target() && own.kind() == input.kind())
    }

    /// The input that it chose led from `before` to `after`.
    pub fn sent(
        &mut self,
        before: &ScreenControls,
        after: &ScreenControls,
        requests: &[Request],
        rng: &mut Rng,
    ) -> Progress {
        let Some(mut filling) = self.filling.take() else { return Progress::default() };
        let Some((input, submits)) = filling.chosen.take() else { return Progress::default() };
        let has_changed = before.spot.layout != after.spot.layout;
        if !submits {
            let slot =
                input.target().and_then(|idx| before.screen().upwards(idx).take(2).find_map(|at| slot(before, at)));
            filling.follow_ups = slot.map(|slot| follow_ups(slot, before, after, rng)).unwrap_or_default();
            self.filling = (input.detail() != Some("ESCAPE")).then_some(filling);
            return Progress::default();
        }
        if input.detail() == Some("ENTER") && !has_changed && requests.is_empty() {
            self.records.entry(filling.form).or_default().idle_enters += 1;
            self.filling = (!std::mem::replace(&mut filling.ignores_enter, true)).then_some(filling);
            return Progress::default();
        }
        let button = filling.button.and_then(|it| it.find(after));
        let form = filling.anchor.find(after).map(|anchor| Form::around(after, button.unwrap_or(anchor)));
        let refusal = refusal(after, form.as_ref(), &filling.old_red, requests, has_changed);
        let submission =
            filling.name.clone().map(|form| Submission { form, refusal: refusal.as_ref().map(|it| it.answer.clone()) });
        let record = self.records.entry(filling.form).or_default();
        (record.attempts, record.accepted) = (record.attempts + 1, record.accepted + u32::from(refusal.is_none()));
        record.is_baffling = refusal.is_some() && form.is_none();
        let Some(refusal) = refusal else {
            filling.typed.iter().for_each(|(&place, &kind)| self.lesson(filling.route, place).prove(kind));
            return Progress { submission, is_accepted: true, saved: filling.word };
        };
        let has_more_tries = filling.corrections < MAX_CORRECTIONS[usize::from(record.accepted > 0)];
        if let Some(form) = form.filter(|_| has_changed || !requests.is_empty()) {
            self.correct(&mut filling, &form, &refusal, after);
            self.filling = has_more_tries.then_some(filling);
        }
        Progress { submission, ..Progress::default() }
    }

    fn correct(&mut self, filling: &mut Filling, form: &Form, refusal: &Refusal, screen: &ScreenControls) {
        // An edge value is meant to be refused, and teaches nothing.
        let edge = filling.edge.take().map(|(place, _)| place);
        filling.due.extend(edge);
        for (idx, error) in &refusal.blamed {
            let (place, held) =
                (Place::of(screen, *idx), screen.screen().widget(*idx).text.as_deref().unwrap_or_default());
            if edge != Some(place) {
                self.lesson(filling.route, place).learn(held, error, wanted(screen, *idx), &screen.words);
            }
            filling.due.insert(place);
        }
        // A value of a proven kind is refused because of another field's, so all get new ones.
        let is_proven = |(idx, _): &(usize, _)| {
            let held = screen.screen().widget(*idx).text.as_ref();
            held.is_some_and(|it| !it.is_empty()) && self.lesson(filling.route, Place::of(screen, *idx)).is_proven
        };
        let is_stuck = filling.corrections % 3 == 2 || edge.is_none() && refusal.blamed.iter().any(is_proven);
        if refusal.blamed.is_empty() && edge.is_none() || is_stuck {
            let all = form.slots.iter().filter(|&&(idx, slot)| slot != Slot::Toggle && !is_in_table(screen, idx));
            filling.due.extend(all.map(|(idx, _)| Place::of(screen, *idx)));
            let record = self.records.entry(filling.form).or_default();
            record.round += usize::from(filling.corrections > 0 && record.accepted == 0);
        }
        filling.corrections += 1;
        filling.done.clear();
    }
}

/// What came up: suggestions, options, a box to tick, or the button that moves what was chosen into a second list.
fn follow_ups(slot: Slot, before: &ScreenControls, after: &ScreenControls, rng: &mut Rng) -> Vec<Input> {
    let is_new = |offer: &&Offer| {
        before.spot.route == after.spot.route && before.spot.offered.binary_search(&offer.event).is_err()
    };
    let new = after.offers.iter().filter(is_new).flat_map(|offer| &offer.inputs);
    let fits = |idx: usize| match slot {
        Slot::Select => after.class(idx) != "option" && !is_submit(after, idx),
        Slot::Text => after.class(idx) == "option" || after.screen().widget(idx).flags.has(Flags::CHECKABLE),
        Slot::Combobox => after.class(idx) == "option" || after.screen().row_around(idx).is_some(),
        Slot::Toggle => false,
    };
    let wants_one = slot != Slot::Text || rng.chance(0.6);
    new.map(|(_, input)| input)
        .filter(|input| matches!(input, Input::Touch(idx) if wants_one && fits(*idx)))
        .cloned()
        .collect()
}
