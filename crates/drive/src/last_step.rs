//! The last step of a replay in one build, to be set against that in another.

use tracelode_core::trace::{Capture, Id, Input, Request, Symptom};
use tracelode_gui::twin::{Step, Twins};

use crate::replay_log::ReplayLog;

#[derive(Clone)]
pub(crate) struct LastStep {
    input: Input,
    before: Capture,
    /// Once it had come to rest.
    after: Capture,
    requests: Vec<Request>,
}

impl LastStep {
    /// `requests` are those that the step made.
    pub fn of(log: &ReplayLog, requests: &[Request]) -> Option<Self> {
        let (before, after) = (log.before_last().last_screen()?.clone(), log.last_screen()?.clone());
        Some(LastStep { input: log.last_input()?.clone(), before, after, requests: requests.to_vec() })
    }

    /// `signature` is as in `partings`.
    pub fn parts_from(&self, base: &LastStep, signature: &str) -> Option<Symptom> {
        let mut twins = Twins::default();
        let [head, base] = [self, base].map(|LastStep { input, before, after, requests }| {
            let [before, after] =
                [before, after].map(|it| Some(twins.add_screen(it.activity.as_deref(), it.in_app, &it.layout)));
            let (kind, target, text) = (input.kind().to_owned(), input.target(), input.text().map(str::to_owned));
            Step { kind, target, text, before, after, requests: requests.clone(), ..Step::default() }
        });
        twins.parts_again(head, base, Id(u64::from_str_radix(signature, 16).ok()?))
    }
}
