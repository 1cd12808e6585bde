//! Fills in a form, submits it, and corrects what the app refuses. By chance alone, data is seldom created.
//!
//! ```text
//! fill each slot that is due ──► submit ──► accepted: next time, perhaps an edge value
//!          ▲                        │
//!          └── the blamed slots ◄── refused: learn from the errors
//! ```

mod answers;
mod inputs;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Id, Input};

pub use self::answers::Submission;
pub(super) use self::inputs::Desk;
use super::field::{Wanted, wanted};
use super::form::{Form, Place, Slot};
use super::refusal::red_texts;
use super::rng::Rng;
use super::screen::ScreenControls;
use super::values::{Edge, Lesson};

/// Of an edge value in a form that has been accepted: while there are untried ones, and after that.
const EDGE_CHANCES: [f64; 2] = [0.4, 0.04];
/// A form that has been refused so often is no longer sought out.
const MAX_ATTEMPTS: u32 = 30;

#[derive(Default)]
struct Record {
    attempts: u32,
    accepted: u32,
    /// Refusals that blamed no slot.
    round: usize,
    has_untried_edges: bool,
    is_search: bool,
    /// How often ENTER did nothing, as in a search that shows its results while the query is typed.
    idle_enters: u32,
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
    /// Whether a button was pressed that only might submit.
    has_guessed: bool,
    /// The last input, and whether it submits.
    chosen: Option<(Input, bool)>,
    /// A control that the last input brought up, such as a suggestion.
    follow_ups: Vec<Input>,
    /// The first plain word that was typed.
    word: Option<String>,
}

/// Forms are told apart by their route and their first slot. A filter that many pages share is one form.
pub(super) fn form_id(screen: &ScreenControls, form: &Form, route: &str) -> Option<Id> {
    let (first, _) = form.slots.first()?;
    let route = if form.is_filter(screen) { "" } else { route };
    Some(Id::of(route).then(Id::of(&screen.screen().selectors()[*first]).0))
}

impl Forms {
    /// From 1 for an untried form to 0 for one that has been accepted or given up.
    pub fn hope(&self, form: Id) -> f64 {
        match self.records.get(&form) {
            None => 1.0,
            Some(it) if it.accepted == 0 && it.attempts < MAX_ATTEMPTS => 1.0 / (1.0 + f64::from(it.attempts) / 4.0),
            Some(_) => 0.0,
        }
    }

    /// How much it is worth to go and fill a form, against an untried button's 1.
    pub fn lure(&self, form: Id) -> f64 {
        match self.records.get(&form) {
            // Each query leaves a list in another state.
            Some(it) if it.is_search => 0.5,
            Some(it) if it.accepted > 0 && it.has_untried_edges => 0.3,
            _ => 4.0 * self.hope(form),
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
        record.is_search = form.is_search && form.slots.len() == 1;
        record.has_untried_edges = edges.iter().any(|(.., is_untried)| *is_untried);
        let tries_edge = (record.accepted > 0 || record.is_search)
            && rng.chance(EDGE_CHANCES[usize::from(!record.has_untried_edges)]);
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
            has_guessed: false,
            chosen: None,
            follow_ups: Vec::new(),
            word: None,
        });
        true
    }
}

/// What a row of a table needs depends on whether the row is used at all.
fn is_in_table(screen: &ScreenControls, idx: usize) -> bool {
    screen.screen().upwards(idx).take(3).any(|at| screen.class(at) == "tr")
}
