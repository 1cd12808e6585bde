//! Reads from the lake the run to shrink, and what the recordings tell about its steps.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::aim::Watch;
use super::shortcuts::{self, Place, States};
use super::{Aim, ranges};
use crate::analysis::explore::Sight;
use crate::analysis::minimize::{Clue, Problem};
use crate::analysis::rerun::{Landmarks, Step, outline};
use crate::drive::history::{self, PastRun, PastStep};
use crate::drive::lens::Lens;
use crate::drive::rerun::load_cases;
use crate::drive::session::Told;
use crate::engine::{self, fetch, literal};
use crate::lake::Snapshot;
use crate::text::suggestion;
use crate::trace::{Flags, Goal, Id, selectors, short_class};
use crate::{Error, Result};

/// The checker may need so many more steps to be sure of a violation.
const STEPS_AFTER_VIOLATION: i32 = 2;

pub(crate) struct Case {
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
    pub(super) problem: Problem,
    pub(super) lens: Option<Arc<Lens>>,
}

pub(super) struct Event {
    pub run_id: String,
    pub step: Step,
    pub after: Option<Landmarks>,
}

#[derive(serde::Deserialize)]
struct NamedRun {
    run_id: String,
    app: String,
}

type Screens = FxHashMap<Id, Sight>;

/// The text of the property file that a finding violates.
async fn property_file<'a>(lake: &'a Snapshot, finding_id: &str) -> Result<Option<&'a String>> {
    #[derive(serde::Deserialize)]
    struct Check {
        file: Option<String>,
    }
    let query = format!("SELECT min(file) AS file FROM property_checks WHERE finding_id = {}", literal(finding_id));
    let path = fetch::<Check>(&engine::session(lake)?, &query).await?.pop().and_then(|check| check.file);
    let kept = lake.manifest.analyses.property_files.iter().find(|file| Some(&file.path) == path.as_ref());
    // A user's own stage may give the operator one file as `spec`.
    Ok(kept.map(|file| &file.text).or_else(|| lake.manifest.stage("property_checks")?.parameters.get("spec")))
}

pub(super) fn filled_fields(sight: &Sight) -> BTreeSet<String> {
    let named = sight.layout.widgets().iter().zip(selectors(&sight.layout));
    let filled = named
        .filter(|(it, _)| it.flags.has(Flags::EDITABLE) && it.text.as_ref().is_some_and(|it| !it.trim().is_empty()));
    filled.map(|(_, selector)| selector).collect()
}

impl Case {
    pub async fn of_finding(lake: &Snapshot, finding_id: &str, uses_model: bool) -> Result<Self> {
        let Some(shown) = load_cases(lake, &[finding_id]).await?.pop() else {
            let why = "the lake has no example of it that ends in an event which a device can be sent";
            return Err(Error::Failed(format!("finding {finding_id} cannot be minimized: {why}")));
        };
        let text = property_file(lake, finding_id).await?;
        let text = text.filter(|_| finding_id.starts_with("property-") && matches!(shown.goal, Goal::Outcome(_)));
        let (aim, end) =
            match text.and_then(|text| Some((text.clone(), crate::analysis::property::Spec::parse(text).ok()?))) {
                Some((text, spec)) => {
                    let finding = Some((shown.app.clone(), finding_id.to_owned()));
                    (Aim::Violation { spec: spec.into(), text, finding }, shown.seq + STEPS_AFTER_VIOLATION)
                }
                None => (Aim::Finding(shown.goal), shown.seq),
            };
        let case = Case::load(
            lake,
            NamedRun { run_id: shown.run_id, app: shown.app },
            aim,
            Some((shown.seq, end)),
            uses_model,
        )?;
        Ok(Case { finding_id: Some(finding_id.to_owned()), ..case })
    }

    /// `run` is an id, or a unique start of one.
    pub async fn of_run(lake: &Snapshot, run: &str, aim: Aim, uses_model: bool) -> Result<Self> {
        let query = format!("SELECT run_id, app FROM runs WHERE starts_with(run_id, {}) LIMIT 2", literal(run));
        match <[NamedRun; 1]>::try_from(fetch(&engine::session(lake)?, &query).await?) {
            Ok([run]) => Case::load(lake, run, aim, None, uses_model),
            Err(none) if none.is_empty() => Err(Error::Failed(format!(
                "no run has an id that starts with `{run}`; see `tracelode sql 'SELECT run_id, source FROM runs'`"
            ))),
            Err(_) => Err(Error::Failed(format!("`{run}` is the start of several runs; give more of it"))),
        }
    }

