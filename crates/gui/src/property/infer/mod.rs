//! Proposes properties from recorded runs: typed text that then stands in a list, a tap after which a row is gone.

mod admin;
mod episodes;
mod lists;
mod naming;
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tracelode_core::trace::{Input, Layout};

use self::episodes::episodes;
use self::lists::{List, lists};
pub use self::support::{Support, supports};
use super::Spec;
use super::draft::{self, Draft, unique_name};
use super::spec::Kind;

/// The ways of doing one thing to one list that are tried, the most frequent first.
const MAX_WAYS: usize = 4;

/// The runs of one app.
#[derive(Default)]
pub struct Recorded {
    pub screens: Vec<Layout>,
    /// For each screen, its route or activity.
    pub routes: Vec<Option<String>>,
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
    if let Some(proposal) = admin::propose(recorded, min_support, heading) {
        return proposal;
    }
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
                kept.extend(support.is_enough(min_support).then(|| (way.clone(), support)));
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
    let spec = Spec::parse(&write(lists, &[(way.clone(), Support::default())], "").0);
    spec.ok().and_then(|spec| supports(recorded, &Arc::new(spec)).pop()).unwrap_or_default()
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
    for (way, support) in ways {
        let data = &lists[way.list].data;
        let plain = format!("{} {data}", if way.kind == Kind::Update { "rename" } else { way.kind.into_str() });
        let name = unique_name(&plain, " ", &mut names);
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
