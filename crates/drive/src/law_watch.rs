//! Checks the laws on a replay as it goes, and tells when one fails as it did in a finding.

use tracelode_core::trace::{Capture, Goal, Hints, Input, Symptom};
use tracelode_laws::{Checker, Failure};

use crate::replayer::Observer;
use crate::session::RunEvent;

#[derive(Default)]
pub(crate) struct LawWatch<'a> {
    /// The app and the finding. Without them it does nothing.
    wanted: Option<(&'a str, &'a str)>,
    checker: Checker,
    /// The event whose first screen has not come yet.
    sent: Option<Input>,
    steps: i32,
    pub symptom: Option<Symptom>,
}

impl<'a> LawWatch<'a> {
    pub fn new(goal: &'a Goal) -> Self {
        let wanted =
            if let Goal::Law { app, finding_id } = goal { Some((app.as_str(), finding_id.as_str())) } else { None };
        LawWatch { wanted, ..LawWatch::default() }
    }
}

impl Observer for LawWatch<'_> {
    fn notify(&mut self, run_event: &RunEvent) {
        let Some((app, finding_id)) = self.wanted.filter(|_| !self.is_done()) else { return };
        match run_event {
            RunEvent::Event(input) => self.sent = Some(input.clone()),
            RunEvent::Screen(screen) => {
                // A recording has no hints, and the analysis must see the same.
                let screen = Capture { hints: Hints::default(), ..screen.clone() };
                let Some(input) = self.sent.take() else { return self.checker.show(screen) };
                let checks = self.checker.step(self.steps, Some(input), screen);
                let own = checks.into_iter().filter(|check| check.finding_id(app) == finding_id);
                let symptom =
                    |Failure { expected, got, assertion }| Symptom { expected, got, assertion: Some(assertion) };
                (self.symptom, self.steps) =
                    (own.filter_map(|check| check.failure).map(symptom).next(), self.steps + 1);
            }
            RunEvent::Crash(_) => {}
        }
    }

    fn is_done(&self) -> bool {
        self.symptom.is_some()
    }
}
