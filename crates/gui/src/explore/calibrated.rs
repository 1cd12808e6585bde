//! Spends the budget: on new pages and forms first, then on untried controls, and then on the repeats that a verdict
//! needs. Each event has a worth. The explorer walks to one that is worth its way, sends it, and roams a little. Most of
//! what is left of the budget then goes to runs that wander.

use tracelode_core::trace::{Id, Input, route};
use tracelode_core::words::Meaning;
use url::Url;

use super::aim::Aim;
use super::field::{Wanted, wanted};
use super::filling::{Forms, form_id};
use super::focus::{ENOUGH, Focus};
use super::form::{Form, is_submit};
use super::knowledge::{Event, Here, Knowledge, Member};
use super::nearness::Nearness;
use super::offers::Offer;
use super::rng::Rng;
use super::screen::{Move, ScreenControls};
use super::sections::section;
use super::sequels::{Sequels, Walk};
use super::ways::ways;

/// The worth of a link to an unseen route, and of one that was followed from elsewhere, against an untried button's 1.
const NEW_ROUTE: f64 = 8.0;
const KNOWN_LINK: f64 = 0.1;
/// Much of an app shows only once it has data, so an unseen page that makes some is worth more.
const NEW_EDITOR: f64 = 24.0;
/// The worth of a repeat: at first, when the event has nearly enough, and at least.
const REPEATS: [f64; 3] = [0.05, 0.5, 0.02];
/// Goals are drawn by this power of their worth for each step of the way.
const GREED: i32 = 3;
/// The chance of roaming on after a step, and after one that brought up controls. Those then weigh more.
const ROAM_CHANCES: [f64; 2] = [0.6, 0.85];
const JUST_OPENED: f64 = 4.0;
const NEW_FORM_CHANCE: f64 = 0.8;
/// After so many first tries of an event's members, or of controls with one id, the next is worth half.
const SATIETY: f64 = 12.0;
/// What deletes is worth only so much until the run has made data.
const EARLY_DESTRUCTION: f64 = 0.5;
/// The share of the runs that wander, once the app has had its repeats.
const WANDER_CHANCE: f64 = 0.75;
/// Back weighs so much less in them, because many faults need several steps in one visit.
const WANDERING_BACK: f64 = 0.4;

/// What is known of the moment.
pub(super) struct Situation<'a> {
    pub screen: &'a ScreenControls,
    pub nearness: Nearness,
    /// Those that are allowed.
    pub offers: &'a [Offer],
    pub forms: &'a Forms,
    pub may_destroy: bool,
}

#[derive(Default)]
pub(super) struct Calibration {
    pub knowledge: Knowledge,
    /// Those of its own, without what it has learnt from others.
    steps: usize,
    focus: Focus,
    walk: Option<Walk>,
    sequels: Sequels,
    /// Whether this run has no goals. A walk to a goal takes the shortest way, and so leaves the odd states that many
    /// faults need, such as another tab or a refused form.
    pub wanders: bool,
}

impl Calibration {
    /// `spent` is the share of the budget that is over.
    pub fn start_run(&mut self, spent: f64, rng: &mut Rng) {
        self.focus = Focus::new(&self.knowledge.events, self.steps, spent);
        self.wanders = self.focus.is_done && rng.chance(WANDER_CHANCE);
        (self.walk, self.sequels) = Default::default();
    }

    /// For a move of this run.
    pub fn made(&mut self, made: &Move) {
        let event = self.knowledge.add(made);
        self.steps += 1;
        self.sequels.made(made, event, &mut self.knowledge);
    }

    /// The last move submitted a form, and the app took it.
    pub fn saved(&mut self) {
        self.sequels.last.iter_mut().for_each(|step| step.has_saved = true);
    }

    /// How welcome each of a screen's offers is, from 0 to 1.
    pub fn favours(&mut self, screen: &ScreenControls, offers: &[Offer]) -> Vec<f64> {
        let page = self.knowledge.atlas.page(&screen.spot);
        let favour = |offer: &Offer| {
            let number = page.map(|page| self.knowledge.number(page, offer.event));
            number.map_or(1.0, |number| self.focus.on(&self.knowledge.events[number]))
        };
        offers.iter().map(favour).collect()
    }

