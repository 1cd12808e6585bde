//! Walks through each pair of runs, and finds the steps at which the builds begin to differ.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Id, Request};

use super::agreement::{Agreement, STRONG, WEAK};
use super::difference::{Comparison, Difference, Kind, compare};
use super::finding::Place;
use super::history::History;
use super::noise::Noise;
use super::runs::{Failure, Round, Step};
use super::text::template;
use super::view::{Item, Role, ScreenId, Views};

/// The most texts that a toast or a status line has.
const MAX_LAGGING: usize = 3;
/// The most steps for which a dialog covers a field that is still taken to be the same.
const MAX_COVERED: usize = 1;
/// With so many differences left on the screen by earlier steps, the builds are in different states.
const MIN_DIVERGED: usize = 8;

/// What all runs together say of the two builds.
pub(super) struct Evidence<'a> {
    pub views: &'a Views,
    pub comparisons: FxHashMap<[ScreenId; 2], Comparison>,
    pub agreement: Agreement,
    pub noise: Noise,
    /// Those that the head has shown, and the base.
    pub routes: [FxHashSet<Option<&'a str>>; 2],
    pub base_failures: FxHashSet<Id>,
}

/// A step after which the builds differ in a way that they did not before it.
pub(super) struct Parting<'a> {
    pub place: Place,
    pub kind: Kind,
    pub confidence: f64,
    /// What it is about: the slot of the first difference, or a failure, a route or a control.
    pub subject: Id,
    pub control: Id,
    pub screens: Option<[ScreenId; 2]>,
    /// The most telling first.
    pub differences: Vec<Difference>,
    pub failure: Option<&'a Failure>,
    pub request: Option<&'a Request>,
    /// Earlier partings of its run that may be its cause, since the builds have not been seen to agree again.
    pub after: Vec<usize>,
    /// Whether it came again in the next round, if there was one that got so far.
    pub came_again: Option<bool>,
}

pub(super) fn request_route(request: &Request) -> String {
    format!("{} {}", request.method, request.route())
}

pub(super) fn failure_keys(step: &Step) -> impl Iterator<Item = Id> {
    let thrown = step.failures.iter().flat_map(|it| [Id::of(&it.stack_id), template(&it.description)]);
    thrown.chain(step.requests.iter().filter(|it| it.has_failed()).map(|it| Id::of(request_route(it))))
}

type Weighed = (Difference, f64);

impl<'a> Evidence<'a> {
    /// The differences that are neither noise nor wording, each with the confidence in it.
    fn weighed(&self, screens: [ScreenId; 2]) -> Vec<Weighed> {
        let all = self.comparisons.get(&screens).into_iter().flat_map(|it| &it.differences);
        let signal = all.filter(|it| !self.noise.covers(self.views, it));
        signal.map(|it| (*it, self.agreement.confidence(self.views, it))).filter(|it| it.1 >= WEAK).collect()
    }

    /// Routes that each only one build has are one page under two names.
    fn are_elsewhere(&self, screens: [ScreenId; 2]) -> bool {
        let [head, base] = screens.map(|screen| &self.views[screen]);
        let [own, other] = [head, base].map(|view| view.activity.as_deref());
        head.in_app != base.in_app
            || head.in_app && own != other && (self.routes[1].contains(&own) || self.routes[0].contains(&other))
    }

    fn has_effect(&self, before: ScreenId, after: ScreenId) -> bool {
        let is_signal = |it: &Difference| !self.noise.covers(self.views, it);
        let [old, new] = [before, after].map(|screen| &self.views[screen]);
        before != after
            && (old.activity != new.activity
                || self.views.shown(before).count() != self.views.shown(after).count()
                || compare(self.views, [before, after]).0.differences.iter().any(is_signal))
    }

    /// Those that the step has brought about.
    fn new_differences(&self, before: [ScreenId; 2], after: [ScreenId; 2]) -> Vec<Weighed> {
        let views = self.views;
        let old = self.comparisons.get(&before).into_iter().flat_map(|it| &it.differences);
        let mut left: FxHashMap<Id, usize> = FxHashMap::default();
        old.flat_map(|it| it.keys(views)).for_each(|key| *left.entry(key).or_default() += 1);
        let mut is_new = |key: &Id| left.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
        let mut new = self.weighed(after);
        new.retain(|(it, _)| it.keys(views).filter(&mut is_new).count() > 0);
        // A word says more than a number or a symbol, and a cell that the other screen lacks more than one that it has.
        let is_plain = |it: &Difference| {
            let text = &it.item(views).text;
            let is_row = matches!(it.kind, Kind::Rows | Kind::Order);
            (is_row || it.kind == Kind::Text) && !text.contains(char::is_alphabetic)
                || is_row && after.iter().all(|&it| views.has(it, text))
        };
        new.sort_by_cached_key(|(it, confidence)| (*confidence < STRONG, is_plain(it), it.kind, it.sides[0].is_some()));
        if new.first().is_some_and(|it| it.1 >= STRONG) {
            new.retain(|it| it.1 >= STRONG);
        }
        new
    }

