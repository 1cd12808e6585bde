//! What an app's screens are like, learned from all its steps before any is judged.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Amount, Name};
use super::timeline::{Kind, Timeline};
use super::view::{Item, Row, View};

/// A widget with at most this many different texts shows a mode or a menu entry, and not the user's data.
const MAX_MODES: usize = 8;
/// Among more texts, one that is on this many different screens is the app's own.
const MIN_SAYINGS: usize = 10;
/// A list of at least this many rows that never grows longer may be cut off by the screen.
const MIN_WINDOW: usize = 4;
/// A list that has shown the same rows after this many scrolls has no others.
const MIN_SCROLLS: usize = 8;

#[derive(Default)]
struct Home {
    /// The items that were seen beside the list.
    neighbours: FxHashSet<Name>,
    most_rows: usize,
    /// Whether it says that it scrolls only when its rows overflow.
    fits_at_times: bool,
    /// How often it was scrolled, and whether that ever showed other rows. A browser reports them all.
    scrolls: usize,
    has_hidden_rows: bool,
}

#[derive(Default)]
pub(super) struct Habits {
    /// By place and list.
    homes: FxHashMap<(Name, Name), Home>,
    /// Up to one more than `MAX_MODES` texts of each widget, and labels of each event.
    texts: FxHashMap<(Name, Name), Vec<Name>>,
    /// The lists of each place.
    lists: FxHashMap<Name, Vec<Name>>,
    /// By place and item: the controls that were seen beside it.
    companions: FxHashMap<(Name, Name), FxHashSet<Name>>,
    /// By place: the widgets that were seen checked or selected.
    switches: FxHashSet<(Name, Name)>,
    /// By place and item: on how many screens it had each text.
    sayings: FxHashMap<(Name, Name), FxHashMap<Name, usize>>,
    /// By place: the texts that a step has added to a screen while changing nothing else.
    messages: FxHashSet<(Name, Name)>,
    /// The least and the greatest number of each widget.
    ranges: FxHashMap<Name, (Amount, Amount)>,
    /// The texts that come from the user, and not from the app.
    typed: FxHashSet<Name>,
    /// What a field showed once it was cleared.
    hints: FxHashSet<(Name, Name)>,
}

impl Habits {
    pub fn learn(timeline: &Timeline) -> Self {
        let (mut habits, mut shapes) = (Habits::default(), FxHashSet::default());
        for view in &timeline.views {
            if shapes.insert((view.place, view.items.iter().map(|item| item.selector).collect::<Vec<_>>())) {
                let controls = view.items.iter().filter(|item| item.is_control).map(|item| item.selector);
                for item in &view.items {
                    habits.companions.entry((view.place, item.selector)).or_default().extend(controls.clone());
                }
            }
            habits.add_view(timeline, view);
        }
        for &(place, list) in habits.homes.keys() {
            habits.lists.entry(place).or_default().push(list);
        }
        (0..timeline.steps.len()).for_each(|at| habits.add_step(timeline, at));
        habits.typed = users_texts(timeline);
        habits
    }

    fn add_view(&mut self, timeline: &Timeline, view: &View) {
        for item in view.items.iter().filter(|item| !item.is_field()) {
            *self.sayings.entry((view.place, item.selector)).or_default().entry(item.text).or_default() += 1;
        }
        for list in &view.lists {
            let home = self.homes.entry((view.place, list.selector)).or_default();
            home.neighbours.extend(view.items.iter().map(|item| item.selector));
            home.most_rows = home.most_rows.max(list.rows.len());
            home.fits_at_times |= !list.scrolls && !list.rows.is_empty();
        }
        for item in view.everything() {
            note(self.texts.entry((view.place, item.selector)).or_default(), item.text);
            self.switches.extend(item.is_on().then_some((view.place, item.selector)));
            if let Some(amount) = timeline.names.amount(item.text) {
                let range = self.ranges.entry(item.selector).or_insert((amount, amount));
                *range = (range.0.min(amount), range.1.max(amount));
            }
        }
    }