    /// `known` has the step that shows the aim, and the last one to play.
    fn load(lake: &Snapshot, named: NamedRun, aim: Aim, known: Option<(i32, i32)>, uses_model: bool) -> Result<Self> {
        let NamedRun { run_id, app } = named;
        let (runs, mut screens) = (history::runs(lake, &app)?, Screens::default());
        let own = runs
            .iter()
            .position(|run| run.id == run_id)
            .ok_or_else(|| Error::Failed(format!("the lake has no run {run_id}")))?;
        let steps = || runs[own].steps.range(..=known.map_or(i32::MAX, |(_, end)| end));
        history::each_screen(lake, &app, steps().map(|(_, step)| step), |id, sight| drop(screens.insert(id, sight)))?;
        let lens = Lens::for_screens(lake, &app, screens.values())?;
        let mut places: Vec<Place> =
            steps().filter(|(_, step)| step.input.is_some()).map(|(&seq, _)| (own, seq)).collect();
        let unplayable = steps().filter(|(_, step)| step.input.is_none() && !step.is_lifecycle).count();
        let Some(&(_, last_seq)) = places.last() else {
            return Err(Error::Failed(format!("run {run_id} has no event that a device can be sent")));
        };
        let shown_at =
            known.map(|(seq, _)| seq).map_or_else(|| first_showing(&runs[own], &screens, &aim), |seq| Ok(Some(seq)))?;
        let goal = places.partition_point(|&(_, seq)| seq < shown_at.unwrap_or(last_seq)).min(places.len() - 1);

        let states = if uses_model { States::load(lake, &app, &screens)? } else { States::default() };
        let ways = if uses_model { shortcuts::find(&runs, &places[..=goal], &states) } else { Vec::new() };
        let last = places.pop_if(|_| aim.needs_last_step());
        let (length, step) = (places.len(), |(run, seq): Place| &runs[run].steps[&seq]);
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
        history::each_screen(lake, &app, places[length..].iter().map(|&it| step(it)), |id, sight| {
            drop(screens.insert(id, sight))
        })?;

        let event = |place: Place| Event::new(&runs[place.0].id, place.1, step(place), &screens);
        let events: Vec<Event> = places.iter().map(|&place| event(place)).collect();
        let clue = |nth: usize| {
            let chance = if nth < length { chance(nth, goal, length, events[nth].step.had_effect) } else { 0.5 };
            Clue { chance, states: states.around(step(places[nth])) }
        };
        let problem =
            Problem { whole: (0..length as u32).collect(), clues: (0..events.len()).map(clue).collect(), shortcuts };
        let filled = last.and_then(|place| screens.get(&step(place).before?)).map(filled_fields).unwrap_or_default();
        let start = events.iter().find_map(|event| event.step.screen.clone());
        Ok(Case {
            app,
            finding_id: None,
            run_id,
            aim,
            unplayable,
            last: last.map(event),
            events,
            filled,
            start,
            problem,
            lens,
        })
    }

    /// As in `minimize_replays.candidate`.
    pub(super) fn spell(&self, trace: &[u32]) -> String {
        let events = trace.iter().map(|&it| &self.events[it as usize]).chain(&self.last);
        let prefix =
            |event: &Event| if event.run_id == self.run_id { String::new() } else { format!("{}:", event.run_id) };
        let named: Vec<(String, u32)> = events.map(|event| (prefix(event), event.step.seq.unsigned_abs())).collect();
        ranges::spell(named.iter().map(|(prefix, seq)| (prefix.as_str(), *seq)))
    }
}

impl Event {
    fn new(run_id: &str, seq: i32, step: &PastStep, screens: &Screens) -> Self {
        let [before, after] = [step.before, step.later.or(step.after)].map(|id| screens.get(&id?));
        let look = |sight| outline(sight, &BTreeSet::new());
        let had_effect = before.zip(after).is_some_and(|(old, new)| look(old).differs_from(&look(new)));
        Event {
            run_id: run_id.to_owned(),
            step: Step::new(seq, step.input.clone(), before, had_effect),
            after: after.map(Landmarks::of),
        }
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
            [step.before, step.after, step.later].map(|id| screens.get(&id?).cloned().map(Told::Screen));
        let told = [before, step.input.clone().map(Told::Event), after, later].into_iter().flatten();
        told.chain(step.crashes.iter().cloned().map(Told::Crash)).for_each(|told| watch.tell(&told));
        if watch.is_met {
            return Ok(Some(seq));
        }
    }
    let hint = match aim {
        Aim::Activity(name) => {
            let activities = screens.values().filter_map(|sight| sight.activity.as_deref());
            suggestion(name, BTreeSet::from_iter(activities.flat_map(|full| [full, short_class(full)])))
        }
        Aim::Widget(_) => String::new(),
        _ => return Ok(None),
    };
    Err(Error::Failed(format!("run {} never shows {aim}{hint}", run.id)))
}
