//! The inputs that fill in the form that has been begun, and submit it.

use tracelode_core::trace::{Flags, Input};
use tracelode_core::words::Meaning;

use super::{Forms, Record, is_in_table};
use crate::explore::field::{Wanted, wanted};
use crate::explore::form::{Form, Place, Slot, is_submit};
use crate::explore::offers::Offer;
use crate::explore::rng::Rng;
use crate::explore::screen::ScreenControls;
use crate::explore::text_generator::{TextGenerator, Texts};

/// Of going on to submit. The rest are drafts that get cancelled or left behind.
const FINISH_CHANCE: f64 = 0.85;
/// Of turning to something else after each slot of a form that is known to work. Faults hide between the fields too.
const DISTRACTION_CHANCE: f64 = 0.3;
/// Many searches show their results as the query is typed, and those are worth using.
const SEARCH_CHANCE: f64 = 0.4;
/// The chance that a slot is filled if it is empty, and changed if it is not.
const FILL_CHANCES: [f64; 2] = [0.92, 0.4];
const TOGGLE_CHANCE: f64 = 0.2;
/// A long form gets about so many of the values that it can do without.
const OPTIONAL_SLOTS: f64 = 4.0;

/// What a filling works with.
pub(in crate::explore) struct Desk<'a> {
    pub screen: &'a ScreenControls,
    /// Those that are allowed.
    pub offers: &'a [Offer],
    /// For each of them, as in `Calibration::favours`.
    pub favours: &'a [f64],
    /// The route without its names.
    pub route: &'a str,
    pub texts: &'a Texts,
    pub generator: &'a mut TextGenerator,
    pub rng: &'a mut Rng,
}

impl Desk<'_> {
    /// That of the most welcome input to a widget or its parts.
    fn favour(&self, idx: usize) -> f64 {
        let is_for_it =
            |(_, input): &(_, Input)| input.target().is_some_and(|at| self.screen.subtree(idx).contains(&at));
        let offers = self.offers.iter().zip(self.favours).filter(|(offer, _)| offer.inputs.iter().any(is_for_it));
        offers.fold(0.0, |best, (_, favour)| favour.max(best))
    }

    fn allows(&self, input: &Input) -> bool {
        let is_it = |own: &Input| {
            own.target() == input.target() && own.kind() == input.kind() && own.detail() == input.detail()
        };
        self.offers.iter().flat_map(|offer| &offer.inputs).any(|(_, own)| is_it(own))
    }
}

impl Forms {
    /// Types into a field of the form that has been begun. Without `text`, it chooses one.
    pub fn type_into(&mut self, field: usize, text: Option<String>, desk: &mut Desk<'_>) -> Input {
        let (place, form) = (Place::of(desk.screen, field), Form::around(desk.screen, field));
        let Some(filling) = &mut self.filling else { return Input::SetText(field, text.unwrap_or_default()) };
        let lesson = self.lessons.entry(filling.route.then(place.selector.0)).or_default();
        let edge = filling.edge.filter(|(own, _)| *own == place).map(|(_, edge)| edge);
        let order =
            (form.slots.iter().position(|(idx, _)| *idx == field).unwrap_or(0), self.records[&filling.form].round);
        let text = text
            .unwrap_or_else(|| desk.generator.text((desk.screen, field), desk.texts, (lesson, edge), order, desk.rng));
        edge.into_iter().for_each(|edge| lesson.edges |= 1 << edge as u8);
        let kind = lesson.wanted(wanted(desk.screen, field));
        if kind == Wanted::Words && edge.is_none() && !text.is_empty() {
            filling.word.get_or_insert_with(|| text.clone());
        }
        filling.typed.remove(&place);
        filling.typed.extend((edge.is_none() && !text.is_empty()).then_some((place, kind)));
        let input = Input::SetText(field, text);
        filling.done.insert(place);
        (filling.anchor, filling.chosen) = (place, Some((input.clone(), false)));
        input
    }

    /// The next input towards submitting, unless no form is begun or it is left as it is.
    pub fn next(&mut self, desk: &mut Desk<'_>) -> Option<Input> {
        let filling = self.filling.as_mut()?;
        let follow_ups =
            Vec::from_iter(std::mem::take(&mut filling.follow_ups).into_iter().filter(|it| desk.allows(it)));
        if let Some(input) = desk.rng.pick(&follow_ups) {
            filling.chosen = Some((input.clone(), false));
            return Some(input.clone());
        }
        let is_routine = self.records[&filling.form].accepted > 1 && filling.corrections == 0 && filling.edge.is_none();
        if is_routine && desk.rng.chance(DISTRACTION_CHANCE) {
            return None;
        }
        let (anchor, button) = (filling.anchor.find(desk.screen)?, filling.button.and_then(|it| it.find(desk.screen)));
        let form = Form::around(desk.screen, button.unwrap_or(anchor));
        for &(idx, slot) in &form.slots {
            if !self.is_due(idx, slot, &form, desk) {
                continue;
            }
            let input = match slot {
                Slot::Text => Some(Input::SetText(idx, String::new())),
                Slot::Select => option_of(idx, desk),
                Slot::Combobox | Slot::Toggle => Some(Input::Touch(idx)),
            };
            let Some(input) = input.filter(|input| desk.allows(input)) else { continue };
            if slot == Slot::Text {
                return Some(self.type_into(idx, None, desk));
            }
            let filling = self.filling.as_mut()?;
            if desk.screen.hint(idx).is_multiple && desk.rng.chance(0.6) {
                filling.done.remove(&Place::of(desk.screen, idx));
                filling.due.insert(Place::of(desk.screen, idx));
            }
            filling.chosen = Some((input.clone(), false));
            return Some(input);
        }
        self.submit(anchor, button, &form, desk)
    }

