//! A Rico interaction trace: gestures, each with the hierarchy and the screenshot of the screen that it was made on.

use std::collections::BTreeMap;

use tracelode_core::Result;
use tracelode_formats::{Diagnostic, Diagnostics, rico};

use super::{Frame, Reader, Series, TreeFormat, frames};
use crate::ingest::files::read_text;
use crate::ingest::input::Input;

pub(in crate::ingest) struct RicoTrace {
    pub gestures: Input,
    pub hierarchies: Vec<Input>,
    pub screenshots: Vec<Input>,
}

impl RicoTrace {
    pub fn files(&self) -> impl Iterator<Item = &Input> {
        [&self.gestures].into_iter().chain(&self.hierarchies).chain(&self.screenshots)
    }
}

/// A shorter id sorts first, as a smaller number does.
fn key(id: &str) -> (usize, String) {
    (id.len(), id.to_owned())
}

pub(super) fn read(trace: &RicoTrace, reader: &mut Reader<'_>) -> Result<()> {
    let mut diagnostics = Diagnostics::default();
    let gestures =
        read_text(&trace.gestures, &mut diagnostics).and_then(|text| rico::parse_gestures(&text, &mut diagnostics));
    let gestures = gestures.map_err(|diagnostic| diagnostics.add(diagnostic)).unwrap_or_default();

    let id = |file: &Input| key(file.name().split('.').next().unwrap_or_default());
    let mut saved: BTreeMap<(usize, String), Frame> = BTreeMap::new();
    trace.hierarchies.iter().for_each(|file| saved.entry(id(file)).or_default().tree = Some(file.clone()));
    trace.screenshots.iter().for_each(|file| saved.entry(id(file)).or_default().picture = Some(file.clone()));

    let mut frames = Vec::new();
    for gesture in gestures {
        let frame = saved.remove(&key(&gesture.screen)).unwrap_or_default();
        if frame.tree.is_none() {
            let message = format!("names the screen {}, which view_hierarchies lacks", gesture.screen);
            diagnostics.add(Diagnostic::missing("missing_screen", message));
        }
        frames.push(Frame { event: gesture.event.map(|event| (event, trace.gestures.name())), ..frame });
    }
    // Where these belong is not known, so no step may start or end on them as if it were.
    if !frames.is_empty() && !saved.is_empty() {
        let message = format!("has no gesture for {} of the saved screens; they come last in the run", saved.len());
        diagnostics.add(Diagnostic::missing("missing_event", message));
        frames.extend(frames.last().is_some_and(|last| last.event.is_some()).then(Frame::default));
    }
    frames.extend(saved.into_values());
    if frames.is_empty() {
        diagnostics.add(Diagnostic::skipped("no_events", "has no gesture, and the trace has no screen"));
    }
    reader.note(&trace.gestures, diagnostics);
    frames::read(&Series { format: TreeFormat::Rico, frames }, reader)
}
