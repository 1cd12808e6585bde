//! A device under supervision: all that it does is recorded, and it is opened again when it dies.

mod camera;
mod login;
mod run;
#[cfg(test)]
mod tests;
mod twin;

use std::path::Path;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use serde_json::Value;
use tracelode_core::secrets::{Blackout, Secrets};
use tracelode_core::trace::{Capture, Digest, Id, Input, Layout};
use tracelode_core::{Error, Result};
use tracelode_device::{App, Device, Fault, Observation};

use self::camera::Camera;
use self::login::Login;
pub(crate) use self::run::{Run, RunEvent, Sent};
use super::recorder::Recorder;
use super::redactor::{Redactor, blacked_out};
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

pub struct Session {
    source: Source,
    app: App,
    device: Option<Box<dyn Device>>,
    losses: u32,
    second_looks: SecondLooks,
    pictured: FxHashSet<Id>,
    /// The screen whose picture the device is still making, and what must not be seen in it.
    ordered: Option<(Id, Blackout)>,
    login: Login,
    camera: Option<Camera>,
    redactor: Redactor,
    /// The build that this one is compared with.
    base: Option<Box<Session>>,
    /// The number of the `tracelode test` that its runs belong to.
    test: Option<u32>,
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
        Ok(Session { device: Some(device), ..Session::closed(source, app) })
    }

    fn closed(source: Source, app: App) -> Self {
        let (device, losses, second_looks, pictured, ordered, login, camera, redactor, base, test) = Default::default();
        Session { source, app, device, losses, second_looks, pictured, ordered, login, camera, redactor, base, test }
    }

    /// Gives it the values of tokens, and secrets to conceal beside what goes into password fields.
    pub fn keep(&mut self, secrets: Secrets) {
        self.app.site.iter_mut().for_each(|site| _ = secrets.conceal_in(&mut site.title));
        self.base.iter_mut().for_each(|base| base.keep(secrets.clone()));
        self.redactor = Redactor::new(secrets);
    }

    /// A session like this one, which opens a device of its own when it is first used.
    pub fn spare(&self) -> Self {
        Session {
            redactor: self.redactor.clone(),
            base: self.base.as_ref().map(|base| Box::new(base.spare())),
            test: self.test,
            ..Session::closed(self.source.clone(), self.app.clone())
        }
    }

    /// Files its runs under this test, unless they have one.
    pub fn join_test(&mut self, test: Option<u32>) {
        self.test = self.test.or(test);
        self.base.iter_mut().for_each(|base| base.join_test(self.test));
    }

    pub(crate) fn test(&self) -> Option<u32> {
        self.test
    }

    /// For replays that are not recorded as they go.
    pub(crate) fn skip_pictures(&mut self) {
        self.source.screenshots = Screenshots::None;
        self.base.iter_mut().for_each(|base| base.skip_pictures());
    }

    pub fn is_web(&self) -> bool {
        self.source.is_web()
    }

    /// Whether its device has no clock, as the simulator has none.
    pub fn is_repeatable(&self) -> bool {
        self.source.is_repeatable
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
        let screen = match self.reset(seed)? {
            Ok(screen) => screen,
            Err(fault) => return self.lose(fault).map(Err),
        };
        let mut more = more.clone();
        self.test.into_iter().for_each(|test| more["test"] = test.into());
        let mut recorder = file.map_or(Ok(Recorder::discarding()), |file| Recorder::create(file, &self.app, &more))?;
        self.record(&mut recorder, &screen)?;
        recorder.reports(&screen)?;
        recorder.flush()?;
        Ok(Ok(Run::new(self, recorder, screen)))
    }

    fn reset(&mut self, seed: u64) -> Result<Result<Observation, Fault>> {
        if let Some(reset) = &self.source.preparation.reset {
            reset.run().map_err(|cause| Error::Failed(self.redactor.conceal(&cause)))?;
        }
        if self.device.is_none() {
            self.pause(RECOVERY_PAUSE * self.losses);
            match (self.source.open)() {
                Ok(device) => self.device = Some(device),
                Err(error) => return Ok(Err(Fault::Lost(error.to_string()))),
            }
        }
        self.ordered = None;
        // Only a browser is sure to have forgotten its login.
        let has_kept_data = self.login.has_played && !self.source.is_web();
        let reset = self.device().and_then(|device| device.reset(seed));
        reset.map_or_else(|fault| Ok(Err(fault)), |()| self.log_in(has_kept_data))
    }

    fn capture(&self, Observation { package, activity, layout, hints, .. }: &Observation) -> Capture {
        let (package, in_app) = (package.clone(), *package == self.app.package);
        Capture { package, activity: activity.clone(), in_app, layout: layout.clone(), hints: hints.clone() }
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
        Ok(self.device()?.screenshot()?.and_then(|png| blacked_out(png, self.redactor.blackout())))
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
            None => {
                self.collect_picture(recorder)?;
                recorder.screen(screen, self.picture(screen).as_deref())
            }
        }
    }

    /// It must be in the recording before the next event or screen is.
    fn collect_picture(&mut self, recorder: &mut Recorder) -> Result<()> {
        let Some((id, mut blackout)) = self.ordered.take() else { return Ok(()) };
        let picture = self.device.as_mut().and_then(|device| device.collect_picture());
        // The screen may have moved on by itself, so the secrets of the next one are hidden too.
        blackout.areas.extend(&self.redactor.blackout().areas);
        match picture.and_then(|it| blacked_out(it, &blackout)) {
            Some(picture) => recorder.picture(&picture),
            None => {
                self.pictured.remove(&id);
                Ok(())
            }
        }
    }

    fn shot(&self) -> Option<&Shot> {
        self.camera.as_ref()?.shot()
    }

    fn device(&mut self) -> Result<&mut Box<dyn Device>, Fault> {
        self.device.as_mut().ok_or_else(|| Fault::Lost("the device is closed".into()))
    }

    /// Whether a widget that has been missing since then may still come.
    fn may_wait(&self, since: Instant) -> bool {
        !self.source.is_repeatable && since.elapsed() < self.source.preparation.patience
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
            Screenshots::Few => screen.layout.screen().signature(),
            Screenshots::None => return None,
        };
        let id =
            Digest::default().text(screen.package.as_str()).text(screen.activity.as_deref()).number(kind.0).finish();
        if !self.pictured.insert(id) {
            return None;
        }
        self.ordered = self.device().ok()?.order_picture().then(|| (id, self.redactor.blackout().clone()));
        if self.ordered.is_some() { None } else { self.screenshot().ok()? }
    }
}
