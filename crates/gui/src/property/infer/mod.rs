//! Proposes properties from recorded runs: typed text that then stands in a list, a tap after which a row is gone.

mod episodes;
mod lists;
mod naming;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tracelode_core::text::{count, thousands};
use tracelode_core::trace::{Input, Layout};

use self::episodes::episodes;
use self::lists::{List, lists};
use super::check::Verdict;
use super::draft::{self, Draft, unique_name};
use super::spec::Kind;
use super::{CheckedStep, Event, RunChecker, Scene, Spec};

/// The ways of doing one thing to one list that are tried, the most frequent first.
const MAX_WAYS: usize = 4;
/// Below this share of its checks, an operation was more likely misread than the app is wrong.
const MIN_HELD_SHARE: f64 = 0.7;

/// The runs of one app.
#[derive(Default)]
pub struct Recorded {
    pub screens: Vec<Layout>,
    pub runs: Vec<Vec<Sent>>,
}

pub struct Sent {
    /// `None` if it is nothing that a device can be sent.
    pub input: Option<Input>,
    /// Places in `screens`. The second is the screen that the next event went to.
    pub before: Option<usize>,
    pub after: Option<usize>,
}

pub struct Proposal {
    /// A property file; `None` if no operation was found.
    pub text: Option<String>,
    /// A line for each operation, with its support.
    pub lines: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    list: usize,
    kind: Kind,
    events: Vec<draft::Event>,
    expect: Option<String>,
}

#[derive(Default)]
struct Support {
    held: usize,
    violated: usize,
    runs: usize,
}

/// From demonstrations, in which one time is enough, and every event is meant.
pub fn learn(recorded: &Recorded) -> Proposal {
    propose(recorded, true, 1, "Learnt from a demonstration.")
}

/// From any runs. An operation must have held `min_support` times.
pub fn suggest(recorded: &Recorded, min_support: usize) -> Proposal {
    propose(
        recorded,
        false,
        min_support,
        "Suggested from recorded runs. It says what the app does: check that this is right.",
    )
}

fn propose(recorded: &Recorded, is_demonstration: bool, min_support: usize, heading: &str) -> Proposal {
    let mut lists = lists(recorded);
    let mut times: BTreeMap<Way, usize> = BTreeMap::new();
    for nth in 0..lists.len() {
        episodes(recorded, &mut lists, nth, is_demonstration)
            .into_iter()
            .for_each(|way| *times.entry(way).or_default() += 1);
    }
    let mut ways = Vec::from_iter(times);
    ways.sort_by_key(|(way, times)| (way.list, way.kind, std::cmp::Reverse(*times), way.events.len()));
    let mut kept: Vec<(Way, Support)> = Vec::new();
    for alike in ways.chunk_by(|a, b| (a.0.list, a.0.kind) == (b.0.list, b.0.kind)) {
        for (way, _) in alike.iter().take(MAX_WAYS).filter(|(_, times)| *times >= min_support.div_ceil(2)) {
            // The same with a detour in it is no other operation.
            let has_within = |(other, _): &(Way, Support)| {
                let mut events = way.events.iter();
                (other.list, other.kind) == (way.list, way.kind)
                    && other.events.iter().all(|it| events.any(|own| own == it))
            };
            if !kept.iter().any(has_within) {
                let support = support(recorded, &lists, way);
                let is_steady = support.held as f64 >= MIN_HELD_SHARE * (support.held + support.violated) as f64;
                kept.extend((support.held >= min_support && is_steady).then(|| (way.clone(), support)));
            }
        }
    }
    // Menus and tabs are lists too, but nobody adds to them.
    let changed: BTreeSet<usize> =
        kept.iter().filter(|it| !matches!(it.0.kind, Kind::Read | Kind::Search)).map(|it| it.0.list).collect();
    kept.retain(|(way, _)| is_demonstration || changed.contains(&way.list));
    let (text, lines) = write(&lists, &kept, heading);
    Proposal { text: (!kept.is_empty()).then_some(text), lines }
}

/// Checks the runs against a file that has only this operation.
fn support(recorded: &Recorded, lists: &[List], way: &Way) -> Support {
    let mut support = Support::default();
    let Ok(spec) = Spec::parse(&write(lists, &[(way.clone(), Support::default())], "").0).map(Arc::new) else {
        return support;
    };
    let scenes: Vec<Arc<Scene>> =
        recorded.screens.iter().map(|layout| Arc::new(Scene::new(&spec, layout, ""))).collect();
    for run in &recorded.runs {
        let mut run_checker = RunChecker::new(Arc::clone(&spec));
        for (seq, sent) in (0..).zip(run) {
            let [before, after] = [sent.before, sent.after].map(|screen| Some(Arc::clone(&scenes[screen?])));
            let event = sent.input.as_ref().map_or_else(|| Event::new("unknown", None, None, None), Event::of);
            run_checker.push(CheckedStep { seq, event, before, after, is_after_loss: false, crash: None });
        }
        run_checker.finish();
        let held = support.held;
        for check in run_checker.checks().filter(|check| check.kind(&spec).is_some()) {
            support.held += usize::from(matches!(check.verdict, Verdict::Held));
            support.violated += usize::from(matches!(check.verdict, Verdict::Violated(_)));
        }
        support.runs += usize::from(support.held > held);
    }
    support
}

fn write(lists: &[List], ways: &[(Way, Support)], heading: &str) -> (String, Vec<String>) {
    let (mut draft, mut lines, mut names) = (Draft::default(), Vec::new(), BTreeSet::new());
    draft.comment(heading);
    for list in ways.iter().map(|(way, _)| way.list).collect::<BTreeSet<_>>().into_iter().map(|nth| &lists[nth]) {
        draft.data(&list.data);
        draft.text("rows", &list.rows);
        draft.text("name", &list.name);
        draft.selectors("on", list.on.as_slice());
        draft.selectors("unless", &Vec::from_iter(list.unless.iter().cloned()));
    }
    for (way, Support { held, violated, runs }) in ways {
        let data = &lists[way.list].data;
        let plain = format!("{} {data}", if way.kind == Kind::Update { "rename" } else { way.kind.into_str() });
        let name = unique_name(&plain, " ", &mut names);
        let support =
            format!("held {} in {}, violated {}", count(held, "time"), count(runs, "run"), thousands(violated));
        draft.line("");
        draft.comment(&format!("Support: {support}."));
        draft.line("[[operations]]");
        draft.text("name", &name);
        draft.text("kind", way.kind.into_str());
        draft.text("data", data);
        draft.events("events", &way.events);
        draft.selectors("expect", way.expect.as_slice());
        lines.push(format!("{name}: {support}"));
    }
    (draft.0, lines)
}
