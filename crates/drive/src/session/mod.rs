//! A device under supervision: all that it does is recorded, and it is opened again when it dies.

mod camera;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;
use serde_json::Value;
use tracelode_core::secrets::Secrets;
use tracelode_core::trace::{Digest, Ending, Id, Input, Layout, Screen};
use tracelode_core::{Error, Result};
use tracelode_device::{App, Device, Fault, Observation};
use tracelode_gui::model::controls;

use self::camera::Camera;
use super::recorder::Recorder;
use super::redactor::Redactor;
use super::region_model::RegionModel;
use super::second_look::SecondLooks;
use super::source::Screenshots;
use super::{Devices, Source};
pub(crate) use crate::recorder::Shot;

/// Losses of the device with no step between them.
const MAX_LOSSES: u32 = 4;
/// Before the device is opened again, for each loss in a row.
const RECOVERY_PAUSE: Duration = Duration::from_millis(300);
const PAUSE_BEFORE_SECOND_LOOK: Duration = Duration::from_millis(150);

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

pub struct Session {
    source: Source,
    app: App,
    device: Option<Box<dyn Device>>,
    losses: u32,
    second_looks: SecondLooks,
    pictured: FxHashSet<Id>,
    camera: Option<Camera>,
    redactor: Redactor,
}

/// A run in progress: from one reset to the next.
pub(crate) struct Run<'a> {
    session: &'a mut Session,
    recorder: Recorder,
    screen: Observation,
    outcome: Outcome,
    /// `None` unless somebody listens.
    news: Option<Vec<RunEvent>>,
}

/// What a recording has, in its order.
pub(crate) enum RunEvent {
    Screen(Screen),
    Event(Input),
    Crash(String),
}

/// What the recording has of the last step so far.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The first screen after it.
    pub layout: Option<Layout>,
    pub has_crashed: bool,
    /// That screen's picture, if the session films.
    pub shot: Option<Shot>,
}

impl Session {
    /// One on each device. The lake in `lake` is read only for a `replay:`.
    pub fn open_all(devices: &Devices, lake: &Path) -> Result<Vec<Self>> {
        devices.sources(lake)?.into_iter().map(Session::open).collect()
    }

    pub(crate) fn open(source: Source) -> Result<Self> {
        let device = (source.open)()?;
        let mut app = device.app();
        app.build = source.build.clone().or(app.build).filter(|build| !build.is_empty());
        let (second_looks, pictured, redactor) = Default::default();
        Ok(Session { source, app, device: Some(device), losses: 0, second_looks, pictured, camera: None, redactor })
    }

    /// Gives it the values of tokens, and secrets to conceal beside what goes into password fields.
    pub fn keep(&mut self, secrets: Secrets) {
        self.app.site.iter_mut().for_each(|site| _ = secrets.conceal_in(&mut site.title));
        self.redactor = Redactor::new(secrets);
    }

    /// From now on every screen is seen with its picture, and seen again a moment later.
    pub(crate) fn film(&mut self) {
        self.camera = Some(Camera::new(None));
    }

