//! Fills in a form, submits it, and corrects what the app refuses. By chance alone, data is seldom created.
//!
//! ```text
//! fill each slot that is due ──► submit ──► accepted: next time, perhaps an edge value
//!          ▲                        │
//!          └── the blamed slots ◄── refused: learn from the errors
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Flags, Id, Input, Request};
use tracelode_core::words::Meaning;

use super::field::{Wanted, wanted};
use super::form::{Form, Place, Slot, is_submit, slot};
use super::offers::Offer;
use super::refusal::{Refusal, red_texts, refusal};
use super::rng::Rng;
use super::screen::ScreenControls;
use super::text_generator::{TextGenerator, Texts};
use super::values::{Edge, Lesson};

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
/// Of an edge value in a form that has been accepted: while there are untried ones, and after that.
const EDGE_CHANCES: [f64; 2] = [0.4, 0.04];
/// Corrections in one go, for a form that has never been accepted and for one that has.
const MAX_CORRECTIONS: [u32; 2] = [6, 2];
/// A form that has been refused so often is no longer sought out.
const MAX_ATTEMPTS: u32 = 30;

/// What came of submitting a form that has a button.
#[derive(Clone, Debug, PartialEq)]
pub struct Submission {
    pub form: String,
    /// What the app answered, if it refused.
    pub refusal: Option<String>,
}

#[derive(Default)]
struct Record {
    attempts: u32,
    accepted: u32,
    /// Refusals that blamed no slot.
    round: usize,
    has_untried_edges: bool,
    /// Whether the last attempt was refused with no form left to correct, as when the server fails.
    is_baffling: bool,
}

/// What the app has taught about its forms, and the one that is being filled.
#[derive(Default)]
pub(super) struct Forms {
    records: FxHashMap<Id, Record>,
    /// By route and selector.
    lessons: FxHashMap<Id, Lesson>,
    filling: Option<Filling>,
}

struct Filling {
    form: Id,
    route: Id,
    name: Option<String>,
    /// The slot that it began with or that was typed into last, by which the form is found again.
    anchor: Place,
    /// The button that it was begun for.
    button: Option<Place>,
    done: FxHashSet<Place>,
    /// The slots to fill whatever they hold.
    due: FxHashSet<Place>,
    edge: Option<(Place, Edge)>,
    /// The fields that hold an ordinary value of ours, each with its kind.
    typed: FxHashMap<Place, Wanted>,
    old_red: FxHashSet<Id>,
    corrections: u32,
    ignores_enter: bool,
    /// The last input, and whether it submits.
    chosen: Option<(Input, bool)>,
    /// A control that the last input brought up, such as a suggestion.
    follow_ups: Vec<Input>,
    /// The first plain word that was typed.
    word: Option<String>,
}

/// What a filling works with.
pub(super) struct Desk<'a> {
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

/// How a step bears on the form.
#[derive(Default)]
pub(super) struct Progress {
    pub submission: Option<Submission>,
    /// The word by which the record that was just saved can be found.
    pub saved: Option<String>,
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

/// Forms are told apart by their route and their first slot.
pub(super) fn form_id(screen: &ScreenControls, form: &Form, route: &str) -> Option<Id> {
    let (first, _) = form.slots.first()?;
    Some(Id::of(route).then(Id::of(&screen.screen().selectors()[*first]).0))
}

impl Forms {
    /// How much it is worth to go and fill a form, against an untried button's 1.
    pub fn lure(&self, form: Id) -> f64 {
        match self.records.get(&form) {
            None => 4.0,
            Some(it) if it.accepted == 0 && it.attempts < MAX_ATTEMPTS => 4.0 / (1.0 + f64::from(it.attempts) / 4.0),
            Some(it) => {
                if it.accepted > 0 && it.has_untried_edges {
                    0.2
                } else {
                    0.0
                }
            }
        }
    }

    pub fn abandon(&mut self) {
        self.filling = None;
    }

    /// The field that was typed into last.
    pub fn field(&self, screen: &ScreenControls) -> Option<usize> {
        self.filling.as_ref()?.anchor.find(screen).filter(|&idx| screen.screen().is_field(idx))
    }

    fn lesson(&mut self, route: Id, place: Place) -> &mut Lesson {
        self.lessons.entry(route.then(place.selector.0)).or_default()
    }

