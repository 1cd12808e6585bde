//! Reads from the lake the run to shrink, and what the recordings tell about its steps.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracelode_core::text::suggestion;
use tracelode_core::trace::{Capture, Flags, Goal, Id, short_class};
use tracelode_core::{Error, Result};
use tracelode_gui::minimize::{EventPrior, Problem, Trace};
use tracelode_gui::rerun::{Landmarks, ReplayStep, outline};
use tracelode_lake::{Columns, Snapshot};

use super::aim::Watch;
use super::shortcuts::{self, Finder, Place, States};
use super::{Aim, ranges};
use crate::history::{self, PastRun, PastStep, Tables};
use crate::region_model::RegionModel;
use crate::rerun;
use crate::session::RunEvent;

/// The checker may need so many more steps to be sure of a violation.
const STEPS_AFTER_VIOLATION: i32 = 2;

pub struct Case {
    pub app: String,
    pub finding_id: Option<String>,
    pub run_id: String,
    pub aim: Aim,
    /// Steps that no device can be sent.
    pub unplayable: usize,
    /// The run's own come first, then those of shortcuts.
    pub(super) events: Vec<Event>,
    /// It follows every candidate, if the aim needs it.
    pub(super) last: Option<Event>,
    /// The fields that held a text at that step.
    pub(super) filled: BTreeSet<String>,
    /// The run's first screen.
    pub(super) start: Option<Landmarks>,
    pub problem: Problem,
    pub(super) region_model: Option<Arc<RegionModel>>,
}

pub(super) struct Event {
    pub run_id: String,
    pub step: ReplayStep,
}

/// A run to make a case of.
struct Wanted {
    run_id: String,
    finding_id: Option<String>,
    aim: Aim,
    /// The step that shows the aim, and the last one to play.
    known: Option<(i32, i32)>,
}

/// The steps of a case, before the screens of those from other runs are read.
struct Draft {
    wanted: Wanted,
    /// The run's own come first, and there are `length` of them.
    places: Vec<Place>,
    length: usize,
    /// The one of those that shows the aim.
    goal: usize,
    last: Option<Place>,
    shortcuts: Vec<Trace>,
    unplayable: usize,
}

type Screens = FxHashMap<Id, Capture>;

pub(super) fn filled_fields(screen: &Capture) -> BTreeSet<String> {
    let named = screen.layout.widgets().iter().zip(screen.layout.screen().selectors());
    let filled = named
        .filter(|(it, _)| it.flags.has(Flags::EDITABLE) && it.text.as_ref().is_some_and(|it| !it.trim().is_empty()));
    filled.map(|(_, selector)| selector.clone()).collect()
}

impl Case {
    /// `properties` is the text of the property file that the finding violates, if it does.
    pub fn of_finding(
        lake: &Snapshot,
        shown: rerun::Case,
        properties: Option<&String>,
        uses_model: bool,
    ) -> Result<Self> {
        let finding_id = shown.finding_id.as_str();
        let text = properties.filter(|_| finding_id.starts_with("property-") && matches!(shown.goal, Goal::Outcome(_)));
        let (aim, end) =
            match text.and_then(|text| Some((text.clone(), tracelode_gui::property::Spec::parse(text).ok()?))) {
                Some((text, spec)) => {
                    let finding = Some((shown.app.clone(), finding_id.to_owned()));
                    (Aim::Violation { spec: spec.into(), text, finding }, shown.seq + STEPS_AFTER_VIOLATION)
                }
                None => (Aim::Finding(shown.goal), shown.seq),
            };
        let wanted =
            Wanted { run_id: shown.run_id, finding_id: Some(shown.finding_id), aim, known: Some((shown.seq, end)) };
        Ok(Case::load(lake, &shown.app, vec![wanted], uses_model.then_some(shortcuts::find as Finder))?.remove(0))
    }

    /// For findings of one app, in their order, with all the shortcuts that are likely to show them.
    pub fn for_triage(lake: &Snapshot, shown: Vec<rerun::Case>) -> Result<Vec<Self>> {
        let Some(app) = shown.first().map(|case| case.app.clone()) else { return Ok(Vec::new()) };
        let wanted = |rerun::Case { run_id, finding_id, goal, seq, .. }| Wanted {
            run_id,
            finding_id: Some(finding_id),
            aim: Aim::Finding(goal),
            known: Some((seq, seq)),
        };
        Case::load(lake, &app, shown.into_iter().map(wanted).collect(), Some(shortcuts::likely as Finder))
    }

