//! Transitions for an agent, from the screenshots and the inputs that the lake holds, whoever recorded them.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::text::count;
use tracelode_core::trace::{Id, Input, Layout};
use tracelode_core::{Progress, Result};
use tracelode_gui::pixels::{Agent, Features, Picture, Transition, zoom};
use tracelode_lake::{Columns, Snapshot, get};

use crate::history::{PastRun, PastStep, Tables, rows_of, scan, text};

/// Each screenshot is decoded and kept in mind, so a very long history is cut.
const MAX_STEPS: usize = 20_000;

/// The pictures of an app.
#[derive(Default)]
struct ImageStore {
    /// By run, `seq`, and whether it was taken before the step.
    of_steps: FxHashMap<(Id, i32, bool), Id>,
    of_layouts: FxHashMap<Id, Id>,
}

/// A step with the pictures before it, after it and before the next.
struct PicturedStep<'a> {
    step: &'a PastStep,
    pictures: [Id; 3],
}

impl ImageStore {
    fn read(lake: &Snapshot, app: &str) -> Result<Self> {
        let mut store = ImageStore::default();
        scan(lake, "screenshots", |batch| {
            let seqs = batch.ints("seq")?;
            for row in rows_of(batch, app)? {
                let [run, layout, image] =
                    ["run_id", "layout_id", "image_id"].map(|it| text(batch, it, row).map(Id::of));
                let Some((run, image)) = run.zip(image) else { continue };
                let step = get(seqs, row).map(|seq| (run, seq, text(batch, "moment", row) == Some("before")));
                // The least of several, so that the order of the rows does not count.
                let places = step.map(|step| store.of_steps.entry(step).or_insert(image));
                let places = places.into_iter().chain(layout.map(|it| store.of_layouts.entry(it).or_insert(image)));
                places.for_each(|known| *known = image.min(*known));
            }
            Ok(())
        })?;
        Ok(store)
    }

    fn film<'a>(&self, run: &PastRun, seq: i32, step: &'a PastStep) -> Option<PicturedStep<'a>> {
        let own = |seq: i32, is_before: bool| self.of_steps.get(&(Id::of(&run.id), seq, is_before)).copied();
        // With a point, the tree may be the same for every picture.
        let like = |layout: Option<Id>| self.of_layouts.get(&layout.filter(|_| !run.is_by_pixels)?).copied();
        let before = own(seq, true).or(own(seq - 1, false).filter(|_| !step.has_gap)).or(like(step.before))?;
        let after = own(seq, false).or(like(step.after)).or(own(seq + 1, true))?;
        Some(PicturedStep { step, pictures: [before, after, own(seq + 1, true).unwrap_or(after)] })
    }
}

/// In stretches of steps that follow on each other.
pub(super) fn transitions(
    lake: &Snapshot,
    app: &str,
    runs: &[PastRun],
    agent: &Agent,
    progress: &dyn Progress,
) -> Result<Vec<Vec<Transition>>> {
    let store = ImageStore::read(lake, app)?;
    let mut steps: Vec<Option<PicturedStep<'_>>> = Vec::new();
    let mut room = MAX_STEPS;
    for run in runs {
        let filmed = run.steps.iter().map(|(seq, step)| store.film(run, *seq, step));
        steps.extend(filmed.map(|it| it.filter(|_| room.checked_sub(1).inspect(|left| room = *left).is_some())));
        steps.push(None);
    }
    let features = perceive(lake, &steps.iter().flatten().flat_map(|it| it.pictures).collect(), agent, progress)?;
    let mut screens = FxHashMap::default();
    Tables::Recorded.each_screen(lake, app, steps.iter().flatten().map(|it| it.step), |id, screen| {
        screens.insert(id, (screen.in_app, screen.layout));
    })?;

    let transition = |PicturedStep { step, pictures }: &PicturedStep<'_>| {
        let [before, after, later] = pictures.map(|picture| features.get(&picture).cloned());
        let (before, after, later) = (before?, after?, later?);
        let screen = |layout: Option<Id>| screens.get(&layout?);
        let is_in_app = |layout: Option<Id>| screen(layout).is_none_or(|(in_app, _)| *in_app);
        let input = on_picture(step, screen(step.before).map(|(_, layout)| layout), &before)?;
        match (is_in_app(step.before), is_in_app(step.after)) {
            (false, _) => None,
            (true, false) => Some(Transition::in_vain(before, input)),
            (true, true) => Some(Transition { before, input, after, later, coverage: None }),
        }
    };
    let transitions: Vec<Option<Transition>> = steps.iter().map(|step| transition(step.as_ref()?)).collect();
    let stretches = transitions.split(Option::is_none).filter(|stretch| !stretch.is_empty());
    Ok(stretches.map(|stretch| stretch.iter().flatten().cloned().collect()).collect())
}

/// The step's input in pixels of its screenshot. One with no point went to the middle of its widget.
fn on_picture(step: &PastStep, layout: Option<&Layout>, screen: &Features) -> Option<Input> {
    let bounds = |idx: usize| Some(layout?.widgets().get(idx)?.bounds);
    let input = match (&step.at_point, &step.input) {
        (Some(input), _) => input.clone(),
        (None, Some(input)) => match input.target() {
            None => input.clone(),
            Some(idx) => {
                let [left, top, right, bottom] = bounds(idx)?;
                Input::at_point(input.kind(), (left.midpoint(right), top.midpoint(bottom)), input.detail())?
            }
        },
        (None, None) => return None,
    };
    Some(input.zoomed(bounds(0).map_or(1.0, |[_, _, right, bottom]| zoom(screen.size, (right, bottom)))))
}

fn perceive(
    lake: &Snapshot,
    wanted: &FxHashSet<Id>,
    agent: &Agent,
    progress: &dyn Progress,
) -> Result<FxHashMap<Id, Arc<Features>>> {
    let mut features = FxHashMap::default();
    if wanted.is_empty() {
        return Ok(features);
    }
    scan(lake, "images", |batch| {
        let images =
            batch.texts("image_id")?.iter().flatten().map(Id::of).zip(batch.binaries("data")?.iter().flatten());
        let images: Vec<(Id, &[u8])> = images.filter(|(id, _)| wanted.contains(id)).collect();
        features.par_extend(
            images.par_iter().filter_map(|(id, file)| Some((*id, agent.perceive(&Picture::decode(file).ok()?)))),
        );
        Ok(())
    })?;
    if let unread @ 1.. = wanted.len() - features.len() {
        progress
            .note(&format!("Learned nothing from {} in the lake that cannot be decoded.", count(unread, "screenshot")));
    }
    Ok(features)
}
