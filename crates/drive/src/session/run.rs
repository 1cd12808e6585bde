//! One run of a session: sends inputs, and records what comes of them.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Instant, SystemTime};

use tracelode_core::Result;
use tracelode_core::trace::{Capture, Ending, Input, Layout, Request};
use tracelode_device::{Fault, Observation};
use tracelode_gui::explore::Account;
use tracelode_gui::twin::Finding;

use super::twin::Follower;
use super::{PAUSE_BEFORE_SECOND_LOOK, Session};
use crate::recorder::{Recorder, Shot};
use crate::redactor::Redactor;

const LOGIN_TAG: &str = "tracelode.login";

/// What came of an input.
#[derive(Debug, PartialEq)]
pub(crate) enum Sent {
    /// It is a step of the run.
    Done { crashes: usize },
    /// It did not reach the app, and is no step.
    Refused { fault: Fault, has_screen_changed: bool },
    /// The device is gone and the run is over. If the input was delivered, it is the run's last step.
    Lost { cause: String, was_delivered: bool },
}

/// A run in progress: from one reset to the next.
pub(crate) struct Run<'a> {
    session: &'a mut Session,
    recorder: Recorder,
    screen: Observation,
    outcome: Outcome,
    /// `None` unless somebody listens.
    news: Option<Vec<RunEvent>>,
    /// The base build, if it gets every input too.
    pub(super) follower: Option<Box<Follower<'a>>>,
}

/// What a recording has, in its order.
#[derive(Clone)]
pub(crate) enum RunEvent {
    Screen(Capture),
    Event(Input),
    Crash(String),
}

/// What the recording has of the last step so far.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The first screen after it.
    pub layout: Option<Layout>,
    pub has_crashed: bool,
    pub requests: Vec<Request>,
    /// That screen's picture, if the session films.
    pub shot: Option<Shot>,
}

impl<'a> Run<'a> {
    pub(super) fn new(session: &'a mut Session, recorder: Recorder, screen: Observation) -> Self {
        Run { session, recorder, screen, outcome: Outcome::default(), news: None, follower: None }
    }