    fn add_step(&mut self, timeline: &Timeline, at: usize) {
        let step = &timeline.steps[at];
        if step.kind == Kind::Type && step.typed == Name::EMPTY {
            self.hints.extend(
                timeline.after(at).and_then(|view| view.item(step.selector)).map(|field| (field.selector, field.text)),
            );
        }
        if let Some((before, after)) = timeline.before(at).zip(timeline.after(at)).filter(|_| step.kind == Kind::Scroll)
        {
            for (old, new) in
                before.lists.iter().filter(|list| list.scrolls).filter_map(|old| Some((old, after.list(old.selector)?)))
            {
                let home = self.homes.entry((before.place, old.selector)).or_default();
                home.scrolls += 1;
                home.has_hidden_rows |=
                    !old.rows.iter().map(|row| row.content).eq(new.rows.iter().map(|row| row.content));
            }
        }
        if let Some((before, after)) = timeline.before(at).zip(timeline.after(at)).filter(|_| step.kind != Kind::Type) {
            self.messages.extend(lone_message(before, after).map(|item| (after.place, item)));
        }
        if let Some(view) = timeline.before(at) {
            note(self.texts.entry((view.place, step.event)).or_default(), step.label);
        }
    }

    /// Whether a widget, or the target of an event, has only a few fixed texts in this place.
    pub fn has_modes(&self, place: Name, widget_or_event: Name) -> bool {
        self.texts.get(&(place, widget_or_event)).is_some_and(|texts| {
            texts.len() <= MAX_MODES && texts.iter().all(|text| *text == Name::EMPTY || !self.typed.contains(text))
        })
    }

    /// Whether a widget has one of a few texts that it takes turns with, and not some piece of data.
    pub fn is_often_said(&self, place: Name, widget: Name, text: Name) -> bool {
        self.sayings.get(&(place, widget)).filter(|texts| texts.len() > 1 && !self.typed.contains(&text)).is_some_and(
            |texts| texts.len() <= MAX_MODES || texts.get(&text).is_some_and(|&screens| screens >= MIN_SAYINGS),
        )
    }

    /// Whether a widget has a text. Android gives the hint as the text of an empty field.
    pub fn is_data(&self, item: &Item) -> bool {
        item.text != Name::EMPTY && !self.hints.contains(&(item.selector, item.text))
    }

    /// Whether a widget's text or state is ever different.
    pub fn changes(&self, place: Name, widget: Name) -> bool {
        self.varies(place, widget) || self.switches.contains(&(place, widget))
    }

    pub fn is_message(&self, place: Name, widget: Name) -> bool {
        self.messages.contains(&(place, widget))
    }

    pub fn was_typed(&self, text: Name) -> bool {
        self.typed.contains(&text)
    }

    /// Whether one of two screens is a part of the other.
    pub fn belongs_together(&self, one: &View, other: &View) -> bool {
        self.are_versions(one, other) || self.are_versions(other, one)
    }

    pub fn lists(&self, place: Name) -> &[Name] {
        self.lists.get(&place).map_or(&[], Vec::as_slice)
    }

    /// Whether this is a screen on which the widget can be, and not another dialog or pane.
    pub fn belongs(&self, widget: Name, view: &View) -> bool {
        let mut controls = view.items.iter().filter(|item| item.is_control).peekable();
        let companions = self.companions.get(&(view.place, widget));
        companions.is_some_and(|known| controls.peek().is_some() && controls.all(|item| known.contains(&item.selector)))
    }

    pub fn varies(&self, place: Name, widget: Name) -> bool {
        self.variety(place, widget) > 1
    }

    /// How many different texts it has, counted up to a few.
    pub fn variety(&self, place: Name, widget: Name) -> usize {
        self.texts.get(&(place, widget)).map_or(0, Vec::len)
    }