    /// Gives screens in the form in which the steps to replay have them. A replayed recording has that already.
    pub(crate) fn see_through(&mut self, region_model: Option<&Arc<RegionModel>>) {
        self.camera = region_model.filter(|_| !self.source.is_replay()).cloned().map(|it| Camera::new(Some(it)));
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    /// What the device cannot do.
    pub fn caveats(&self) -> Vec<String> {
        self.device.iter().flat_map(|device| device.caveats()).collect()
    }

    /// Whether it has been lost more than once since its last step.
    pub(crate) fn is_failing(&self) -> bool {
        self.losses > 1
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    /// Resets the app and starts to record into a new file, if one is given, whose header gets the fields of `more`.
    /// The inner error says how the device was lost; calling again opens it again.
    pub(crate) fn start(&mut self, seed: u64, file: Option<&Path>, more: &Value) -> Result<Result<Run<'_>, String>> {
        let screen = match self.reset(seed) {
            Ok(screen) => screen,
            Err(fault) => return self.lose(fault).map(Err),
        };
        let mut recorder = file.map_or(Ok(Recorder::discarding()), |file| Recorder::create(file, &self.app, more))?;
        self.record(&mut recorder, &screen)?;
        recorder.reports(&screen)?;
        recorder.flush()?;
        Ok(Ok(Run { session: self, recorder, screen, outcome: Outcome::default(), news: None }))
    }

    fn reset(&mut self, seed: u64) -> Result<Observation, Fault> {
        if self.device.is_none() {
            self.pause(RECOVERY_PAUSE * self.losses);
            self.device = Some((self.source.open)().map_err(|error| Fault::Lost(error.to_string()))?);
        }
        self.device()?.reset(seed)?;
        self.observe()
    }

    fn observe(&mut self) -> Result<Observation, Fault> {
        let mut screen = self.device()?.observe()?;
        self.redactor.see(&screen);
        self.redactor.conceal_screen(&mut screen);
        if self.camera.is_some() {
            let png = self.screenshot()?;
            if let Some(camera) = &mut self.camera {
                camera.shoot(png, &mut screen);
            }
        }
        if !self.source.keeps_trees && !self.camera.as_ref().is_some_and(Camera::has_region_model) {
            screen.layout = Layout::default();
        }
        Ok(screen)
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        Ok(self.device()?.screenshot()?.and_then(|png| self.redactor.conceal_picture(png)))
    }

    /// A device's message may quote what it was sent.
    fn perform(&mut self, input: &Input) -> Result<Result<(), Fault>> {
        // A replayed recording has tokens itself.
        let revealed = if self.source.is_replay() { input.clone() } else { self.redactor.reveal_input(input)? };
        let performed = self.device().and_then(|device| device.perform(&revealed));
        Ok(performed.map_err(|fault| fault.reworded(|cause| self.redactor.conceal(cause))))
    }

    fn record(&mut self, recorder: &mut Recorder, screen: &Observation) -> Result<()> {
        match &self.camera {
            Some(camera) => recorder.filmed_screen(screen, camera.shot()),
            None => recorder.screen(screen, self.picture(screen).as_deref()),
        }
    }

    fn shot(&self) -> Option<&Shot> {
        self.camera.as_ref()?.shot()
    }

    fn device(&mut self) -> Result<&mut Box<dyn Device>, Fault> {
        self.device.as_mut().ok_or_else(|| Fault::Lost("the device is closed".into()))
    }

    fn pause(&self, length: Duration) {
        if !self.source.is_repeatable {
            sleep(length);
        }
    }

    /// Closes the device and gives the cause. It is an error if opening it again is of no use.
    fn lose(&mut self, fault: Fault) -> Result<String> {
        (self.device, self.losses) = (None, self.losses + 1);
        let (url, fault) =
            (self.redactor.conceal(&self.source.url), fault.reworded(|cause| self.redactor.conceal(cause)));
        match fault {
            Fault::Fatal(cause) => Err(Error::Failed(format!("{url}: {cause}"))),
            _ if self.losses >= MAX_LOSSES => {
                Err(Error::Failed(format!("{url}: gave up after {MAX_LOSSES} failures in a row; the last: {fault}")))
            }
            _ => Ok(fault.to_string()),
        }
    }

    /// A screen is worth recording without its picture. If the device is dead, the next call finds out.
    fn picture(&mut self, screen: &Observation) -> Option<Vec<u8>> {
        let kind = match self.source.screenshots {
            Screenshots::All => screen.layout.content_hash(),
            Screenshots::Few => controls(&screen.layout, &[]).1,
            Screenshots::None => return None,
        };
        let id =
            Digest::default().text(screen.package.as_str()).text(screen.activity.as_deref()).number(kind.0).finish();
        self.pictured.insert(id).then(|| self.screenshot().ok()?).flatten()
    }
}

impl Run<'_> {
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

    pub fn screen(&self) -> Screen {
        let Observation { package, activity, layout, .. } = &self.screen;
        Screen {
            package: package.clone(),
            activity: activity.clone(),
            in_app: self.is_in_app(),
            layout: layout.clone(),
        }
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
        let crashes = self.screen.crashes.iter().filter(|stack| !stack.trim().is_empty());
        if let Some(news) = &mut self.news {
            news.extend(screen.into_iter().chain(crashes.cloned().map(RunEvent::Crash)));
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
        let time = (!self.session.source.is_repeatable).then(SystemTime::now);
        let input = &self.session.redactor.conceal_input(input);
        match self.session.perform(input)? {
            Ok(()) => {
                self.outcome = Outcome::default();
                self.recorder.event(input, time)?;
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
        let after = match self.session.observe() {
            Ok(after) => after,
            Err(fault) => return self.lost(fault, true),
        };
        let trigger = self.session.second_looks.trigger(&self.screen, input, &after);
        let crashes = after.crashes.len();
        self.outcome.layout = Some(after.layout.clone());
        self.outcome.shot = self.shot().cloned();
        self.show(after)?;
        self.session.losses = 0;
        // Only a device with a clock has animations.
        let may_move = self.session.camera.is_some() && !self.session.source.is_repeatable;
        if trigger.is_none() && !may_move {
            return Ok(Sent::Done { crashes });
        }
        self.session.pause(PAUSE_BEFORE_SECOND_LOOK);
        match self.look_again()? {
            Ok(has_changed) => {
                trigger.into_iter().for_each(|trigger| self.session.second_looks.settle(trigger, has_changed));
                Ok(Sent::Done { crashes: crashes + self.screen.crashes.len() })
            }
            Err(fault) => self.lost(fault, true),
        }
    }

    /// Gives the app a moment, and says whether it then shows another screen. The inner error says how the device was lost.
    pub fn wait(&mut self) -> Result<Result<bool, String>> {
        self.session.pause(PAUSE_BEFORE_SECOND_LOOK);
        match self.look_again()? {
            Ok(has_changed) => Ok(Ok(has_changed)),
            Err(fault) => self.session.lose(fault).map(Err),
        }
    }

    pub fn end_rerun(mut self, ending: &Ending) -> Result<()> {
        self.recorder.rerun_end(ending)?;
        self.recorder.flush()
    }

    fn show(&mut self, screen: Observation) -> Result<()> {
        self.session.record(&mut self.recorder, &screen)?;
        self.take_reports(screen, true)
    }

    fn take_reports(&mut self, screen: Observation, is_new: bool) -> Result<()> {
        self.recorder.reports(&screen)?;
        self.outcome.has_crashed |= screen.crashes.iter().any(|stack| !stack.trim().is_empty());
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
