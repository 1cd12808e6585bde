//! The widgets that tell which data a screen shows: the selected tab, a search, a folder's name, a record's title.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Flags;

use super::habits::Habits;
use super::names::{Name, Names, ONE};
use super::rows::{Fate, match_rows};
use super::timeline::{Kind, Timeline};
use super::view::{Item, View};

/// A number in this range is taken for a year, which names something and counts nothing.
const YEARS: std::ops::Range<i64> = 1900 * ONE..2200 * ONE;

/// By place and selector.
pub(super) struct Modes(FxHashSet<(Name, Name)>);

impl Modes {
    pub fn learn(timeline: &Timeline, habits: &Habits) -> Self {
        let names = &timeline.names;
        let mut votes: FxHashMap<(Name, Name, bool), i32> = FxHashMap::default();
        for (at, step) in timeline.steps.iter().enumerate() {
            let Some((before, after)) = timeline.before(at).zip(timeline.after(at)) else { continue };
            let labels = after.items.iter().filter(|item| is_label(names, item));
            if let Some((list, row)) = step.target.and_then(|idx| before.row_at(idx)) {
                for item in labels.clone().filter(|item| !item.is_field() && before.item(item.selector) != Some(item)) {
                    let is_carried = list.rows[row].texts().any(|text| text == item.text);
                    *votes.entry((after.place, item.selector, true)).or_default() += if is_carried { 2 } else { -1 };
                }
            }
            let has_changed = |item: &&Item| {
                before.item(item.selector).is_some_and(|old| (old.text, old.is_on()) != (item.text, item.is_on()))
                    && (!item.is_field() || step.kind == Kind::Type)
            };
            let mut changed = labels.filter(has_changed).peekable();
            if before.route == after.route && changed.peek().is_some() {
                let vote = vote_of_rows(names, habits, before, after);
                changed.for_each(|item| *votes.entry((after.place, item.selector, false)).or_default() += vote);
            }
        }
        let is_mode = |&(_, votes): &((Name, Name, bool), i32)| votes >= 4;
        Modes(votes.into_iter().filter(is_mode).map(|((place, selector, _), _)| (place, selector)).collect())
    }

    pub fn has(&self, place: Name, selector: Name) -> bool {
        self.0.contains(&(place, selector))
    }

    /// Whether two versions of a screen show the same data.
    pub fn agree(&self, one: &View, other: &View) -> bool {
        let is_tab = |item: &Item| item.flags.has(Flags::SELECTED);
        let is_same = |item: &Item| {
            other.item(item.selector).is_none_or(|twin| {
                is_tab(item) == is_tab(twin)
                    && (!self.has(one.place, item.selector) || (item.text, item.is_on()) == (twin.text, twin.is_on()))
            })
        };
        let selected = |view: &View, list: Name| {
            let rows = &view.list(list)?.rows;
            rows.iter().find(|row| !row.is_checkable() && row.cells.iter().any(is_tab))?.texts().next()
        };
        let is_same_tab =
            |list: Name| selected(one, list).zip(selected(other, list)).is_none_or(|(one, other)| one == other);
        one.route == other.route
            && one.items.iter().all(is_same)
            && one.lists.iter().all(|list| is_same_tab(list.selector))
    }
}

fn is_label(names: &Names, item: &Item) -> bool {
    item.is_field() || names.amount(item.text).is_none_or(|amount| YEARS.contains(&amount))
}

/// A mode changes which rows show and in what order, and never the rows themselves.
fn vote_of_rows(names: &Names, habits: &Habits, before: &View, after: &View) -> i32 {
    let lists = before.lists.iter().chain(&after.lists).map(|list| list.selector);
    let pairs = lists.filter_map(|list| habits.rows(before, list).zip(habits.rows(after, list)));
    let votes = pairs.map(|(old, new)| {
        let matching = match_rows(names, old, new, None, false, false);
        let is_in_place = |(at, fate): (usize, &Fate)| *fate == Fate::Kept(at);
        if matching.fates.iter().enumerate().all(is_in_place) && matching.added.is_empty() {
            -1
        } else if old.len() == new.len()
            && matching.fates.iter().any(|fate| matches!(fate, Fate::Changed(_)))
            && (old.len() > 1 || old[0].texts().eq(new[0].texts()))
        {
            -6
        } else {
            2
        }
    });
    votes.max_by_key(|vote: &i32| (vote.abs(), *vote)).unwrap_or(0)
}
