//! Plays a candidate on a device. A step whose screen or widget is not there is left out.
//!
//! Unlike a rerun, it does not find its own way back from a screen that a step has rightly led to. Otherwise the steps
//! that do so would seem unnecessary, and the result would reproduce in no other tool.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;
use tracelode_core::text::printable;
use tracelode_core::trace::{Id, Input};
use tracelode_core::{Context, Error, Progress, Result};
use tracelode_gui::explore::Sight;
use tracelode_gui::rerun::Landmarks;

use super::aim::Watch;
use super::case::{Event, filled_fields};
use super::pool::{Outcome, Player};
use super::{Aim, Case, Manner};
use crate::Session;
use crate::session::{self, Run, Told};

/// A candidate that loses the device so often is taken to be the cause.
const MAX_LOSSES: usize = 3;
/// A screen is no pop-up if one of so many next steps is meant for it.
const LOOKAHEAD: usize = 2;

/// An input that reached the app.
pub struct Sent {
    /// The run and the step that it was; `None` if it closed a pop-up.
    pub origin: Option<(String, i32)>,
    pub input: Input,
    pub sight: Sight,
}

pub struct DevicePlayer<'a> {
    pub session: Session,
    pub case: &'a Case,
    pub manner: &'a Manner,
    pub progress: &'a dyn Progress,
}

enum Break {
    Stopped,
    Lost(String),
    Failed(Error),
}

impl From<Error> for Break {
    fn from(error: Error) -> Self {
        Break::Failed(error)
    }
}

struct Replay<'a> {
    run: Run<'a>,
    watch: Watch<'a>,
    is_literal: bool,
    sight: Sight,
    landmarks: Landmarks,
    sent: Vec<Sent>,
    /// Where the last step led when it was recorded.
    expected: Option<&'a Landmarks>,
    /// Whether the app has had its moment, and a pop-up its dismissal, since the last step.
    has_waited: bool,
}