    /// Whether one build is merely a moment ahead: a few texts have come or gone in it, and have in both a step later.
    fn is_lag(&self, differences: &[Difference], before: [ScreenId; 2], later: Option<[ScreenId; 2]>) -> bool {
        let catches_up = |it: &Difference| {
            let item = it.item(self.views);
            let counts = |screens: [ScreenId; 2]| screens.map(|screen| self.views.count(screen, &item.text));
            let [was, was_in_base] = counts(before);
            it.sides.contains(&None)
                && item.role != Role::Cell
                && was == was_in_base
                && later.map(counts).map_or(item.role == Role::Message && was > 0, |[a, b]| a == b && a != was)
        };
        (1..=MAX_LAGGING).contains(&differences.len()) && differences.iter().all(catches_up)
    }

    /// Whether a field held the same in both builds when they last showed it, so that nothing earlier explains its value.
    fn is_fresh_value(&self, difference: &Difference, round: &Round, seq: usize) -> bool {
        let [Some(head), Some(base)] = difference.items(self.views) else { return false };
        let held = |screen: ScreenId, field: &Item| {
            Vec::from_iter(self.views.items(screen).filter(|it| it.slot == field.slot).map(|it| it.wording))
        };
        let earlier = (0..=seq).rev().take(MAX_COVERED + 1).filter_map(|seq| round.before(seq));
        let mut values = earlier.map(|screens| [held(screens[0], head), held(screens[1], base)]);
        difference.kind == Kind::Value
            && values.find(|it| !it[0].is_empty()).is_some_and(|[a, b]| a.len() == 1 && a == b)
    }

    fn control(&self, step: &Step) -> Id {
        let target = step.before.zip(step.target).and_then(|(screen, idx)| self.views.target(screen, idx));
        let label = target.filter(|it| it.role == Role::Other).map(|it| it.template);
        Id::of(&step.kind).then(target.map_or(0, |it| it.slot.0)).then(label.unwrap_or_default().0)
    }