    pub fn choose(&mut self, now: &Situation<'_>, rng: &mut Rng) -> Option<Input> {
        let here = self.sight(now)?;
        if self.wanders {
            return self.wander(&here, rng);
        }
        if let Some(submit) = self.new_form(&here, now, rng) {
            self.walk = Some(Walk::to(submit, 1));
        } else if self.walk.is_none() {
            self.walk = self.sequels.next(&here, (&self.knowledge, self.focus), now.may_destroy, rng);
        }
        let has_opened = here.iter().any(|it| self.sequels.has_just_opened(it.offer.event));
        if self.walk.is_none() && rng.chance(ROAM_CHANCES[usize::from(has_opened)]) {
            return self.roam(&here, now, rng);
        }
        let ways = ways(&self.knowledge, &here, self.focus, self.walk.map(|walk| walk.goal));
        let mut walk = self.walk.take().or_else(|| {
            let reachable = ways.iter().enumerate().filter_map(|(event, way)| Some((event, way.as_ref()?.cost)));
            let merit = |event: usize, cost: f64| {
                let known = &self.knowledge.events[event];
                let members = here.iter().find(|it| cost == 0.0 && it.event == event).map(|it| &it.members[..]);
                (self.worth(known, members, now) / (2.0 + cost) / f64::from(1 + known.misses)).powi(GREED)
            };
            let (goal, cost) = rng.weighted(reachable.map(|(event, cost)| ((event, cost), merit(event, cost))))?;
            Some(Walk::to(goal, 2 + (1.3 * cost) as u32))
        })?;
        let Some(way) = ways[walk.goal].filter(|_| walk.steps_left > 0) else {
            self.knowledge.events[walk.goal].misses += 1;
            return self.roam(&here, now, rng);
        };
        let (event, member) = if way.cost == 0.0 { (walk.goal, walk.member) } else { way.first };
        walk.steps_left -= 1;
        self.walk = (way.cost > 0.0).then_some(walk);
        if self.walk.is_none() {
            self.knowledge.events[event].misses = self.knowledge.events[event].misses.saturating_sub(1);
        }
        let slot = walk.slot.filter(|_| way.cost == 0.0);
        self.input(here.iter().find(|it| it.event == event)?, member, slot, now, rng)
    }

