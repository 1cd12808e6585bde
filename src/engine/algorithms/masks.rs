//! `learn_masks`.

use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::trace::{Gap, Id};
use tracelode_gui::anomaly::volatile::{Sighting, Texts, learn};
use tracelode_lake::{Columns, TableDef, get, row};

use super::Interner;
use super::layouts::{WIDGETS, each_layout};
use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "learn_masks",
    about: "Finds the widgets of each app whose text varies on its own. Gives the columns of `masks`.",
    keys: &["app"],
    inputs: &[
        WIDGETS,
        Input::of("moves", "run_id seq event label gap before_layout before_type after_layout after_type")
            .ordered_by(&["run_id", "seq"]),
    ],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("masks"),
    run,
});

/// A screen's texts and the number of its type.
type Seen<'a> = (&'a Texts, usize);

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let (mut names, mut layouts) = (FxHashMap::default(), FxHashMap::default());
    each_layout(group, 0, |group, id, layout| {
        let texts = Texts::of(&layout, &mut names);
        group.reserve(texts.bytes() + size_of::<(Id, Texts)>())?;
        layouts.insert(Id::of(id), texts);
        Ok(())
    })?;

    // Each sighting goes with its screen type, if it stays on one.
    let mut sightings: Vec<(Option<usize>, Sighting<'_>)> = Vec::new();
    let mut types = Interner::default();
    let mut last: Option<((Id, i64), Option<Seen<'_>>)> = None;
    while let Some(batch) = group.next(1)? {
        group.reserve(batch.num_rows() * size_of::<(Option<usize>, Sighting<'_>)>())?;
        let [runs, events, labels, gaps] = batch.all_texts(["run_id", "event", "label", "gap"])?;
        let seqs = batch.ints("seq")?;
        let sides = super::sides(&batch)?;
        for row in 0..batch.num_rows() {
            let [before, after] =
                sides.map(|(ids, kinds)| Some((layouts.get(&Id::of(get(ids, row)?))?, types.number(kinds.value(row)))));
            let (run, seq) = (Id::of(runs.value(row)), i64::from(seqs.value(row)));
            let previous =
                last.filter(|&(place, _)| place == (run, seq - 1) && get(gaps, row) != Some(Gap::LostEvent.into_str()));
            if let (Some((_, Some((earlier, earlier_type)))), Some((texts, screen_type))) = (previous, before)
                && earlier_type == screen_type
                && !std::ptr::eq(earlier, texts)
            {
                sightings.push((
                    Some(screen_type),
                    Sighting { before: earlier, after: texts, event: None, label: Id::default() },
                ));
            }
            if let (Some((before, from)), Some(event), Some((after, to))) = (before, get(events, row), after) {
                let event = Some(Id::of(event).then(from as u64).then(to as u64));
                sightings.push((
                    (from == to).then_some(from),
                    Sighting { before, after, event, label: Id::of(labels.value(row)) },
                ));
            }
            last = Some(((run, seq), after));
        }
    }

    let everywhere = learn(sightings.iter().map(|(_, sighting)| sighting));
    // A text can be a clock on one screen and a title on the others.
    sightings.sort_by_key(|(screen_type, _)| *screen_type);
    let mut local = Vec::new();
    for same_type in sightings.chunk_by(|a, b| a.0 == b.0).filter(|same_type| same_type[0].0.is_some()) {
        let mut masks = learn(same_type.iter().map(|(_, sighting)| sighting));
        masks.retain(|mask| everywhere.iter().all(|known| known.selector != mask.selector));
        local.extend(masks.into_iter().map(|mask| (same_type[0].0, mask)));
    }
    let app = group.key(0);
    everywhere.into_iter().map(|mask| (None, mask)).chain(local).try_for_each(|(screen_type, mask)| {
        group.emit(row! {
            app: &app, selector: &names[&mask.selector], screen_type: screen_type.map(|number| types.text(number)),
            reason: mask.reason, evidence: mask.evidence,
        })
    })
}