    /// How the builds part at a step, taken alone.
    pub fn parting(&self, round: &'a Round, place: Place, history: &History) -> Option<Parting<'a>> {
        let (views, seq) = (self.views, place.seq);
        let (head, base) = (&round.head[seq], &round.base[seq]);
        let is_new = |key: Id| !self.base_failures.contains(&key);
        let failure = head
            .failures
            .iter()
            .find(|it| is_new(Id::of(&it.stack_id)) && (base.failures.is_empty() || is_new(template(&it.description))));
        let request = head.requests.iter().find(|it| it.has_failed() && is_new(Id::of(request_route(it))));
        let (control, screens) = (self.control(head), round.settled(seq));
        let mut parting = Parting {
            place,
            kind: Kind::Exception,
            confidence: 1.0,
            subject: Id::default(),
            control,
            screens,
            differences: Vec::new(),
            failure,
            request,
            after: history.open.clone(),
            came_again: None,
        };
        let in_step = round.before(seq).zip(screens).filter(|&(before, _)| !self.are_elsewhere(before));
        let new = in_step.map(|(before, after)| self.new_differences(before, after)).unwrap_or_default();
        let is_strong = new.first().is_some_and(|it| it.1 >= STRONG);
        parting.differences = new.iter().map(|it| it.0).collect();
        if let Some(failure) = failure {
            return Some(Parting { subject: Id::of(&failure.stack_id), ..parting });
        } else if let Some(request) = request {
            return Some(Parting { kind: Kind::Status, subject: Id::of(request_route(request)), ..parting });
        }

        let (before, after) = in_step?;
        let later = round.settled(seq + 1).filter(|_| seq + 1 < round.steps().count());
        let first = parting.differences.first();
        if first.is_some_and(|first| history.has_data_of(views, first)) {
            return None;
        } else if first.is_some_and(|first| self.is_fresh_value(first, round, seq)) {
            parting.after.clear();
        } else if self.is_inherited(&parting.differences, before, history)
            || self.is_lag(&parting.differences, before, later)
        {
            return None;
        }
        let confidence = new.iter().map(|it| it.1).fold(0.0, f64::max);
        let is_dead = head.kind != "hover"
            && self.comparisons.get(&after).is_some_and(|it| !it.differences.is_empty())
            && !self.has_effect(before[0], after[0])
            && self.has_effect(before[1], after[1]);
        (parting.kind, parting.confidence, parting.subject) = match new.first() {
            _ if is_dead && (is_strong || self.are_elsewhere(after)) => (Kind::NoEffect, 1.0, control),
            _ if self.are_elsewhere(after) => {
                let routes = after.map(|screen| Id::of(views[screen].activity.as_deref().unwrap_or_default()));
                (Kind::Destination, 1.0, routes[0].then(routes[1].0))
            }
            _ if is_dead && self.shows_more(before, after) => (Kind::NoEffect, STRONG, control),
            Some((first, _)) => (first.kind, confidence, first.item(views).slot),
            None => return None,
        };
        // Where the base fails, the head is likely the one that is right.
        if failure_keys(base).count() > failure_keys(head).count() {
            parting.confidence = parting.confidence.min(STRONG);
        }
        Some(parting)
    }

    /// Whether differences only carry on those of earlier partings.
    fn is_inherited(&self, differences: &[Difference], before: [ScreenId; 2], history: &History) -> bool {
        let mut old = self.weighed(before);
        old.retain(|(it, confidence)| *confidence >= STRONG && history.has_slot_of(self.views, it));
        let slots = FxHashSet::from_iter(old.iter().flat_map(|(it, _)| it.slots(self.views)));
        let is_old = |it: &Difference| {
            it.slots(self.views).any(|slot| slots.contains(&slot))
                || history.has_slot_of(self.views, it) && history.has_data_of(self.views, it)
        };
        old.len() >= MIN_DIVERGED
            || !history.open.is_empty() && self.comparisons.get(&before).is_some_and(|it| it.is_apart)
            || differences.iter().any(is_old)
    }

    /// Whether the base has come to show something that the head does not, as opposed to catching up with it.
    fn shows_more(&self, before: [ScreenId; 2], after: [ScreenId; 2]) -> bool {
        let count = |screens| {
            let all = self.comparisons.get(&screens).into_iter().flat_map(|it| &it.differences);
            all.filter(|it| !self.noise.covers(self.views, it)).count()
        };
        count(after) > count(before)
    }

    /// Whether the builds show the place of an earlier parting, and agree on it.
    fn has_healed(&self, parting: &Parting<'_>, screens: [ScreenId; 2]) -> bool {
        let slots = FxHashSet::from_iter(parting.differences.iter().flat_map(|it| it.slots(self.views)));
        let is_in_sight = slots.is_empty()
            || screens.iter().any(|&screen| self.views.items(screen).any(|item| slots.contains(&item.slot)));
        let differs =
            |(it, confidence): &Weighed| *confidence >= STRONG && it.slots(self.views).any(|it| slots.contains(&it));
        is_in_sight && !self.are_elsewhere(screens) && !self.weighed(screens).iter().any(differs)
    }

    fn walk(&self, round: &'a Round, pair: usize, found: &mut Vec<Parting<'a>>) {
        let mut history = History::default();
        for seq in 0..round.steps().count() {
            let parting = self.parting(round, Place { pair, seq }, &history);
            if let Some(screens) = round.settled(seq).filter(|_| parting.is_none()) {
                history.open.retain(|&earlier| !self.has_healed(&found[earlier], screens));
                // What was inherited is passed on.
                let inherited = round.before(seq).filter(|_| !history.open.is_empty());
                let inherited = inherited.into_iter().flat_map(|before| self.new_differences(before, screens));
                inherited.filter(|it| it.1 >= STRONG).for_each(|(it, _)| history.add(self.views, &it));
            }
            let Some(parting) = parting else { continue };
            if parting.confidence >= STRONG && (parting.kind > Kind::Status || !parting.differences.is_empty()) {
                parting.differences.iter().for_each(|it| history.add(self.views, it));
                history.open.push(found.len());
            }
            found.push(parting);
        }
    }
}

/// Those of the first round of each pair.
pub(super) fn partings<'a>(evidence: &Evidence<'a>, pairs: &'a [Vec<Round>]) -> Vec<Parting<'a>> {
    let mut found = Vec::new();
    for (pair, (first, later)) in pairs.iter().enumerate().filter_map(|(nth, it)| Some((nth, it.split_first()?))) {
        let start = found.len();
        evidence.walk(first, pair, &mut found);
        for parting in &mut found[start..] {
            let reached = later.iter().filter(|round| round.steps().count() > parting.place.seq);
            let again = reached.map(|round| evidence.parting(round, parting.place, &History::default()));
            // Numbers and texts that differ anew each time are random.
            let keys =
                |it: &Parting<'_>| FxHashSet::from_iter(it.differences.iter().flat_map(|it| it.keys(evidence.views)));
            let is_same = |other: Parting<'_>| {
                if parting.kind <= Kind::NoEffect {
                    other.kind == parting.kind
                } else {
                    !keys(&other).is_disjoint(&keys(parting))
                }
            };
            let came_again = again.map(|it| it.is_some_and(is_same)).max();
            parting.came_again = came_again;
        }
    }
    found
}
