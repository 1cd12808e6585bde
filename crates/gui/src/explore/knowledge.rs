//! What exploration has seen of an app so far: how often each event of each page was sent, and what came of it.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

use super::atlas::Atlas;
use super::offers::Offer;
use super::screen::Move;
use super::sections::{Sections, section};

/// So many events count as the history of the next.
const RECENT_EVENTS: usize = 12;
/// The labels of one event that are told apart. A list of data has no end of them.
const MAX_MEMBERS: usize = 40;

/// How often something was sent, and how often each event was on offer after it that had once not been before.
#[derive(Default)]
pub(super) struct Tries {
    pub count: u32,
    pub opens: FxHashMap<usize, u32>,
}

/// An event on a page, which is what a vote is held on.
#[derive(Default)]
pub(super) struct Event {
    pub name: Id,
    /// As in `Aim`.
    pub sort: Id,
    pub id: Option<Id>,
    pub section: Id,
    /// As offered when it was last seen; zero if it is avoided.
    pub weight: f64,
    pub tries: Tries,
    /// The tries that were delivered, that changed the screen, and that left the app.
    pub steps: u32,
    pub effects: u32,
    pub exits: u32,
    pub sightings: u32,
    /// Walks that set out for it and did not get there.
    pub misses: u32,
    /// One for each label that it has had.
    pub members: Vec<Member>,
    /// The distinct outcomes of its members' first tries. A menu has many, and a list of data has one.
    pub outcomes: FxHashSet<Id>,
    /// The form that it submits.
    pub form: Option<Id>,
    pub searches: bool,
    /// As in `Form::is_filter`.
    pub filters: bool,
    pub destroys: bool,
    /// Whether it could be the yes to a question.
    pub confirms: bool,
    pub is_restart: bool,
}

#[derive(Default)]
pub(super) struct Member {
    pub label: Id,
    pub tries: Tries,
    pub sightings: u32,
    /// For a link: its route, and that together with the names in its query.
    pub link: Option<(String, Id)>,
    /// Whether it says that it makes a record.
    pub creates: bool,
}

/// An offer of the current screen, the number of its event, and the member of each of its inputs.
pub(super) struct Here<'a> {
    pub offer: &'a Offer,
    pub event: usize,
    pub members: Vec<usize>,
}

/// An event and a label on whatever page. A link in a header does the same on all of them, unlike a Save button.
#[derive(Default)]
pub(super) struct Kin {
    pub pages: u32,
    pub outcomes: FxHashSet<Id>,
    /// The event and member whose first try last led to another route, and that route.
    exit: Option<(usize, usize, Id)>,
    /// Whether it has led to different routes.
    strays: bool,
}

#[derive(Default)]
pub(super) struct Knowledge {
    pub atlas: Atlas,
    pub sections: Sections,
    pub events: Vec<Event>,
    /// By page and name.
    numbers: FxHashMap<(usize, Id), usize>,
    pub kin: FxHashMap<(Id, Id), Kin>,
    /// The links that were followed, as in [`Member::link`].
    pub followed: FxHashSet<Id>,
    /// For each sort of event: how many were tried, and how many of those have had an effect.
    sorts: FxHashMap<Id, (u32, u32)>,
    /// For each id, the names under which it was tried.
    namesakes: FxHashMap<Id, FxHashSet<Id>>,
    /// How many links to unseen routes were followed, and how many of those led to a new page.
    lures: (u32, u32),
    /// Tries by event and slot.
    slots: FxHashMap<(usize, usize), u32>,
    /// How often an event was sent soon after another.
    sequels: FxHashMap<(Id, Id), u32>,
    /// The last events of this run, the latest first.
    recent: VecDeque<Id>,
}

impl Event {
    /// The last stands for all further labels.
    pub fn member(&mut self, label: Id) -> usize {
        self.members.iter().position(|member| member.label == label).unwrap_or_else(|| {
            self.members.extend((self.members.len() < MAX_MEMBERS).then(|| Member { label, ..Member::default() }));
            self.members.len() - 1
        })
    }
}

impl Knowledge {
    pub fn number(&mut self, page: usize, name: Id) -> usize {
        *self.numbers.entry((page, name)).or_insert_with(|| {
            self.events.push(Event { name, weight: 1.0, ..Event::default() });
            self.events.len() - 1
        })
    }

