//! `diff_behaviours`.

use datafusion::arrow::array::RecordBatch;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::trace::{Digest, Id, Layout};
use tracelode_gui::anomaly::{Behaviour, Pair, ScreenKey, Screens, Trail};
use tracelode_lake::{Columns, TableDef, get, row};

use super::layouts::{MASKS, PLACED_WIDGETS, SCREEN_TYPES, each_screen};
use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "diff_behaviours",
    about: "Fingerprints what each step changed, under every abstraction. Gives the columns of `behaviours`.",
    keys: &["app"],
    inputs: &[
        SCREEN_TYPES,
        MASKS,
        PLACED_WIDGETS,
        Input::of(
            "moves",
            "run_id seq event label target text gap lifecycle before_layout before_type before_in_app \
             after_layout after_type after_in_app kind"
        )
        .ordered_by(&["run_id", "seq"]),
    ],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("behaviours"),
    run,
});

/// Comparisons kept for later steps. Past this many the store is emptied, which costs only time.
const MAX_REMEMBERED: usize = 500_000;

/// A step that can vote.
struct VotingStep {
    row: usize,
    pair: Pair,
    changed: bool,
    went_back: bool,
}

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let (mut screens, mut layouts) = (Screens::default(), FxHashMap::default());
    each_screen(group, |group, id, shown| {
        let held = screens.bytes();
        // What another app shows is not this app's behaviour; only that it came up is.
        let layout = if shown.in_app { shown.layout } else { Layout::default() };
        layouts.insert(id, screens.add(&shown.name, &layout, &shown.masked));
        group.reserve(screens.bytes().saturating_sub(held) + size_of::<(Id, ScreenKey)>())
    })?;

    let elsewhere = screens.add("", &Layout::default(), &[]);

    let (app, mut trail) = (group.key(0), Trail::default());
    let (mut known, mut most_known): (FxHashMap<Pair, Behaviour>, usize) = Default::default();
    while let Some(batch) = group.next(3)? {
        let voting_steps = voting_steps(&batch, &layouts, &elsewhere, &mut trail)?;
        if known.len() > MAX_REMEMBERED {
            known.clear();
        }
        let fresh = voting_steps.iter().map(|step| step.pair).filter(|pair| !known.contains_key(pair));
        let fresh = fresh.sorted_unstable().dedup().collect_vec();
        known.extend(fresh.iter().copied().zip(screens.compare(&fresh)));
        group.reserve(known.len().saturating_sub(most_known) * size_of::<(Pair, Behaviour)>())?;
        most_known = most_known.max(known.len());

        let [runs, types, events, labels, texts] =
            batch.all_texts(["run_id", "before_type", "event", "label", "text"])?;
        let (seqs, targets) = (batch.ints("seq")?, batch.ints("target")?);
        let after_types = batch.texts("after_type")?;
        for VotingStep { row, pair, changed, went_back } in voting_steps {
            let target = get(targets, row).map_or(u64::MAX, |idx| idx.unsigned_abs().into());
            let mut context = Digest::default();
            context
                .text(types.value(row))
                .number(pair.0.0)
                .text(events.value(row))
                .number(target)
                .text(get(texts, row));
            let (context_id, behaviour) = (context.finish(), known[&pair]);
            group.emit(row! {
                app: &app, run_id: runs.value(row), seq: seqs.value(row), screen_type: types.value(row), event: events.value(row),
                label: labels.value(row), context_id: context_id, case_id: context_id.then(pair.1.0).then(Id::of(after_types.value(row)).0),
                after_type: after_types.value(row), changed: changed, went_back: went_back, distance: behaviour.distance, exact: behaviour.exact,
                fingerprints: behaviour.fingerprints.to_bytes().as_slice(),
            })?;
        }
    }
    Ok(())
}

fn voting_steps(
    batch: &RecordBatch,
    layouts: &FxHashMap<Id, ScreenKey>,
    elsewhere: &ScreenKey,
    trail: &mut Trail,
) -> Result<Vec<VotingStep>> {
    let [events, gaps, lifecycles, kinds] = batch.all_texts(["event", "gap", "lifecycle", "kind"])?;
    let (seqs, in_app, stays_in_app) =
        (batch.ints("seq")?, batch.bools("before_in_app")?, batch.bools("after_in_app")?);
    let sides = super::sides(batch)?;
    let mut voting_steps = Vec::new();
    for row in 0..batch.num_rows() {
        if seqs.value(row) == 0 || get(gaps, row).is_some() {
            trail.clear();
        }
        let screens = sides.map(|(ids, types)| Some((layouts.get(&Id::of(get(ids, row)?))?, Id::of(types.value(row)))));
        let ([Some((before, from)), Some((after, to))], None) = (screens, get(lifecycles, row)) else {
            trail.clear();
            continue;
        };
        // A key that leaves the app uncovers whatever lay beneath it, which the app does not choose.
        let after = if kinds.value(row) == "key" && get(stays_in_app, row) == Some(false) { elsewhere } else { after };
        let went_back = trail.step(from, to);
        if get(events, row).is_some() && get(in_app, row) == Some(true) {
            voting_steps.push(VotingStep {
                row,
                pair: (before.key, after.key, from != to),
                changed: before != after,
                went_back,
            });
        }
    }
    Ok(voting_steps)
}
