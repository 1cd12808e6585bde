//! What comes and goes without the user: toasts, pop-ups, feeds and slow loading.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Id, Notice};

use super::names::{Name, Names};
use super::timeline::Timeline;
use super::view::{Item, View};

/// Evidence must come from this many different events. One event's fault cannot supply it.
const MIN_SOURCES: usize = 3;
/// An event says something about a rate from this many steps on.
const MIN_STEPS: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Rate {
    hits: u32,
    steps: u32,
}

impl Rate {
    fn add(&mut self, hit: bool) {
        (self.hits, self.steps) = (self.hits + u32::from(hit), self.steps + 1);
    }

    fn share(self) -> f64 {
        f64::from(self.hits) / f64::from(self.steps.max(1))
    }
}

type ByEvent = FxHashMap<Name, Rate>;

fn total(rates: &ByEvent) -> Rate {
    rates.values().fold(Rate::default(), |sum, rate| Rate { hits: sum.hits + rate.hits, steps: sum.steps + rate.steps })
}

fn sources(rates: &ByEvent) -> usize {
    rates.values().filter(|rate| rate.hits > 0).count()
}

/// A message often quotes data, and is known by what stands around that.
fn ends(text: &str) -> impl Iterator<Item = u32> {
    let mut words = text.split_whitespace();
    [words.next(), words.next_back()].into_iter().flatten().map(|word| Id::of(word).short())
}

#[derive(Default)]
pub(super) struct Noise {
    /// Items that go away whatever is done.
    fleeting: FxHashSet<Name>,
    /// Controls that come whatever is done.
    spontaneous: FxHashSet<Name>,
    /// Lists that change by themselves.
    feeds: FxHashSet<Name>,
    /// Progress bars that belong to their screen, by place.
    gauges: FxHashSet<(Name, Name)>,
    /// Each event with the ends of the texts that it has brought up.
    answers: FxHashSet<(Name, u32)>,
}

impl Noise {
    pub fn learn(timeline: &Timeline) -> Self {
        let (mut went, mut came) = <(FxHashMap<Name, ByEvent>, FxHashMap<Name, ByEvent>)>::default();
        let (mut stayed, mut drifted) = (FxHashMap::<Name, Rate>::default(), FxHashMap::<Name, usize>::default());
        let (mut uses, mut visits, mut spins) =
            (FxHashMap::<Name, u32>::default(), FxHashMap::<Name, u32>::default(), FxHashMap::<_, u32>::default());
        let mut covered = FxHashMap::<Name, Rate>::default();
        let mut answers = FxHashSet::default();
        for (at, step) in timeline.steps.iter().enumerate() {
            let Some((before, after)) = timeline.before(at).zip(timeline.after(at)) else { continue };
            let settled = timeline.later(at).map_or(after, |view| &timeline.views[view as usize]);
            *uses.entry(step.event).or_default() += 1;
            *visits.entry(settled.place).or_default() += 1;
            for spinner in settled.everything().filter(|item| item.notice == Some(Notice::Loading)).take(1) {
                *spins.entry((settled.place, spinner.selector)).or_default() += 1;
            }
            let is_new =
                |item: &&Item| !item.is_control && before.item(item.selector).is_none_or(|old| old.text != item.text);
            let is_message = |item: &&Item| before.place == after.place || item.notice == Some(Notice::Toast);
            let said = after.items.iter().filter(is_new).filter(is_message);
            answers.extend(said.flat_map(|item| ends(&timeline.names[item.text])).map(|word| (step.event, word)));
            let keeps_target = after.everything().any(|item| item.selector == step.selector);
            for item in &before.items {
                let stays = after.item(item.selector).is_some();
                stayed.entry(item.selector).or_default().add(stays);
                if keeps_target && before.place == after.place {
                    went.entry(item.selector).or_default().entry(step.event).or_default().add(!stays);
                }
            }
            for item in after.items.iter().filter(|item| item.is_control && before.item(item.selector).is_none()) {
                came.entry(item.selector).or_default().entry(step.event).or_default().add(true);
            }
            let next = timeline.steps.get(at + 1).filter(|next| next.continues).and_then(|_| timeline.after(at + 1));
            if let Some(next) = next.filter(|next| before.place != settled.place && next.place == settled.place) {
                let mut controls = settled.items.iter().filter(|item| item.is_control);
                let is_cover =
                    next.items.len() > settled.items.len() && controls.all(|item| next.item(item.selector).is_none());
                settled
                    .items
                    .iter()
                    .filter(|item| item.is_control)
                    .for_each(|item| covered.entry(item.selector).or_default().add(is_cover));
            }
            let rows = |view: &View, list: Name| {
                Some(view.list(list)?.rows.iter().map(|row| row.content).collect::<Vec<_>>())
                    .filter(|rows| !rows.is_empty())
            };
            for list in after.lists.iter().map(|list| list.selector).filter(|_| before.content != after.content) {
                let has_drifted = !std::ptr::eq(after, settled)
                    && rows(after, list).zip(rows(settled, list)).is_some_and(|(one, other)| one != other);
                *drifted.entry(list).or_default() += usize::from(has_drifted);
            }
        }

        let is_fleeting = |rates: &ByEvent| {
            sources(rates) >= MIN_SOURCES && 3 * sources(rates) >= 2 * rates.len() && total(rates).share() >= 0.25
        };
        let is_spontaneous = |selector: &Name, rates: &ByEvent| {
            let is_seldom = |(event, rate): (&Name, &Rate)| uses[event] < MIN_STEPS || 3 * rate.hits < uses[event];
            let covers_arrivals =
                covered.get(selector).is_some_and(|rate| rate.hits as usize >= MIN_SOURCES && rate.share() > 0.8);
            (rates.len() > MIN_SOURCES || covers_arrivals)
                && rates.iter().all(is_seldom)
                && stayed.get(selector).is_none_or(|rate| rate.share() <= 0.5)
        };
        let chosen = |all: &FxHashMap<Name, ByEvent>, test: &dyn Fn(&Name, &ByEvent) -> bool| {
            all.iter().filter(|(selector, rates)| test(selector, rates)).map(|(&selector, _)| selector).collect()
        };
        Noise {
            answers,
            fleeting: chosen(&went, &|_, rates| is_fleeting(rates)),
            spontaneous: chosen(&came, &is_spontaneous),
            feeds: drifted.into_iter().filter(|&(_, times)| times >= MIN_SOURCES).map(|(list, _)| list).collect(),
            gauges: spins
                .into_iter()
                .filter(|((place, _), seen)| 10 * seen > 8 * visits[place])
                .map(|(key, _)| key)
                .collect(),
        }
    }

