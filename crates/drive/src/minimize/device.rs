//! Plays a candidate on a device, and says whether it met the aim.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;
use tracelode_core::trace::{Capture, Id, Input};
use tracelode_core::{Context, Progress, Result};

use super::aim::Watch;
use super::case::{Event, filled_fields};
use super::pool::{Outcome, Player, Sent};
use super::{Aim, Case, ReplayOptions};
use crate::Session;
use crate::replayer::{Abort, Observer, Recovery, Replayer};
use crate::session::RunEvent;

/// A candidate that loses the device so often is taken to be the cause.
const MAX_LOSSES: usize = 3;
pub struct DevicePlayer<'a> {
    pub session: Session,
    pub case: &'a Case,
    pub replay_options: &'a ReplayOptions,
    pub progress: &'a dyn Progress,
}

/// Judges a replay, and keeps what it sent.
struct ReplayLog<'a> {
    watch: Watch<'a>,
    events: &'a [&'a Event],
    sent: Vec<Sent>,
}

impl Observer for ReplayLog<'_> {
    fn notify(&mut self, run_event: &RunEvent) {
        self.watch.notify(run_event);
    }

    fn sent(&mut self, step: Option<usize>, input: Input, screen: Capture) {
        let origin = step.map(|place| (self.events[place].run_id.clone(), self.events[place].step.seq));
        self.sent.push(Sent { origin, input, screen });
    }

    fn is_done(&self) -> bool {
        self.watch.is_met
    }
}

impl Player for DevicePlayer<'_> {
    fn play(&mut self, trace: &[u32], seed: u64, stop: &AtomicBool) -> Result<Option<Outcome>> {
        let mut losses = 0;
        loop {
            match self.try_once(trace, seed, stop) {
                Ok(outcome) => return Ok(Some(outcome)),
                // Ctrl-C also reaches the programs that a device runs.
                Err(Abort::Lost(_)) if stop.load(Relaxed) => return Ok(None),
                Err(Abort::Stopped) => return Ok(None),
                Err(Abort::Failed(error)) => return Err(error),
                Err(Abort::Lost(cause)) => {
                    self.session.source().note_loss(&cause, self.progress);
                    losses += 1;
                    // A device that is gone for good makes the session give up instead.
                    if losses >= MAX_LOSSES && !self.session.is_failing() {
                        return Ok(Some(Outcome::Lost(format!("the device was lost {losses} times: {cause}"))));
                    }
                }
            }
        }
    }
}

impl DevicePlayer<'_> {
    fn try_once(&mut self, trace: &[u32], seed: u64, stop: &AtomicBool) -> Result<Outcome, Abort> {
        let case = self.case;
        let query = if let Aim::Query(query) = &case.aim { Some(query) } else { None };
        let scratch = query.map(|_| tempfile::tempdir().context("cannot make a temporary folder")).transpose()?;
        let scratch = scratch.as_ref().map(|folder| folder.path());
        let file = self.replay_options.out.as_deref().or(scratch).map(|folder| new_file(folder, seed)).transpose()?;
        // Replays are copies, and must not vote with the app's own runs.
        let header = json!({ "app": format!("{}-minimize", case.app) });
        let run = self.session.start(seed, file.as_deref(), &header)?.map_err(Abort::Lost)?;
        let events: Vec<&Event> = trace.iter().map(|&it| &case.events[it as usize]).chain(&case.last).collect();
        let steps = Vec::from_iter(events.iter().map(|event| &event.step));
        let recovery = if self.replay_options.is_literal { Recovery::None } else { Recovery::PopUps };
        let log = ReplayLog { watch: Watch::new(&case.aim), events: &events, sent: Vec::new() };
        let mut replayer = Replayer::new(run, &steps, case.start.as_ref(), recovery, log);
        replayer.play_all(case.last.is_some(), stop)?;
        if !replayer.observer.is_done() && replayer.run.observation().layout.screen().indicators().next().is_some() {
            replayer.wait()?;
        }
        let has_played_trial = case.last.is_some() && replayer.has_played_last();
        let Replayer { observer: ReplayLog { watch, sent, .. }, played, .. } = replayer;
        let played = played.into_iter().filter(|&place| place < trace.len()).map(|place| place as u32).collect();
        // A button that rightly does nothing for an empty form must not pass for one that is dead.
        let is_at_end =
            has_played_trial && sent.last().is_some_and(|sent| case.filled.is_subset(&filled_fields(&sent.screen)));
        let is_met = match query.zip(file.as_deref()).zip(scratch) {
            Some(((query, file), scratch)) => query.holds(file, scratch)?,
            None => watch.finish(is_at_end),
        };
        if is_met {
            return Ok(Outcome::Reproduced { played, sent });
        }
        let found = sent.iter().filter(|it| it.origin.is_some()).count().min(events.len());
        Ok(Outcome::Missed(Some(format!("{found} of {} steps found their screen and widget", events.len()))))
    }
}

fn new_file(folder: &Path, seed: u64) -> Result<std::path::PathBuf> {
    let file = folder.join(format!("replay-{}.jsonl", Id(seed)));
    fs::create_dir_all(folder).at(folder)?;
    // It is there if the same replay was broken off.
    let _ = fs::remove_file(&file);
    Ok(file)
}