impl Player for DevicePlayer<'_> {
    fn play(&mut self, trace: &[u32], seed: u64, stop: &AtomicBool) -> Result<Option<Outcome>> {
        let mut losses = 0;
        loop {
            match self.try_once(trace, seed, stop) {
                Ok(outcome) => return Ok(Some(outcome)),
                // Ctrl-C also reaches the programs that a device runs.
                Err(Break::Lost(_)) if stop.load(Relaxed) => return Ok(None),
                Err(Break::Stopped) => return Ok(None),
                Err(Break::Failed(error)) => return Err(error),
                Err(Break::Lost(cause)) => {
                    let url = &self.session.source().url;
                    self.progress.note(&printable(&format!("{url} was lost, and is opened again: {cause}")));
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
    fn try_once(&mut self, trace: &[u32], seed: u64, stop: &AtomicBool) -> Result<Outcome, Break> {
        let case = self.case;
        let query = if let Aim::Query(query) = &case.aim { Some(query) } else { None };
        let scratch = query.map(|_| tempfile::tempdir().context("cannot make a temporary folder")).transpose()?;
        let scratch = scratch.as_ref().map(|folder| folder.path());
        let file = self.manner.out.as_deref().or(scratch).map(|folder| new_file(folder, seed)).transpose()?;
        // Replays are copies, and must not vote with the app's own runs.
        let header = json!({ "app": format!("{}-minimize", case.app) });
        let mut run = self.session.start(seed, file.as_deref(), &header)?.map_err(Break::Lost)?;
        run.listen();
        let (watch, is_literal, (sight, landmarks, sent)) =
            (Watch::new(&case.aim), self.manner.is_literal, Default::default());
        let mut replay =
            Replay { run, watch, is_literal, sight, landmarks, sent, expected: case.start.as_ref(), has_waited: false };
        replay.take_news();

        let events: Vec<&Event> = trace.iter().map(|&it| &case.events[it as usize]).chain(&case.last).collect();
        let (mut played, mut is_at_end) = (Vec::new(), false);
        for (place, event) in events.iter().enumerate() {
            if stop.load(Relaxed) {
                return Err(Break::Stopped);
            } else if replay.watch.is_met {
                break;
            } else if place < trace.len() {
                played.extend(replay.play(event, &events[place + 1..], true)?.then_some(place as u32));
            } else if replay.play(event, &[], false)? {
                // A button that rightly does nothing for an empty form must not pass for one that is dead.
                is_at_end = replay.sent.last().is_some_and(|sent| case.filled.is_subset(&filled_fields(&sent.sight)));
            }
        }
        if !replay.watch.is_met && replay.run.screen().layout.widgets().iter().any(tracelode_core::trace::is_indicator)
        {
            replay.wait()?;
        }
        let Replay { watch, sent, .. } = replay;
        let is_met = match query.zip(file.as_deref()).zip(scratch) {
            Some(((query, file), scratch)) => query.holds(file, scratch)?,
            None => watch.finish(is_at_end),
        };
        let told = || {
            format!(
                "{} of {} steps found their screen and widget",
                sent.iter().filter(|it| it.origin.is_some()).count().min(events.len()),
                events.len()
            )
        };
        Ok(if is_met { Outcome::Reproduced { played, sent } } else { Outcome::Missed(Some(told())) })
    }
}

fn new_file(folder: &Path, seed: u64) -> Result<std::path::PathBuf> {
    let file = folder.join(format!("replay-{}.jsonl", Id(seed)));
    fs::create_dir_all(folder).at(folder)?;
    // It is there if the same replay was broken off.
    let _ = fs::remove_file(&file);
    Ok(file)
}

impl<'a> Replay<'a> {
    fn take_news(&mut self) {
        for told in self.run.news() {
            self.watch.tell(&told);
            if let Told::Screen(sight) = told {
                (self.landmarks, self.sight) = (Landmarks::of(&sight), sight);
            }
        }
    }

    fn wait(&mut self) -> Result<(), Break> {
        if !self.is_literal {
            self.run.wait()?.map_err(Break::Lost)?;
            self.take_news();
        }
        Ok(())
    }

    fn send(&mut self, input: Input, event: Option<&Event>) -> Result<bool, Break> {
        let (sight, outcome) = (self.sight.clone(), self.run.send(&input)?);
        self.take_news();
        match outcome {
            // The crash that is looked for may be what took the device with it.
            session::Sent::Lost { cause, .. } if !self.watch.is_met => return Err(Break::Lost(cause)),
            session::Sent::Refused { .. } => return Ok(false),
            _ => {}
        }
        self.sent.push(Sent { origin: event.map(|event| (event.run_id.clone(), event.step.seq)), input, sight });
        Ok(true)
    }

    fn try_step(&mut self, event: &Event) -> Result<bool, Break> {
        match event.step.aim_on(&self.sight, &self.landmarks) {
            Ok(input) if !self.watch.is_met => self.send(input, Some(event)),
            _ => Ok(false),
        }
    }

    /// Whether it was played.
    fn play(&mut self, event: &'a Event, later: &[&Event], may_repeat: bool) -> Result<bool, Break> {
        let mut is_played = self.try_step(event)?;
        if !is_played && !self.is_literal && !std::mem::replace(&mut self.has_waited, true) {
            self.wait()?;
            is_played = self.try_step(event)? || self.close_pop_up(event, later)? && self.try_step(event)?;
        }
        if is_played {
            let did_nothing = self.sent.last().is_some_and(|sent| sent.sight.layout == self.sight.layout);
            // The app may not have noticed the event.
            if did_nothing && event.step.had_effect && may_repeat && !self.is_literal {
                self.try_step(event)?;
            }
            (self.expected, self.has_waited) = (event.after.as_ref(), false);
        }
        Ok(is_played)
    }

    /// Presses BACK if the last step should have led to this one's screen, and another came.
    fn close_pop_up(&mut self, event: &Event, later: &[&Event]) -> Result<bool, Break> {
        let is_wanted = |event: &&Event| event.step.screen.is_some() && event.step.is_meant_for(&self.landmarks);
        let is_in_the_way = self
            .expected
            .is_some_and(|expected| event.step.is_meant_for(expected) && !expected.is_like(&self.landmarks))
            && !event.step.is_meant_for(&self.landmarks)
            && !later.iter().take(LOOKAHEAD).any(is_wanted);
        if is_in_the_way && self.landmarks.is_in_app() && !self.watch.is_met {
            self.send(Input::Key("BACK".into(), None), None)
        } else {
            Ok(false)
        }
    }
}