    /// It is asked once for each slot.
    fn is_due(&mut self, idx: usize, slot: Slot, form: &Form, desk: &mut Desk<'_>) -> bool {
        let (screen, place) = (desk.screen, Place::of(desk.screen, idx));
        let Some(filling) = self.filling.as_mut().filter(|it| !it.done.contains(&place)) else { return false };
        filling.done.insert(place);
        let widget = screen.screen().widget(idx);
        let is_chosen =
            |option: usize| screen.screen().widget(option).flags.has(Flags::SELECTED) && !screen.hint(option).is_blank;
        let is_empty = match slot {
            Slot::Select => !screen.subtree(idx).skip(1).any(is_chosen),
            Slot::Toggle => !widget.flags.has(Flags::CHECKED),
            Slot::Text | Slot::Combobox => widget.text.as_deref().is_none_or(str::is_empty),
        };
        let is_needed = screen.hint(idx).is_required
            || self.lessons.get(&filling.route.then(place.selector.0)).is_some_and(|it| it.is_needed);
        let is_in_table = is_in_table(screen, idx);
        let alike = form.slots.iter().filter(|(_, other)| (*other == Slot::Toggle) == (slot == Slot::Toggle)).count();
        let chance = if slot == Slot::Toggle { TOGGLE_CHANCE } else { FILL_CHANCES[usize::from(!is_empty)] };
        let share = if slot == Slot::Toggle { 2.0 * OPTIONAL_SLOTS } else { OPTIONAL_SLOTS } / alike as f64;
        let wants_all = is_empty && slot != Slot::Toggle && !is_in_table && self.records[&filling.form].is_baffling;
        let chance = if wants_all { chance } else { chance * share.min(1.0) * desk.favour(idx) };
        filling.due.remove(&place)
            || filling.corrections == 0
                && !filling.ignores_enter
                && (is_needed && is_empty && !is_in_table || desk.rng.chance(chance))
    }

    fn submit(&mut self, anchor: usize, button: Option<usize>, form: &Form, desk: &mut Desk<'_>) -> Option<Input> {
        let filling = self.filling.as_mut()?;
        let is_sure = button.is_some() || filling.corrections > 0 || filling.edge.is_some();
        // On the web a search is mostly a form like any other.
        let is_button = |idx: usize| desk.screen.class(idx) == "button" && desk.screen.says(idx).has(Meaning::Search);
        let field_group = desk.screen.screen().widget(anchor).parent.unwrap_or(anchor);
        let is_live = form.is_filter(desk.screen) && !desk.screen.subtree(field_group).any(is_button);
        let Record { idle_enters, attempts, .. } = self.records[&filling.form];
        let needlessness = f64::from(idle_enters) / f64::from(1 + idle_enters + 2 * attempts);
        if is_live && (filling.ignores_enter || desk.rng.chance(needlessness))
            || !is_sure && !desk.rng.chance(if is_live { SEARCH_CHANCE } else { FINISH_CHANCE })
        {
            return None;
        }
        let is_submit =
            |idx: usize| is_submit(desk.screen, idx) || form.is_search && desk.screen.says(idx).has(Meaning::Search);
        let weight = |input: &Input| match input {
            Input::Touch(idx) if button.is_some() => f64::from(button == Some(*idx)),
            _ if button.is_some() => 0.0,
            Input::Key(name, Some(_))
                if name == "ENTER" && !filling.ignores_enter && desk.screen.class(anchor) != "textarea" =>
            {
                1.0
            }
            Input::Key(name, Some(_)) if name == "ESCAPE" && !is_sure => 0.08,
            Input::Touch(idx) if filling.has_guessed && !is_submit(*idx) => 0.0,
            Input::Touch(idx) => form.submit_weight(desk.screen, anchor, *idx),
            _ => 0.0,
        };
        let inputs = desk
            .offers
            .iter()
            .zip(desk.favours)
            .flat_map(|(offer, favour)| offer.inputs.iter().map(move |(_, it)| (it, favour)));
        let input = desk.rng.weighted(inputs.map(|(input, favour)| (input, favour * weight(input))))?.clone();
        let submits = match input {
            Input::Touch(idx) => button.is_some() || is_submit(idx),
            _ => input.detail() == Some("ENTER"),
        };
        filling.has_guessed |= !submits;
        filling.chosen = Some((input.clone(), submits));
        Some(input)
    }
}

/// One that is not chosen yet. The blank one is a value too, where the select can do without.
fn option_of(select: usize, desk: &mut Desk<'_>) -> Option<Input> {
    let (controls, screen) = (desk.screen, desk.screen.screen());
    let weight = |idx: usize| match screen.widget(idx).flags {
        flags if flags.has(Flags::SELECTED) || !flags.has(Flags::CLICKABLE | Flags::ENABLED) => 0.0,
        _ if controls.hint(idx).is_blank => {
            if controls.hint(select).is_required {
                0.0
            } else {
                0.3
            }
        }
        _ => 1.0,
    };
    desk.rng.weighted(controls.subtree(select).skip(1).map(|idx| (Input::Touch(idx), weight(idx))))
}