    /// The base build's side of the run, if there is one.
    pub fn base(&mut self) -> Option<&mut Run<'a>> {
        self.follower.as_mut().map(|follower| follower.run())
    }

    /// Where the builds have parted so far, by this run alone.
    pub fn partings(&self) -> Vec<Finding> {
        self.follower.iter().flat_map(|follower| follower.findings()).collect()
    }

    /// Whether the base build has gone its own way for good.
    pub fn needs_reset(&self) -> bool {
        self.follower.as_ref().is_some_and(|follower| follower.needs_reset())
    }

    pub(super) fn is_repeatable(&self) -> bool {
        self.session.source.is_repeatable
    }

    /// What the next input goes to.
    pub fn observation(&self) -> &Observation {
        &self.screen
    }

    /// Its picture, if the session films and the device gave one.
    pub fn shot(&self) -> Option<&Shot> {
        self.session.shot()
    }

    /// The picture's pixels to a unit of an input's point.
    pub fn zoom(&self, size: (usize, usize)) -> f64 {
        self.session.camera.as_ref().map_or(1.0, |camera| camera.zoom(size))
    }

    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Adds a line of our own to the run's log.
    pub fn log(&mut self, tag: &str, message: &str) -> Result<()> {
        self.recorder.log('I', Some(tag), message)?;
        self.recorder.flush()
    }

    pub fn screen(&self) -> Capture {
        self.session.capture(&self.screen)
    }

    /// What the explorer must leave alone. A phone has one only where it was logged in.
    pub fn account(&self) -> Option<Account> {
        let Session { source, login, .. } = &*self.session;
        let has_one = source.is_web() || source.preparation.setup.is_some();
        (has_one && !source.preparation.allows_own_account).then(|| Account { user: login.user.clone() })
    }

    pub fn may_wait(&self, since: Instant) -> bool {
        self.session.may_wait(since)
    }

    pub fn is_in_app(&self) -> bool {
        self.screen.package == self.session.app.package
    }

    /// From now on, [`Run::news`] has what happens, beginning with this screen.
    pub fn listen(&mut self) {
        self.news = Some(Vec::new());
        self.publish(true);
    }

    pub fn news(&mut self) -> Vec<RunEvent> {
        self.news.as_mut().map(std::mem::take).unwrap_or_default()
    }

    fn publish(&mut self, is_new_screen: bool) {
        let screen = (is_new_screen && self.news.is_some()).then(|| RunEvent::Screen(self.screen()));
        if let Some(news) = &mut self.news {
            news.extend(screen.into_iter().chain(self.screen.failures().map(RunEvent::Crash)));
        }
    }

    pub fn known_text(&mut self, field: usize) -> Option<String> {
        self.session.device.as_mut()?.known_text(field)
    }

    pub fn redactor(&mut self) -> &mut Redactor {
        &mut self.session.redactor
    }

    /// When this returns, the step is in the file. An error ends the session.
    pub fn send(&mut self, input: &Input) -> Result<Sent> {
        if let Some(mut follower) = self.follower.take() {
            let sent = follower.send(self, input);
            self.follower = Some(follower);
            return sent;
        }
        let time = (!self.session.source.is_repeatable).then(SystemTime::now);
        let input = &self.session.redactor.conceal_input(input);
        match self.session.perform(input)? {
            Ok(()) => {
                self.outcome = Outcome::default();
                self.news.iter_mut().for_each(|news| news.push(RunEvent::Event(input.clone())));
            }
            // The widget may be gone because the screen has moved on.
            Err(fault @ (Fault::Undelivered(_) | Fault::Unrecorded(_))) => {
                return match self.look_again()? {
                    Ok(has_screen_changed) => Ok(Sent::Refused { fault, has_screen_changed }),
                    Err(fault) => self.lost(fault, false),
                };
            }
            Err(fault) => return self.lost(fault, false),
        }
        let after = self.session.observe();
        self.session.collect_picture(&mut self.recorder)?;
        self.recorder.event(input, time)?;
        let after = match after {
            Ok(after) => after,
            Err(fault) => return self.lost(fault, true),
        };
        let trigger = self.session.second_looks.trigger(&self.screen, input, &after);
        let crashes = after.failures().count();
        self.outcome.layout = Some(after.layout.clone());
        self.outcome.shot = self.shot().cloned();
        self.show(after)?;
        self.session.losses = 0;
        if self.session.is_logged_out(&self.screen) {
            self.log(LOGIN_TAG, "the app asks for a login, and gets it again")?;
            self.session.collect_picture(&mut self.recorder)?;
            return match self.session.log_in_again()? {
                Ok(screen) => self.show(screen).map(|()| Sent::Done { crashes }),
                Err(fault) => self.lost(fault, true),
            };
        }
        // Only a device with a clock has animations.
        let may_move = self.session.camera.is_some() && !self.session.source.is_repeatable;
        if trigger.is_none() && !may_move {
            return Ok(Sent::Done { crashes });
        }
        self.session.pause(PAUSE_BEFORE_SECOND_LOOK);
        match self.look_again()? {
            Ok(has_changed) => {
                trigger.into_iter().for_each(|trigger| self.session.second_looks.settle(trigger, has_changed));
                Ok(Sent::Done { crashes: crashes + self.screen.failures().count() })
            }
            Err(fault) => self.lost(fault, true),
        }
    }

    /// Gives the app a moment, and says whether it then shows another screen. The inner error says how the device was lost.
    pub fn wait(&mut self) -> Result<Result<bool, String>> {
        if let Some(Err(cause)) = self.base().map(Run::wait).transpose()? {
            return Ok(Err(cause));
        }
        self.session.pause(PAUSE_BEFORE_SECOND_LOOK);
        match self.look_again()? {
            Ok(has_changed) => Ok(Ok(has_changed)),
            Err(fault) => self.session.lose(fault).map(Err),
        }
    }

    pub fn end_rerun(mut self, ending: &Ending) -> Result<()> {
        self.session.collect_picture(&mut self.recorder)?;
        self.recorder.rerun_end(ending)?;
        self.recorder.flush()
    }

    fn show(&mut self, screen: Observation) -> Result<()> {
        self.session.record(&mut self.recorder, &screen)?;
        self.take_reports(screen, true)
    }

    fn take_reports(&mut self, screen: Observation, is_new: bool) -> Result<()> {
        self.recorder.reports(&screen)?;
        self.outcome.has_crashed |= screen.failures().next().is_some();
        self.outcome.requests.extend(screen.requests.iter().map(|(request, _)| request.clone()));
        let preparation = &self.session.source.preparation;
        let is_change = |it: &Request| {
            it.is_write() && it.status.is_some() && !it.has_failed() && it.kind.as_deref() != Some("ping")
        };
        preparation
            .has_lasting_changes
            .fetch_or(preparation.reset.is_none() && self.outcome.requests.iter().any(is_change), Relaxed);
        self.screen = screen;
        self.publish(is_new);
        self.recorder.flush()
    }

    /// Whether the device now shows another screen.
    fn look_again(&mut self) -> Result<Result<bool, Fault>> {
        let shot = self.shot().map(|shot| shot.id);
        let now = match self.session.observe() {
            Ok(now) => now,
            Err(fault) => return Ok(Err(fault)),
        };
        if (&now.package, &now.activity, &now.layout, self.shot().map(|shot| shot.id))
            != (&self.screen.package, &self.screen.activity, &self.screen.layout, shot)
        {
            return self.show(now).map(|()| Ok(true));
        }
        self.take_reports(now, false).map(|()| Ok(false))
    }

    fn lost(&mut self, fault: Fault, was_delivered: bool) -> Result<Sent> {
        self.recorder.flush()?;
        Ok(Sent::Lost { cause: self.session.lose(fault)?, was_delivered })
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        // The steps are written, and the run is as good without its last picture.
        drop(self.session.collect_picture(&mut self.recorder).and_then(|()| self.recorder.flush()));
    }
}