    /// `run` is an id, or a unique start of one.
    pub fn of_run(lake: &Snapshot, run: &str, aim: Aim, uses_model: bool) -> Result<Self> {
        let mut named = Vec::new();
        history::scan(lake, "runs", |batch| {
            let runs = batch.texts("run_id")?.iter().flatten().zip(batch.texts("app")?.iter().flatten());
            named.extend(runs.filter(|(id, _)| id.starts_with(run)).map(|(id, app)| (id.to_owned(), app.to_owned())));
            Ok(())
        })?;
        match <[_; 1]>::try_from(named) {
            Ok([(run_id, app)]) => {
                let wanted = Wanted { run_id, finding_id: None, aim, known: None };
                Ok(Case::load(lake, &app, vec![wanted], uses_model.then_some(shortcuts::find as Finder))?.remove(0))
            }
            Err(none) if none.is_empty() => Err(Error::Failed(format!(
                "no run has an id that starts with `{run}`; see `tracelode sql 'SELECT run_id, source FROM runs'`"
            ))),
            Err(_) => Err(Error::Failed(format!("`{run}` is the start of several runs; give more of it"))),
        }
    }

    /// The lake is read once for all of them.
    fn load(lake: &Snapshot, app: &str, wanted: Vec<Wanted>, finder: Option<Finder>) -> Result<Vec<Self>> {
        let (runs, mut screens) = (Tables::Modelled.runs(lake, app)?, Screens::default());
        let own = |Wanted { run_id, .. }: &Wanted| {
            let place = runs.iter().position(|run| run.id == *run_id);
            place.ok_or_else(|| Error::Failed(format!("the lake has no run {run_id}")))
        };
        let owns: Vec<usize> = wanted.iter().map(own).collect::<Result<_>>()?;
        let own_steps = wanted.iter().zip(&owns).flat_map(|(it, &own)| it.steps(&runs[own])).map(|(_, step)| step);
        Tables::Modelled.each_screen(lake, app, own_steps, |id, screen| drop(screens.insert(id, screen)))?;
        let region_model = RegionModel::for_screens(lake, app, screens.values())?;
        let states = if finder.is_some() { States::load(lake, app, &screens)? } else { States::default() };
        let ways_to = |walk: &[Place]| finder.map(|find| find(&runs, walk, &states)).unwrap_or_default();
        let draft = |(wanted, own)| Draft::new(wanted, (&runs, own), &screens, ways_to);
        let drafts: Vec<Draft> = wanted.into_iter().zip(owns).map(draft).collect::<Result<_>>()?;
        let step = |(run, seq): Place| &runs[run].steps[&seq];
        let other_steps = drafts.iter().flat_map(|draft| &draft.places[draft.length..]).map(|&it| step(it));
        Tables::Modelled.each_screen(lake, app, other_steps, |id, screen| drop(screens.insert(id, screen)))?;

        let event = |place: Place| Event::new(&runs[place.0].id, place.1, step(place), &screens);
        let case = |Draft { wanted, places, length, goal, last, shortcuts, unplayable }| {
            let events: Vec<Event> = places.iter().map(|&place| event(place)).collect();
            let event_prior = |nth: usize| {
                let chance = if nth < length { chance(nth, goal, length, events[nth].step.had_effect) } else { 0.5 };
                EventPrior { chance, states: states.around(step(places[nth])) }
            };
            let event_priors = (0..events.len()).map(event_prior).collect();
            Case {
                app: app.to_owned(),
                finding_id: wanted.finding_id,
                run_id: wanted.run_id,
                aim: wanted.aim,
                unplayable,
                last: last.map(event),
                filled: last.and_then(|place| screens.get(&step(place).before?)).map(filled_fields).unwrap_or_default(),
                start: events.iter().find_map(|event| event.step.screen.clone()),
                events,
                problem: Problem { whole: (0..length as u32).collect(), event_priors, shortcuts },
                region_model: region_model.clone(),
            }
        };
        Ok(drafts.into_par_iter().map(case).collect())
    }

    /// By its number. The one that follows every candidate has the next after all others.
    pub(super) fn event(&self, number: u32) -> &Event {
        self.last
            .as_ref()
            .filter(|_| number as usize == self.events.len())
            .unwrap_or_else(|| &self.events[number as usize])
    }

    /// As in `minimize_replays.candidate`.
    pub(super) fn spell(&self, trace: &[u32]) -> String {
        let events = trace.iter().filter_map(|&it| self.events.get(it as usize)).chain(&self.last);
        let prefix =
            |event: &Event| if event.run_id == self.run_id { String::new() } else { format!("{}:", event.run_id) };
        let named: Vec<(String, u32)> = events.map(|event| (prefix(event), event.step.seq.unsigned_abs())).collect();
        ranges::spell(named.iter().map(|(prefix, seq)| (prefix.as_str(), *seq)))
    }
}