    /// Gives the number of its event, if it was sent in the app.
    pub fn add(&mut self, made @ Move { from, aim, to, is_first }: &Move) -> Option<usize> {
        if *is_first {
            self.recent.clear();
        }
        for cause in self.history() {
            *self.sequels.entry((cause, aim.event)).or_default() += 1;
        }
        self.recent.push_front(aim.event);
        self.recent.truncate(RECENT_EVENTS);
        let (pages, routes) = (self.atlas.pages(), self.atlas.routes());
        self.atlas.add(made);
        aim.id.into_iter().for_each(|id| _ = self.namesakes.entry(id).or_default().insert(aim.event));
        let page = self.atlas.page(from)?;
        let route = self.atlas.route(from);
        let exit = to.as_ref().filter(|to| to.in_app).map(|to| self.atlas.route(to)).filter(|next| *next != route);
        self.sections.add_step(section(&route));
        let (number, next_page) = (self.number(page, aim.event), to.as_ref().and_then(|to| self.atlas.page(to)));
        let (mut offered, mut outcome) = (Vec::new(), Id(u64::from(next_page == Some(page))));
        for &name in to.iter().flat_map(|to| to.offered.iter()) {
            let is_new = from.offered.binary_search(&name).is_err();
            outcome = if is_new { outcome.then(name.0) } else { outcome };
            offered.extend(next_page.map(|next| (self.number(next, name), is_new || next != page)));
        }
        *self.slots.entry((number, aim.slot)).or_default() += 1;
        let event = &mut self.events[number];
        event.steps += u32::from(to.is_some());
        let has_effect = to.as_ref().is_some_and(|to| to.layout != from.layout);
        let (tried, working) = self.sorts.entry(aim.sort).or_default();
        *tried += u32::from(event.tries.count == 0);
        *working += u32::from(has_effect && event.effects == 0);
        event.effects += u32::from(has_effect);
        event.exits += u32::from(to.as_ref().is_some_and(|to| !to.in_app));
        let nth = event.member(aim.label);
        let member = &mut event.members[nth];
        if member.tries.count == 0 {
            event.outcomes.insert(outcome);
            if let Some((route, link)) = &member.link
                && !self.followed.contains(link)
                && (self.atlas.routes() > routes || !self.atlas.has_route(route))
            {
                self.lures = (self.lures.0 + 1, self.lures.1 + u32::from(self.atlas.pages() > pages));
            }
            self.followed.extend(member.link.as_ref().map(|(_, link)| *link));
            let kin = self.kin.entry((aim.event, aim.label)).or_default();
            kin.pages += 1;
            kin.outcomes.insert(next_page.filter(|&next| next != page).map_or(outcome, |next| Id(next as u64)));
            if let Some(exit) = exit.map(|route| Id::of(&*route)) {
                kin.strays |= kin.exit.replace((number, nth, exit)).is_some_and(|(.., before)| before != exit);
            }
        }
        for tries in [&mut event.tries, &mut member.tries] {
            tries.count += 1;
            for &(other, is_new) in &offered {
                if is_new || tries.opens.contains_key(&other) {
                    *tries.opens.entry(other).or_default() += 1;
                }
            }
        }
        Some(number)
    }

    /// For an untried member, its tries on another page, if it has led to the same route from all of them.
    pub fn tries_elsewhere(&self, event: &Event, member: &Member) -> Option<&Tries> {
        let is_untried = member.tries.count == 0 && event.form.is_none();
        let kin = is_untried.then(|| self.kin.get(&(event.name, member.label))).flatten()?;
        kin.exit.filter(|_| !kin.strays).map(|(event, nth, _)| &self.events[event].members[nth].tries)
    }

    /// From 0 to 1. Where no double click on a cell has done anything, the next is unlikely to.
    pub fn promise(&self, event: &Event) -> f64 {
        let (tried, working) = self.sorts.get(&event.sort).filter(|_| event.effects == 0).copied().unwrap_or_default();
        (f64::from(2 + 2 * working) / f64::from(2 + tried)).min(1.0).powi(2)
    }

    /// The share of links to unseen routes that lead to new pages. In a wiki, each has its own address and none does.
    pub fn trust_in_links(&self) -> f64 {
        f64::from(2 + self.lures.1) / f64::from(2 + self.lures.0)
    }

    /// How many controls with its id have been tried in other places.
    pub fn namesakes(&self, event: &Event) -> usize {
        event
            .id
            .and_then(|id| self.namesakes.get(&id))
            .map_or(0, |names| names.len() - usize::from(names.contains(&event.name)))
    }

    pub fn tries_of_slot(&self, event: usize, slot: usize) -> u32 {
        self.slots.get(&(event, slot)).copied().unwrap_or(0)
    }

    /// What the next event would follow: each of the last few events, and the last two and three in their order.
    pub fn history(&self) -> Vec<Id> {
        let endings = self.recent.iter().take(3).scan(Id::default(), |all, event| {
            *all = all.then(event.0);
            Some(*all)
        });
        let mut history: Vec<Id> = endings.chain(self.recent.iter().copied()).collect();
        history.sort_unstable();
        history.dedup();
        history
    }

    /// From 0 to 1: how new it would be for `event` to follow `history`.
    pub fn novelty(&self, history: &[Id], event: Id) -> f64 {
        let times = |cause: &Id| self.sequels.get(&(*cause, event)).copied().unwrap_or(0);
        (0.01 + history.iter().map(|cause| f64::from(1 + times(cause)).powi(-2)).sum::<f64>())
            / (1 + history.len()) as f64
    }
}
