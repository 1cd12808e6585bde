//! `find_surprises`.

use datafusion::arrow::array::RecordBatch;
use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::trace::{Gap, Id, Lifecycle};
use tracelode_gui::effect::{About, Kind, Name, PriorFinding, STEP_BYTES, Step, Surprise, Timeline, surprises};
use tracelode_gui::judge::Options;
use tracelode_lake::ColumnType::Bool;
use tracelode_lake::{Columns, TableDef, get, row};

use super::layouts::{MASKS, SCREEN_TYPES, WIDGETS_AND_SECRETS, each_screen};
use crate::engine::operator::{Algorithm, Call, Group, Input, Setting};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "find_surprises",
    about: "Checks what each event does to rows, numbers and typed text, and weighs and merges these and the flagged \
            steps. Gives the columns of `surprising_steps`.",
    keys: &["app"],
    inputs: &[
        SCREEN_TYPES,
        MASKS,
        WIDGETS_AND_SECRETS,
        Input::of("occurrences", "run_id seq finding_id").with(&[("is_crash", Bool)]).called("flagged").ordered_by(&[
            "run_id",
            "seq",
            "is_crash",
            "finding_id"
        ]),
        Input::of(
            "moves",
            "run_id seq event kind selector detail label target text action_text gap lifecycle \
             before_layout after_layout"
        )
        .ordered_by(&["run_id", "seq"]),
    ],
    lookups: None,
    options: &[
        Setting::Count("min_usual", 11),
        Setting::Share("max_odd_share", 0.15),
        Setting::Share("false_discovery_rate", 0.15)
    ],
    output: || TableDef::schema_of("surprising_steps"),
    run,
});

type PriorFindings = FxHashMap<(Name, i32), PriorFinding>;

fn run(group: &mut Group<'_>, call: &Call) -> Result<()> {
    let (mut timeline, mut screens) = (Timeline::default(), FxHashMap::default());
    each_screen(group, |group, id, shown| {
        let (number, bytes) = timeline.add_screen(&shown);
        screens.insert(id, number);
        group.reserve(bytes + size_of::<(Id, u32)>())
    })?;
    // A crash comes last, and takes the step.
    let mut flagged = PriorFindings::default();
    while let Some(batch) = group.next(3)? {
        let (runs, seqs) = (batch.texts("run_id")?, batch.ints("seq")?);
        let (ids, is_crash) = (batch.texts("finding_id")?, batch.bools("is_crash")?);
        for row in 0..batch.num_rows() {
            let prior_finding = if is_crash.value(row) { PriorFinding::Crash } else { PriorFinding::Vote };
            flagged.insert(
                (timeline.names.of(runs.value(row)), seqs.value(row)),
                prior_finding(timeline.names.of(ids.value(row))),
            );
        }
    }
    while let Some(batch) = group.next(4)? {
        group.reserve(batch.num_rows() * STEP_BYTES)?;
        add_steps(&batch, &screens, &flagged, &mut timeline)?;
    }
    let options = Options {
        min_usual: call.option("min_usual")?,
        max_odd_share: call.option("max_odd_share")?,
        false_discovery_rate: call.option("false_discovery_rate")?,
    };
    let surprises = surprises(&group.key(0), &mut timeline, &options);
    emit(group, &timeline, &surprises)
}

fn add_steps(
    batch: &RecordBatch,
    screens: &FxHashMap<Id, u32>,
    flagged: &PriorFindings,
    timeline: &mut Timeline,
) -> Result<()> {
    let (seqs, targets) = (batch.ints("seq")?, batch.ints("target")?);
    let [kinds, details, gaps, lifecycles] = batch.all_texts(["kind", "detail", "gap", "lifecycle"])?;
    let named = batch.all_texts(["run_id", "event", "selector", "label", "text", "action_text"])?;
    let sides = batch.all_texts(["before_layout", "after_layout"])?;
    for row in 0..batch.num_rows() {
        let [run, event, selector, label, typed, words] =
            named.map(|column| timeline.names.of(get(column, row).unwrap_or_default().trim()));
        let [before, after] = sides.map(|ids| screens.get(&Id::of(get(ids, row)?)).copied());
        let (seq, lifecycle) = (seqs.value(row), get(lifecycles, row));
        // A recorder that stops the app may clear its data too.
        let is_stop = lifecycle == Some(Lifecycle::Stop.into_str());
        let follows = timeline.steps.last().is_some_and(|last| last.run == run && last.seq.checked_add(1) == Some(seq));
        timeline.steps.push(Step {
            run,
            seq,
            event: if is_stop { Name::EMPTY } else { event },
            kind: Kind::of(kinds.value(row), get(details, row), lifecycle.is_some()),
            selector,
            label,
            target: get(targets, row).and_then(|idx| idx.try_into().ok()),
            words,
            typed,
            before: before.filter(|_| !is_stop),
            after,
            continues: follows && !is_stop && get(gaps, row) != Some(Gap::LostEvent.into_str()),
            flagged: flagged.get(&(run, seq)).copied(),
        });
    }
    Ok(())
}

fn emit(group: &mut Group<'_>, timeline: &Timeline, surprises: &[Surprise]) -> Result<()> {
    let (app, names) = (group.key(0), &timeline.names);
    let id = |about: About| match about {
        About::PriorFinding(id) => names[id].to_owned(),
        About::Claim(hash) => format!("effect-{}", Id::of(&app).then(hash.0)),
    };
    for (position, surprise) in surprises.iter().enumerate() {
        let (surprise_id, leader_id) = (id(surprise.about), surprise.leader.map(id));
        let assertion = surprise.contrast.assertion.as_ref().and_then(|it| serde_json::to_string(it).ok());
        let finding_id = surprise.fault.map(|fault| fault.to_string()).or_else(|| leader_id.clone());
        let odd = surprise.odd.iter().map(|&at| (if at == surprise.odd_example { "example" } else { "odd" }, at));
        for (role, at) in odd.chain(surprise.usual_example.map(|at| ("usual", at))) {
            let (step, words) = (&timeline.steps[at], Some(surprise).filter(|_| role == "example"));
            let contrast = words.filter(|it| it.summary.is_some()).map(|it| &it.contrast);
            group.emit(row! {
                app: &app, surprise_id: &surprise_id, position: position + 1, claim: surprise.claim, verdict: surprise.verdict.into_str(),
                finding_id: &finding_id, role: role, run_id: &names[step.run], seq: step.seq, usual_count: surprise.usual,
                evidence: if surprise.is_contradicted { "same_screen" } else { "similar_screen" },
                summary: words.and_then(|it| it.summary.as_deref()), cause: words.and_then(|it| it.cause.as_deref()),
                leader_id: &leader_id, doubt: surprise.doubt, expected: contrast.map(|it| it.expected.as_str()),
                got: contrast.map(|it| it.got.as_str()), assertion: words.and(assertion.as_deref()),
            })?;
        }
    }
    Ok(())
}
