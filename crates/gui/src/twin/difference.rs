//! All that differs between two screens, whether it matters or not.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Flags, Id};

use super::aim::share_most;
use super::align::align;
use super::view::{Item, Role, ScreenId, Shown, Views};

/// What builds can differ in. Where a step shows several, the first names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Kind {
    /// The head crashes or throws, or its server does.
    Exception,
    /// A request of the head fails.
    Status,
    Destination,
    /// A control does nothing in the head.
    NoEffect,
    /// What a field holds.
    Value,
    Checked,
    /// The numbers in a text.
    Count,
    Rows,
    Order,
    Message,
    Text,
    Enabled,
    Selected,
}

/// An item of the head and its partner in the base. Either may be missing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Difference {
    pub kind: Kind,
    pub sides: [Option<Shown>; 2],
}

#[derive(Default)]
pub(super) struct Comparison {
    pub differences: Vec<Difference>,
    /// Whether they are different screens, as opposed to one screen with differences.
    pub is_apart: bool,
}

impl Difference {
    pub fn items<'a>(&self, views: &'a Views) -> [Option<&'a Item>; 2] {
        self.sides.map(|shown| shown.map(|shown| &views[shown]))
    }

    pub fn is_state(&self) -> bool {
        matches!(self.kind, Kind::Checked | Kind::Enabled | Kind::Selected)
    }

    /// One for each side, since an alignment may pair an item on one screen and leave it alone on the next.
    pub fn keys(&self, views: &Views) -> impl Iterator<Item = Id> {
        let aspect = if self.is_state() { self.kind as u64 } else { 0 };
        let key = move |(side, item): (u64, Option<&Item>)| {
            let item = item?;
            let state = if aspect == 0 { 0 } else { item.flags.0.into() };
            Some(item.slot.then(item.wording.0).then(side).then(aspect).then(state))
        };
        (0..).zip(self.items(views)).filter_map(key)
    }

    pub fn slots(&self, views: &Views) -> impl Iterator<Item = Id> + use<> {
        self.items(views).map(|item| item.map(|item| item.slot)).into_iter().flatten()
    }

    /// The head's item, or else the base's.
    pub fn item<'a>(&self, views: &'a Views) -> &'a Item {
        self.items(views).into_iter().flatten().next().expect("a difference has a side")
    }
}

const STATES: [(Kind, Flags); 3] =
    [(Kind::Checked, Flags::CHECKED), (Kind::Enabled, Flags::ENABLED), (Kind::Selected, Flags::SELECTED)];

fn kind_of_text(item: &Item) -> Kind {
    match item.role {
        Role::Cell => Kind::Rows,
        Role::Error | Role::Message => Kind::Message,
        Role::Field | Role::Other => Kind::Text,
    }
}

/// Also gives the partners that say the same.
pub(super) fn compare(views: &Views, screens: [ScreenId; 2]) -> (Comparison, Vec<[Shown; 2]>) {
    let shown = screens.map(|screen| Vec::from_iter(views.shown(screen)));
    let [a, b] = shown.each_ref().map(|all| Vec::from_iter(all.iter().map(|&it| views[it].marks)));
    let (pairs, mut alike, mut differences) = (align(&a, &b), Vec::new(), Vec::new());
    let mut is_paired = [vec![false; a.len()], vec![false; b.len()]];
    for (left, right) in pairs {
        let pair = [shown[0][left], shown[1][right]];
        let ([head, base], sides) = (pair.map(|it| &views[it]), pair.map(Some));
        if head.role != Role::Field && head.text.is_empty() != base.text.is_empty() {
            continue;
        }
        (is_paired[0][left], is_paired[1][right]) = (true, true);
        if head.wording == base.wording {
            alike.push(pair);
            let states = STATES.iter().filter(|(_, flag)| head.flags.has(*flag) != base.flags.has(*flag));
            differences.extend(states.map(|&(kind, _)| Difference { kind, sides }));
        } else {
            let kind = match head.role {
                Role::Field => Kind::Value,
                Role::Other if head.template == base.template => Kind::Count,
                _ => kind_of_text(head),
            };
            differences.push(Difference { kind, sides });
        }
    }
    for side in 0..2 {
        let alone = shown[side].iter().zip(&is_paired[side]).filter(|(_, is_paired)| !**is_paired);
        for (&it, _) in alone.filter(|(it, _)| !views[**it].text.is_empty()) {
            let sides = if side == 0 { [Some(it), None] } else { [None, Some(it)] };
            differences.push(Difference { kind: kind_of_text(&views[it]), sides });
        }
    }
    settle_moves(views, &mut differences);
    drop_false_moves(views, &shown, &mut differences);
    let [head, base] = [&a, &b].map(|marks| marks.iter().filter_map(|it| it.caption).collect());
    (Comparison { differences, is_apart: !share_most(&head, &base) }, alike)
}

/// A text that each screen has left over has only moved. That is no difference, but for the order of a list's rows.
fn settle_moves(views: &Views, differences: &mut Vec<Difference>) {
    let is_text = |it: &Difference| !it.is_state() && it.kind != Kind::Value;
    let mut left_over: FxHashMap<Id, [usize; 2]> = FxHashMap::default();
    for difference in differences.iter().filter(|it| is_text(it)) {
        for (side, item) in difference.items(views).into_iter().enumerate() {
            item.into_iter().for_each(|item| left_over.entry(item.wording).or_default()[side] += 1);
        }
    }
    left_over.values_mut().for_each(|counts| *counts = [counts[0].min(counts[1]); 2]);
    differences.retain_mut(|difference| {
        if !is_text(difference) {
            return true;
        }
        let items = difference.items(views);
        let has_moved = [0, 1].map(|side| {
            let moves = items[side].and_then(|item| left_over.get_mut(&item.wording)).map(|counts| &mut counts[side]);
            moves.filter(|moves| **moves > 0).map(|moves| *moves -= 1).is_some()
        });
        if (0..2).all(|side| has_moved[side] || items[side].is_none()) {
            difference.kind = Kind::Order;
            return difference.item(views).role == Role::Cell;
        }
        for side in (0..2).filter(|&side| has_moved[side]) {
            difference.sides[side] = None;
            difference.kind = kind_of_text(difference.item(views));
        }
        true
    });
}

/// A whole list may have moved past something else, and then its rows still have their order.
fn drop_false_moves(views: &Views, shown: &[Vec<Shown>; 2], differences: &mut Vec<Difference>) {
    if differences.iter().all(|it| it.kind != Kind::Order) {
        return;
    }
    let columns = shown.each_ref().map(|all| {
        let mut columns: FxHashMap<Id, Id> = FxHashMap::default();
        for item in all.iter().map(|&it| &views[it]) {
            let column = columns.entry(item.slot).or_default();
            *column = column.then(item.wording.0);
        }
        columns
    });
    let contents = columns.each_ref().map(|columns| FxHashSet::from_iter(columns.values()));
    let is_in_order = |(side, item): (usize, Option<&Item>)| {
        item.is_none_or(|it| contents[1 - side].contains(&columns[side][&it.slot]))
    };
    differences.retain(|it| it.kind != Kind::Order || !it.items(views).into_iter().enumerate().all(is_in_order));
}