    pub fn range(&self, widget: Name) -> Option<(Amount, Amount)> {
        self.ranges.get(&widget).copied()
    }

    /// The rows of a list, if this is its screen. Apps hide a list that is empty, and keep the controls around it.
    pub fn rows<'a>(&self, view: &'a View, list: Name) -> Option<&'a [Row]> {
        if let Some(list) = view.list(list) {
            return Some(&list.rows);
        }
        let home = self.homes.get(&(view.place, list))?;
        let is_at_home = |item: &Item| home.neighbours.contains(&item.selector);
        let mut controls = view.items.iter().filter(|item| item.is_control).peekable();
        let has_other_lists = view.lists.iter().any(|other| !other.rows.is_empty());
        (controls.peek().is_some() && controls.all(is_at_home) && !has_other_lists).then_some(&[])
    }

    /// Whether there may be more rows than show.
    pub fn is_cut_off(&self, view: &View, list: Name) -> bool {
        let Some((home, list)) = self.homes.get(&(view.place, list)).zip(view.list(list)) else { return false };
        list.scrolls
            && (home.has_hidden_rows || home.scrolls < MIN_SCROLLS)
            && (home.fits_at_times || list.rows.len() + 1 >= home.most_rows.max(MIN_WINDOW))
    }

    pub fn most_rows(&self, place: Name, list: Name) -> usize {
        self.homes.get(&(place, list)).map_or(0, |home| home.most_rows)
    }

    /// Whether `earlier` is the screen `view`, perhaps with other data or under a dialog.
    pub fn are_versions(&self, earlier: &View, view: &View) -> bool {
        let shared = || view.items.iter().filter(|item| earlier.item(item.selector).is_some()).count();
        earlier.place == view.place
            && view.lists.iter().all(|list| self.rows(earlier, list.selector).is_some())
            && (!view.lists.is_empty() || 2 * shared() >= view.items.len().min(earlier.items.len()).max(1))
    }
}

/// The texts that most runs typed before they first saw them. A run may well type one of the app's own, as into a search.
fn users_texts(timeline: &Timeline) -> FxHashSet<Name> {
    let typings = timeline.steps.iter().filter(|step| step.kind == Kind::Type);
    let mut votes: FxHashMap<Name, i32> = typings.map(|step| (step.typed, 0)).collect();
    for run in timeline.steps.chunk_by(|a, b| a.run == b.run) {
        let (mut views, mut met) = (FxHashSet::default(), FxHashSet::default());
        for step in run {
            let view = step.before.filter(|&view| views.insert(view)).map(|view| &timeline.views[view as usize]);
            let shown = view.into_iter().flat_map(View::everything).map(|item| (item.text, -1));
            for (text, vote) in shown.chain((step.kind == Kind::Type).then_some((step.typed, 1))) {
                if let Some(votes) = votes.get_mut(&text).filter(|_| met.insert(text)) {
                    *votes += vote;
                }
            }
        }
    }
    votes.into_iter().filter(|&(text, votes)| votes > 0 && text != Name::EMPTY).map(|(text, _)| text).collect()
}

fn lone_message(before: &View, after: &View) -> Option<Name> {
    let rows =
        |view: &'_ View| view.lists.iter().flat_map(|list| &list.rows).map(|row| row.content).collect::<Vec<_>>();
    let mut fresh = after.items.iter().filter(|item| before.item(item.selector) != Some(item));
    let message = fresh.next().filter(|item| !item.is_control && item.text != Name::EMPTY && fresh.next().is_none())?;
    (before.route == after.route && after.items.len() == before.items.len() + 1 && rows(before) == rows(after))
        .then_some(message.selector)
}

fn note(texts: &mut Vec<Name>, text: Name) {
    if texts.len() <= MAX_MODES && !texts.contains(&text) {
        texts.push(text);
    }
}