    pub fn is_fleeting(&self, item: &Item) -> bool {
        item.notice.is_some() || self.fleeting.contains(&item.selector)
    }

    /// The passing messages on a screen that may be an answer to the event.
    pub fn messages<'a>(
        &'a self,
        names: &'a Names,
        event: Name,
        view: &'a View,
    ) -> impl Iterator<Item = (Name, u32)> + 'a {
        let passing = view.items.iter().filter(|item| item.notice != Some(Notice::Loading) && self.is_fleeting(item));
        let words = passing.flat_map(|item| ends(&names[item.text]).map(|word| (item.selector, word)));
        words.filter(move |&(_, word)| self.answers.contains(&(event, word)))
    }

    /// Whether the event has been seen to bring up such a text.
    pub fn answers(&self, names: &Names, event: Name, item: &Item) -> bool {
        ends(&names[item.text]).any(|word| self.answers.contains(&(event, word)))
    }

    pub fn add_feeds(&mut self, lists: Vec<Name>) {
        self.feeds.extend(lists);
    }

    pub fn is_feed(&self, list: Name) -> bool {
        self.feeds.contains(&list)
    }

    pub fn is_loading(&self, view: &View) -> bool {
        let spinner = view.everything().find(|item| item.notice == Some(Notice::Loading));
        spinner.is_some_and(|spinner| !self.gauges.contains(&(view.place, spinner.selector)))
    }

    pub fn has_pop_up(&self, view: &View) -> bool {
        view.items.iter().any(|item| self.spontaneous.contains(&item.selector))
    }

    /// Whether the user would see no answer. A toast that goes away is none, and neither is a feed that moves on.
    pub fn looks_the_same(&self, before: &View, after: &View) -> bool {
        let rows = |view: &'_ View| -> Vec<_> {
            view.lists
                .iter()
                .filter(|list| !self.is_feed(list.selector))
                .flat_map(|list| &list.rows)
                .map(|row| row.content)
                .collect()
        };
        before.content == after.content
            || before.route == after.route
                && after.items.iter().all(|item| before.item(item.selector) == Some(item))
                && before.items.iter().all(|item| self.is_fleeting(item) || after.item(item.selector).is_some())
                && rows(before) == rows(after)
    }
}
