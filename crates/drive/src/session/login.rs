//! Logs in before a run, and again when the app has ended the session.

use std::time::Instant;

use tracelode_core::trace::{Capture, Flags, Input};
use tracelode_core::words::{Meaning, Words};
use tracelode_core::{Error, Result};
use tracelode_device::{Fault, Observation};
use tracelode_gui::rerun::Landmarks;

use super::{PAUSE_BEFORE_SECOND_LOOK, Session};
use crate::script::{Script, Step};

/// What the setup has shown.
#[derive(Default)]
pub(super) struct Login {
    /// The screen that asked for the password.
    screen: Option<Landmarks>,
    /// What was typed just before the password.
    pub user: Option<String>,
    pub has_played: bool,
}

/// An error ends the session, and a fault only loses the device.
type Outcome<T> = Result<Result<T, Fault>>;

macro_rules! unless_lost {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(fault) => return Ok(Err(fault)),
        }
    };
}

fn passwords(shown: &Capture) -> usize {
    shown.layout.widgets().iter().filter(|widget| widget.flags.has(Flags::VISIBLE | Flags::PASSWORD)).count()
}

impl Session {
    /// Only where there is a way to log in again.
    pub(super) fn is_logged_out(&self, seen: &Observation) -> bool {
        let preparation = &self.source.preparation;
        if preparation.setup.is_none() && !preparation.has_storage_state
            || !seen.layout.widgets().iter().any(|it| it.flags.has(Flags::PASSWORD))
        {
            return false;
        }
        let shown = Capture { in_app: true, ..self.capture(seen) };
        let is_called_so = || Words::in_use().within(shown.activity.as_deref().unwrap_or_default()).has(Meaning::LogIn);
        passwords(&shown) == 1
            && (is_called_so() || self.login.screen.as_ref().is_some_and(|known| known.is_like(&Landmarks::of(&shown))))
    }

    pub(super) fn log_in_again(&mut self) -> Outcome<Observation> {
        unless_lost!(self.device().and_then(|device| device.restore_login()));
        self.log_in(true)
    }

    /// For an app that has just started. Gives the screen that the run goes on from.
    pub(super) fn log_in(&mut self, has_kept_data: bool) -> Outcome<Observation> {
        if let Some(setup) = self.source.preparation.setup.clone() {
            unless_lost!(self.device()).keep_in_scope(false);
            unless_lost!(self.play_setup(&setup, has_kept_data || self.source.preparation.has_storage_state)?);
            unless_lost!(self.device()).keep_in_scope(true);
        }
        let seen = unless_lost!(self.observe());
        match (self.is_logged_out(&seen), &self.source.preparation.setup) {
            (false, _) => Ok(Ok(seen)),
            (true, Some(setup)) => {
                let screen = seen.layout.screen();
                let said =
                    screen.messages().find_map(|idx| screen.widget(idx).caption()).map(|text| format!(": {text:?}"));
                Err(Error::Failed(format!(
                    "{}: the app still asks for a login{}",
                    setup.path().display(),
                    said.unwrap_or_default()
                )))
            }
            (true, None) => Err(Error::Failed(
                "the app asks for a login, so the storage state has expired or a reset has ended its session; \
                 save a new one, or log in with --setup"
                    .into(),
            )),
        }
    }

    fn play_setup(&mut self, setup: &Script, may_be_in: bool) -> Outcome<()> {
        let (mut typed, first) = (None, setup.steps.iter().position(|step| !step.is_optional));
        for (nth, step) in setup.steps.iter().enumerate() {
            // An app that kept its session does not ask again.
            let may_be_in = may_be_in && Some(nth) == first;
            let (input, shown) = match unless_lost!(self.wait_for(step, step.is_optional || may_be_in)) {
                (Ok(input), shown) => (input, shown),
                (Err(_), _) if step.is_optional => continue,
                (Err(_), _) if may_be_in => return Ok(Ok(())),
                (Err(why), _) => return Err(setup.failure(step, &why)),
            };
            if let Input::SetText(idx, text) = &input {
                if shown.layout.widgets()[*idx].flags.has(Flags::PASSWORD) && self.login.screen.is_none() {
                    (self.login.screen, self.login.user) =
                        (Some(Landmarks::of(&Capture { in_app: true, ..shown })), typed.take());
                }
                typed = Some(text.clone());
            }
            let input = self.redactor.conceal_input(&input);
            match self.perform(&input)? {
                Err(Fault::Undelivered(why)) => return Err(setup.failure(step, &why)),
                other => unless_lost!(other),
            }
        }
        self.login.has_played = true;
        Ok(self.observe().map(drop))
    }

    /// Looks until the step's widget is there, or the time for a screen to settle is over.
    fn wait_for(&mut self, step: &Step, is_brief: bool) -> Result<(Result<Input, String>, Capture), Fault> {
        let start = Instant::now();
        loop {
            let seen = self.observe()?;
            let shown = self.capture(&seen);
            let aimed = step.aim(&shown);
            if aimed.is_ok() || is_brief || !self.may_wait(start) {
                return Ok((aimed, shown));
            }
            self.pause(PAUSE_BEFORE_SECOND_LOOK);
        }
    }
}