    /// The button of a form that has just come up and was never accepted. Filling it now saves the way back.
    fn new_form(&self, here: &[Here<'_>], now: &Situation<'_>, rng: &mut Rng) -> Option<usize> {
        let opened = here.iter().filter(|it| self.sequels.has_just_opened(it.offer.event));
        let forms = opened.filter_map(|it| {
            let event = &self.knowledge.events[it.event];
            let form = event.form.filter(|_| !event.searches && !event.destroys)?;
            let patience = self.knowledge.sections.patience(event.section);
            let hope = patience * now.forms.hope(form) / f64::from(1 + event.tries.count / 2);
            (hope > 0.0).then_some(((it.event, hope), hope))
        });
        rng.weighted(forms).filter(|(_, hope)| rng.chance(NEW_FORM_CHANCE * hope)).map(|(event, _)| event)
    }

    /// Takes note of what the screen offers.
    fn sight<'a>(&mut self, Situation { screen, offers, .. }: &Situation<'a>) -> Option<Vec<Here<'a>>> {
        let (page, own_route) = (self.knowledge.atlas.page(&screen.spot)?, self.knowledge.atlas.route(&screen.spot));
        let own_section = section(&own_route);
        for &name in screen.spot.offered.iter() {
            let number = self.knowledge.number(page, name);
            let event = &mut self.knowledge.events[number];
            (event.weight, event.section) = (0.0, own_section);
        }
        let note = |offer: &'a Offer| {
            let number = self.knowledge.number(page, offer.event);
            let (event, first) = (&mut self.knowledge.events[number], &offer.inputs[0].1);
            if event.sightings == 0 || event.form.is_none() && event.sightings.is_power_of_two() {
                let button = if let Input::Touch(idx) = *first { Some(idx) } else { None };
                let submit = button.filter(|&idx| is_submit(screen, idx));
                let search =
                    first.target().filter(|&idx| first.text().is_some() && wanted(screen, idx) == Wanted::Search);
                let form = submit.or(search).map(|idx| Form::around(screen, idx));
                event.searches = form.as_ref().is_some_and(|form| form.is_search);
                event.filters = form.as_ref().is_some_and(|form| form.is_filter(screen));
                event.form = form.filter(Form::has_entries).and_then(|form| form_id(screen, &form, &own_route));
                let destroys =
                    |(_, input): &(_, Input)| input.target().is_some_and(|idx| screen.says(idx).has(Meaning::Destroy));
                (event.destroys, event.is_restart) =
                    (button.is_some() && offer.inputs.iter().all(destroys), *first == Input::Launch);
                event.confirms =
                    offer.inputs.len() == 1 && event.form.is_none() && (event.destroys || submit.is_some());
                event.id = offer.inputs[0].0.id;
            }
            (event.weight, event.sort, event.sightings) = (offer.weight, offer.inputs[0].0.sort, event.sightings + 1);
            let member_of = |(aim, input): &(Aim, Input)| {
                let nth = event.member(aim.label);
                let member = &mut event.members[nth];
                if let (0, Input::Touch(idx)) = (member.sightings, input) {
                    member.link = link(screen, *idx);
                    member.creates = member.link.is_some() && screen.says(*idx).has(Meaning::Create);
                    member.link.iter().for_each(|(route, _)| self.knowledge.sections.add_link(section(route)));
                }
                member.sightings = event.sightings.min(member.sightings + 1);
                nth
            };
            Here { offer, event: number, members: offer.inputs.iter().map(member_of).collect() }
        };
        Some(offers.iter().map(note).collect())
    }

    /// The worth of a member's first try.
    fn discovery(&self, event: &Event, member: &Member) -> f64 {
        if member.tries.count > 0 {
            return 0.0;
        }
        // Siblings that all did the same are rows of data.
        let tried = event.members.iter().filter(|it| it.tries.count > 0).count();
        let variety = if tried == 0 { 1.0 } else { ((event.outcomes.len() as f64 - 0.2) / tried as f64).powi(2) };
        let elsewhere = self.knowledge.kin.get(&(event.name, member.label)).map_or(1.0, |kin| {
            let agreeing = f64::from(kin.pages) - kin.outcomes.len() as f64;
            0.3 / (1.0 + agreeing).powi(3)
        });
        let haste = self.focus.on(event);
        let lure = match &member.link {
            Some((_, link)) if self.knowledge.followed.contains(link) => KNOWN_LINK * haste,
            Some((route, _)) if member.creates && !self.knowledge.atlas.has_route(route) => NEW_EDITOR,
            Some((route, _)) if !self.knowledge.atlas.has_route(route) => {
                haste.max(NEW_ROUTE * self.knowledge.trust_in_links().powi(2))
            }
            _ => haste,
        };
        let appetite = 1.0 / (1.0 + ((tried + 2 * self.knowledge.namesakes(event)) as f64 / SATIETY).powi(2));
        event.weight.min(1.0) * appetite * variety * elsewhere * lure
    }

    /// `members` are those on offer, if the event is.
    fn worth(&self, event: &Event, members: Option<&[usize]>, now: &Situation<'_>) -> f64 {
        let discovery = match members {
            _ if event.members.is_empty() => event.weight.min(1.0) * self.focus.on(event),
            Some(members) => members.iter().map(|&nth| self.discovery(event, &event.members[nth])).fold(0.0, f64::max),
            None => {
                let presence = |member: &Member| f64::from(member.sightings + 1) / f64::from(event.sightings + 1);
                event.members.iter().map(|it| presence(it) * self.discovery(event, it)).fold(0.0, f64::max)
            }
        };
        // A pool that is nearly full is finished first, since half-full ones give no verdict.
        let ([first, last, least], filled) = (REPEATS, f64::from(event.steps) / ENOUGH);
        let repeat = if filled < 1.0 { first + (last - first) * filled * filled } else { least + first / filled };
        let is_idle = event.effects == 0 && event.tries.count > 1 || event.steps < event.tries.count / 2;
        let repeat = repeat * self.focus.on(event).sqrt() * event.weight.min(1.0) * if is_idle { 0.15 } else { 1.0 };
        let form = event
            .form
            .filter(|_| event.weight > 0.0)
            .map_or(0.0, |form| now.forms.lure(form) / f64::from(1 + event.tries.count / 8));
        let form = if event.filters { form * self.focus.on(event) } else { form };
        let patience = self.knowledge.sections.patience(event.section);
        ((patience * discovery + repeat) * self.knowledge.promise(event) + patience * form)
            * if event.destroys && !now.may_destroy { EARLY_DESTRUCTION } else { 1.0 }
    }

    /// Favours the events that are worth most, those that seldom followed the last ones, and those that are near or new.
    fn roam(&self, here: &[Here<'_>], now: &Situation<'_>, rng: &mut Rng) -> Option<Input> {
        let (known, history) = (&self.knowledge, self.knowledge.history());
        let chosen = rng.weighted(here.iter().map(|it @ Here { offer, event: number, members }| {
            let event = &known.events[*number];
            let nearness = offer.inputs.iter().map(|(_, input)| now.nearness.of(now.screen, input)).fold(1.0, f64::max);
            let salience = nearness.max(if self.sequels.has_just_opened(offer.event) { JUST_OPENED } else { 1.0 });
            let weight =
                offer.weight.max(1.0) * self.worth(event, Some(members), now) * known.novelty(&history, offer.event);
            (it, weight * self.focus.on(event).sqrt() * keeps_history(event) * salience)
        }))?;
        self.input(chosen, None, None, now, rng)
    }

    /// By chance alone, but slow to leave a page or the app.
    fn wander(&self, here: &[Here<'_>], rng: &mut Rng) -> Option<Input> {
        let weight = |Here { offer, event, .. }: &Here<'_>| {
            let is_back = offer.inputs[0].1.detail() == Some("BACK");
            offer.weight * keeps_history(&self.knowledge.events[*event]) * if is_back { WANDERING_BACK } else { 1.0 }
        };
        let chosen = rng.weighted(here.iter().map(|it| (it.offer, weight(it))))?;
        rng.pick(&chosen.inputs).map(|(_, input)| input.clone())
    }

    /// To that member and slot if they are there, and else rather to one that is untried, in a slot that is seldom tried.
    fn input(
        &self,
        here: &Here<'_>,
        member: Option<usize>,
        slot: Option<usize>,
        now: &Situation<'_>,
        rng: &mut Rng,
    ) -> Option<Input> {
        let Here { offer, event: number, members } = here;
        let (event, member) = (&self.knowledge.events[*number], member.filter(|it| members.contains(it)));
        let inputs = offer.inputs.iter().zip(members).filter(|(_, own)| member.is_none_or(|it| it == **own));
        let slot = slot.filter(|&slot| inputs.clone().any(|((aim, _), _)| aim.slot == slot));
        let weighted =
            inputs.filter(|((aim, _), _)| slot.is_none_or(|slot| aim.slot == slot)).map(|((aim, input), &own)| {
                let discovery = self.discovery(event, &event.members[own]);
                let tries = self.knowledge.tries_of_slot(*number, aim.slot);
                (input, (1.0 + 30.0 * discovery) * now.nearness.of(now.screen, input).powi(2) / f64::from(1 + tries))
            });
        rng.weighted(weighted).cloned()
    }
}

/// From 0 to 1. A restart, and so leaving the app, ends the history that many faults need.
fn keeps_history(event: &Event) -> f64 {
    if event.is_restart { 0.3 } else { 1.0 - 0.9 * f64::from(event.exits) / f64::from(event.steps.max(1)) }
}

fn link(screen: &ScreenControls, idx: usize) -> Option<(String, Id)> {
    let hint = screen.hint(idx);
    let url = Url::parse(hint.url.as_deref().filter(|_| !hint.submits)?).ok()?;
    let route = route(&url);
    let keys = url.query_pairs().map(|(key, _)| Id::of(&*key).0).fold(0, u64::wrapping_add);
    Some((route.clone(), Id::of(route).then(keys)))
}