impl Wanted {
    fn steps<'a>(&self, run: &'a PastRun) -> impl Iterator<Item = (&'a i32, &'a PastStep)> + use<'a> {
        run.steps.range(..=self.known.map_or(i32::MAX, |(_, end)| end))
    }
}

impl Draft {
    /// `own` is the place of its run among the `runs`.
    fn new(
        wanted: Wanted,
        (runs, own): (&[PastRun], usize),
        screens: &Screens,
        ways_to: impl Fn(&[Place]) -> Vec<Vec<Place>>,
    ) -> Result<Self> {
        let (Wanted { run_id, aim, known, .. }, steps) = (&wanted, || wanted.steps(&runs[own]));
        let mut places: Vec<Place> =
            steps().filter(|(_, step)| step.input.is_some()).map(|(&seq, _)| (own, seq)).collect();
        let unplayable = steps().filter(|(_, step)| step.input.is_none() && !step.is_lifecycle).count();
        let Some(&(_, last_seq)) = places.last() else {
            return Err(Error::Failed(format!("run {run_id} has no event that a device can be sent")));
        };
        let shown_at =
            known.map(|(seq, _)| seq).map_or_else(|| first_showing(&runs[own], screens, aim), |seq| Ok(Some(seq)))?;
        let goal = places.partition_point(|&(_, seq)| seq < shown_at.unwrap_or(last_seq)).min(places.len() - 1);

        let ways = ways_to(&places[..=goal]);
        let last = places.pop_if(|_| aim.needs_last_step());
        let length = places.len();
        let mut number = |place: Place| {
            places.iter().position(|known| *known == place).unwrap_or_else(|| {
                places.push(place);
                places.len() - 1
            }) as u32
        };
        let ending = Vec::from_iter(
            (goal..length.min(goal + 1 + known.map_or(0, |(seq, end)| (end - seq) as usize))).map(|it| it as u32),
        );
        let shortcuts =
            ways.into_iter().map(|way| way.into_iter().map(&mut number).chain(ending.clone()).collect()).collect();
        Ok(Draft { wanted, places, length, goal, last, shortcuts, unplayable })
    }
}

impl Event {
    fn new(run_id: &str, seq: i32, step: &PastStep, screens: &Screens) -> Self {
        let [before, after] = [step.before, step.later.or(step.after)].map(|id| screens.get(&id?));
        let look = |screen| outline(screen, &BTreeSet::new());
        let had_effect = before.zip(after).is_some_and(|(old, new)| look(old).differs_from(&look(new)));
        let mut step = ReplayStep::new(seq, step.input.clone(), before, had_effect);
        step.leads_to = after.map(Landmarks::of);
        Event { run_id: run_id.to_owned(), step }
    }
}

/// That the `nth` of so many steps is needed. Those just before the `goal` mostly are, and those without effect seldom.
fn chance(nth: usize, goal: usize, length: usize, had_effect: bool) -> f64 {
    let anywhere = 2.0 / (length + 4) as f64;
    match goal.checked_sub(nth) {
        Some(0) => 0.9,
        Some(distance) => (anywhere + 0.4 / (distance as f64).powf(1.5)) * if had_effect { 1.0 } else { 0.3 },
        None => anywhere / 10.0,
    }
}

/// The step after which the recording meets the aim. A name that it never shows is taken for a slip of the pen.
fn first_showing(run: &PastRun, screens: &Screens, aim: &Aim) -> Result<Option<i32>> {
    let mut watch = Watch::new(aim);
    for (&seq, step) in &run.steps {
        let [before, after, later] =
            [step.before, step.after, step.later].map(|id| screens.get(&id?).cloned().map(RunEvent::Screen));
        let shown = [before, step.input.clone().map(RunEvent::Event), after, later].into_iter().flatten();
        shown.chain(step.crashes.iter().cloned().map(RunEvent::Crash)).for_each(|it| watch.notify(&it));
        if watch.is_met {
            return Ok(Some(seq));
        }
    }
    let hint = match aim {
        Aim::Activity(name) => {
            let activities = screens.values().filter_map(|screen| screen.activity.as_deref());
            suggestion(name, BTreeSet::from_iter(activities.flat_map(|full| [full, short_class(full)])))
        }
        Aim::Widget(_) => String::new(),
        _ => return Ok(None),
    };
    Err(Error::Failed(format!("run {} never shows {aim}{hint}", run.id)))
}
