//! What happened in one replay. It stays in memory, since only a few of a search's replays are worth a file.

use std::path::Path;

use serde_json::Value;
use tracelode_core::Result;
use tracelode_core::trace::{Capture, Control, Ending, Goal, Input, Judge, Reproduced};
use tracelode_device::{App, Observation};
use tracelode_formats::crash::stack_id;

use crate::recorder::Recorder;
use crate::replayer::Observer;
use crate::session::RunEvent;

#[derive(Clone, Default)]
pub struct ReplayLog {
    entries: Vec<RunEvent>,
    /// For each event, its place among the steps that were to be played; `None` if it was sent to recover.
    places: Vec<Option<usize>>,
}

impl Observer for ReplayLog {
    fn notify(&mut self, run_event: &RunEvent) {
        self.places.extend(matches!(run_event, RunEvent::Event(_)).then_some(None));
        self.entries.push(run_event.clone());
    }

    fn sent(&mut self, step: Option<usize>) {
        if let Some(place @ None) = self.places.last_mut() {
            *place = step;
        }
    }
}

impl ReplayLog {
    pub(crate) fn places(&self) -> &[Option<usize>] {
        &self.places
    }

    /// The same as it was before its last event.
    pub(crate) fn before_last(&self) -> Self {
        let end = self.entries.iter().rposition(|it| matches!(it, RunEvent::Event(_))).unwrap_or(self.entries.len());
        let places = self.places[..self.places.len().saturating_sub(1)].to_vec();
        ReplayLog { entries: self.entries[..end].to_vec(), places }
    }

    pub(crate) fn last_screen(&self) -> Option<&Capture> {
        self.entries.iter().rev().find_map(|it| if let RunEvent::Screen(screen) = it { Some(screen) } else { None })
    }

    pub(crate) fn last_input(&self) -> Option<&Input> {
        self.entries.iter().rev().find_map(|it| if let RunEvent::Event(input) = it { Some(input) } else { None })
    }

    /// The one that ingest gives the file of this replay.
    pub(crate) fn verdict(&self, goal: &Goal, control: Option<Control>, ending: &Ending) -> Reproduced {
        let mut judge = Judge::new(goal.clone());
        for entry in &self.entries {
            match entry {
                RunEvent::Screen(screen) => judge.screen(screen.in_app, screen.activity.as_deref(), &screen.layout),
                RunEvent::Event(_) => judge.event(),
                RunEvent::Crash(stack) => judge.crash(stack_id(stack).hex().as_str()),
            }
        }
        if control == Some(Control::WithoutLast) {
            judge.idle();
        }
        judge.verdict(ending)
    }

    /// The fields of `header` go into the file's. A rerun has an `ending`.
    pub(crate) fn write(&self, file: &Path, app: &App, header: &Value, ending: Option<&Ending>) -> Result<()> {
        let mut recorder = Recorder::create(file, app, header)?;
        for entry in self.entries.iter().cloned() {
            match entry {
                RunEvent::Screen(Capture { package, activity, layout, .. }) => {
                    recorder.screen(&Observation { package, activity, layout, ..Observation::default() }, None)?
                }
                RunEvent::Event(input) => recorder.event(&input, None)?,
                RunEvent::Crash(stack) => {
                    recorder.reports(&Observation { crashes: vec![stack], ..Observation::default() })?
                }
            }
        }
        ending.map_or(Ok(()), |ending| recorder.rerun_end(ending))?;
        recorder.flush()
    }
}
