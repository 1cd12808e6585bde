//! `find_partings`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Id, Layout, Request, Side};
use tracelode_core::{Context, Result};
use tracelode_gui::twin::{Failure, Round, ScreenId, Step, Twins};
use tracelode_lake::ColumnType::{Int32, Text};
use tracelode_lake::{Columns, TableDef, get, row};

use super::layouts::{PLACES, WIDGETS_AND_SECRETS, each_layout, read_places};
use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "find_partings",
    about: "Finds the steps at which two builds that got the same events begin to differ, and merges those that show \
            one change. Gives the columns of `partings`.",
    keys: &["app"],
    inputs: &[
        PLACES,
        WIDGETS_AND_SECRETS,
        Input::of("steps", "run_id seq kind target text before_layout after_layout")
            .with(&[("pair_id", Text), ("pair_side", Text), ("pair_round", Int32)])
            .ordered_by(&["run_id", "seq"]),
        Input::of("crashes", "run_id seq stack_id exception message line").ordered_by(&["run_id", "line", "stack_id"]),
        Input::of("requests", "run_id seq method url status").ordered_by(&["run_id", "url", "method", "status"]),
    ],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("partings"),
    run,
});

/// The longest message of an exception in a summary, in characters.
const MAX_MESSAGE: usize = 160;

#[derive(Default)]
struct PairedRun {
    pair: String,
    round: i32,
    is_head: bool,
    steps: Vec<Step>,
}

type Runs = BTreeMap<String, PairedRun>;

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let mut twins = Twins::default();
    let screens = read_screens(group, &mut twins)?;
    let mut runs = read_steps(group, &screens)?;
    read_failures(group, &mut runs)?;

    let mut pairs: BTreeMap<String, BTreeMap<i32, ([String; 2], Round)>> = BTreeMap::new();
    for (run_id, PairedRun { pair, round, is_head, steps }) in runs {
        let (ids, round) = pairs.entry(pair).or_default().entry(round).or_default();
        ids[usize::from(!is_head)] = run_id;
        *(if is_head { &mut round.head } else { &mut round.base }) = steps;
    }
    let (run_ids, pairs): (Vec<Vec<_>>, Vec<_>) =
        pairs.into_values().map(|rounds| rounds.into_values().unzip()).unzip();

    let app = group.key(0);
    for (position, finding) in twins.findings(&pairs).iter().enumerate() {
        let id = format!("twin-{}", Id::of(&app).then(finding.id.0));
        let assertion = finding.assertion.as_ref().map(serde_json::to_string).transpose().context("an assertion")?;
        for (nth, place) in finding.places.iter().enumerate() {
            let ([head, base], example) = (&run_ids[place.pair][0], Some(finding).filter(|_| nth == 0));
            group.emit(row! {
                app: &app, change_id: &id, position: position + 1, kind: finding.kind.into_str(), confidence: finding.confidence,
                stack_id: &finding.stack_id, run_id: head, base_run_id: base, seq: place.seq as i32, is_example: nth == 0,
                expected: example.map(|it| it.expected.as_str()), got: example.map(|it| it.got.as_str()),
                assertion: example.and(assertion.as_deref()), signature: example.map(|it| it.signature),
            })?;
        }
    }
    Ok(())
}

fn read_screens(group: &mut Group<'_>, twins: &mut Twins) -> Result<FxHashMap<Id, ScreenId>> {
    let (mut pending, mut screens) = (read_places(group, 0)?, FxHashMap::default());
    each_layout(group, 1, |group, id, layout| {
        let (Some(place), held) = (pending.remove(&Id::of(id)), twins.bytes()) else { return Ok(()) };
        screens.insert(Id::of(id), twins.add_screen(place.activity.as_deref(), place.in_app, &layout));
        group.reserve(twins.bytes() - held)
    })?;
    // What is left has no widgets.
    for (id, place) in pending {
        screens.insert(id, twins.add_screen(place.activity.as_deref(), place.in_app, &Layout::default()));
    }
    Ok(screens)
}

fn read_steps(group: &mut Group<'_>, screens: &FxHashMap<Id, ScreenId>) -> Result<Runs> {
    let mut runs = Runs::new();
    while let Some(batch) = group.next(2)? {
        group.reserve(batch.num_rows() * size_of::<Step>())?;
        let [ids, pairs, sides, kinds, texts] = batch.all_texts(["run_id", "pair_id", "pair_side", "kind", "text"])?;
        let (layouts, rounds, targets) =
            (batch.all_texts(["before_layout", "after_layout"])?, batch.ints("pair_round")?, batch.ints("target")?);
        for row in 0..batch.num_rows() {
            let run = runs.entry(ids.value(row).to_owned()).or_insert_with(|| PairedRun {
                pair: pairs.value(row).to_owned(),
                round: rounds.value(row),
                is_head: sides.value(row) == Side::Head.into_str(),
                steps: Vec::new(),
            });
            let [before, after] = layouts.map(|ids| screens.get(&Id::of(get(ids, row)?)).copied());
            let (kind, text) = (kinds.value(row).to_owned(), get(texts, row).map(str::to_owned));
            let target = get(targets, row).and_then(|idx| idx.try_into().ok());
            run.steps.push(Step { kind, target, text, before, after, ..Step::default() });
        }
    }
    Ok(runs)
}

/// What came before the first step is counted to it.
fn step<'a>(runs: &'a mut Runs, run_id: &str, seq: Option<i32>) -> Option<&'a mut Step> {
    runs.get_mut(run_id)?.steps.get_mut(usize::try_from(seq.unwrap_or(0)).ok()?)
}

fn read_failures(group: &mut Group<'_>, runs: &mut Runs) -> Result<()> {
    for batch in group.collect(3)? {
        let [ids, stacks, exceptions, messages] = batch.all_texts(["run_id", "stack_id", "exception", "message"])?;
        for (row, seq) in batch.ints("seq")?.iter().enumerate() {
            let message = get(messages, row).and_then(|message| message.lines().next()).unwrap_or_default();
            let message = String::from_iter(message.trim().trim_end_matches('.').chars().take(MAX_MESSAGE));
            let description = [exceptions.value(row), &message].join(if message.is_empty() { "" } else { ": " });
            let failure = Failure { stack_id: stacks.value(row).to_owned(), description };
            step(runs, ids.value(row), seq).into_iter().for_each(|step| step.failures.push(failure.clone()));
        }
    }
    for batch in group.collect(4)? {
        let ([ids, methods, urls], statuses) = (batch.all_texts(["run_id", "method", "url"])?, batch.ints("status")?);
        for (row, seq) in batch.ints("seq")?.iter().enumerate() {
            let (method, url) = (methods.value(row).to_owned(), urls.value(row).to_owned());
            let status = get(statuses, row).and_then(|status| status.try_into().ok());
            if let Some(step) = step(runs, ids.value(row), seq) {
                step.requests.push(Request { method, url, status, ..Request::default() });
            }
        }
    }
    Ok(())
}