    /// For a field or a button. Says whether there is a form.
    pub fn begin(&mut self, screen: &ScreenControls, idx: usize, route: &str, rng: &mut Rng) -> bool {
        let (form, is_field) = (Form::around(screen, idx), screen.screen().is_field(idx));
        let Some(id) = form_id(screen, &form, route) else { return false };
        let (name, route) = (form.name(screen, route).filter(|_| form.has_entries() && !form.is_search), Id::of(route));
        let mut edges = Vec::new();
        for &(field, _) in form.slots.iter().filter(|(_, slot)| *slot == Slot::Text) {
            let (place, guess) = (Place::of(screen, field), wanted(screen, field));
            let lesson = self.lesson(route, place);
            lesson.see(screen.screen().widget(field).text.as_deref().unwrap_or_default());
            edges.extend(
                Edge::all_for(lesson.wanted(guess))
                    .iter()
                    .map(|&edge| (place, edge, lesson.edges & 1 << edge as u8 == 0)),
            );
        }
        let record = self.records.entry(id).or_default();
        record.has_untried_edges = edges.iter().any(|(.., is_untried)| *is_untried);
        let tries_edge = record.accepted > 0 && rng.chance(EDGE_CHANCES[usize::from(!record.has_untried_edges)]);
        // Each field's first edges come before any field's last.
        let weight = |edge: Edge, is_untried: bool| if is_untried { 10.0 - f64::from(edge as u8) } else { 0.01 };
        let edge = tries_edge
            .then(|| rng.weighted(edges.into_iter().map(|(place, edge, new)| ((place, edge), weight(edge, new)))))
            .flatten();
        self.filling = Some(Filling {
            form: id,
            route,
            name,
            anchor: Place::of(screen, if is_field { idx } else { form.slots[0].0 }),
            button: (!is_field).then(|| Place::of(screen, idx)),
            done: FxHashSet::default(),
            due: edge.iter().map(|(place, _)| *place).collect(),
            edge,
            typed: FxHashMap::default(),
            old_red: red_texts(screen),
            corrections: 0,
            ignores_enter: false,
            chosen: None,
            follow_ups: Vec::new(),
            word: None,
        });
        true
    }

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
        let is_live = form.is_search
            && desk.screen.class(form.root) != "form"
            && !desk.screen.subtree(field_group).any(is_button);
        if !is_sure && !desk.rng.chance(if is_live { SEARCH_CHANCE } else { FINISH_CHANCE }) {
            return None;
        }
        let weight = |input: &Input| match input {
            Input::Touch(idx) if button.is_some() => f64::from(button == Some(*idx)),
            _ if button.is_some() => 0.0,
            Input::Key(name, Some(_))
                if name == "ENTER" && !filling.ignores_enter && desk.screen.class(anchor) != "textarea" =>
            {
                1.0
            }
            Input::Key(name, Some(_)) if name == "ESCAPE" && !is_sure => 0.08,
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
            Input::Touch(idx) => is_submit(desk.screen, idx),
            _ => input.detail() == Some("ENTER"),
        };
        filling.chosen = Some((input.clone(), submits));
        Some(input)
    }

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
            return Progress { submission, saved: filling.word };
        };
        let has_more_tries = filling.corrections < MAX_CORRECTIONS[usize::from(record.accepted > 0)];
        if let Some(form) = form.filter(|_| has_changed || !requests.is_empty()) {
            self.correct(&mut filling, &form, &refusal, after);
            self.filling = has_more_tries.then_some(filling);
        }
        Progress { submission, saved: None }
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

/// What a row of a table needs depends on whether the row is used at all.
fn is_in_table(screen: &ScreenControls, idx: usize) -> bool {
    screen.screen().upwards(idx).take(3).any(|at| screen.class(at) == "tr")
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

/// The suggestions or options that came up, or the button that moves what was chosen into a second list.
fn follow_ups(slot: Slot, before: &ScreenControls, after: &ScreenControls, rng: &mut Rng) -> Vec<Input> {
    let is_new = |offer: &&Offer| {
        before.spot.route == after.spot.route && before.spot.offered.binary_search(&offer.event).is_err()
    };
    let new = after.offers.iter().filter(is_new).flat_map(|offer| &offer.inputs);
    let fits = |idx: usize| match slot {
        Slot::Select => after.class(idx) != "option" && !is_submit(after, idx),
        Slot::Text | Slot::Combobox => {
            after.class(idx) == "option" || slot == Slot::Combobox && after.screen().row_around(idx).is_some()
        }
        Slot::Toggle => false,
    };
    let wants_one = slot != Slot::Text || rng.chance(0.6);
    new.map(|(_, input)| input)
        .filter(|input| matches!(input, Input::Touch(idx) if wants_one && fits(*idx)))
        .cloned()
        .collect()
}
