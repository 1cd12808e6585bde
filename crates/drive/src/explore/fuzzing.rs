//! A run that follows a property file: it performs the operations, and logs each verdict as it is reached.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tracelode_core::Result;
use tracelode_core::trace::Input;
use tracelode_gui::property::{Fuzzer, Interleaving, Spec};

use super::policy::Policy;
use crate::session::{Run, Sent};

/// The tag of those log lines. No analysis reads them.
const TAG: &str = "tracelode.verdict";

#[derive(Clone)]
pub struct Fuzzing {
    pub spec: Arc<Spec>,
    pub interleaving: Interleaving,
    pub stops_at_violation: bool,
}

pub(super) struct FuzzedRun<'a> {
    fuzzing: &'a Fuzzing,
    fuzzer: Fuzzer,
    stop: &'a AtomicBool,
}

impl<'a> FuzzedRun<'a> {
    pub fn new(fuzzing: &'a Fuzzing, seed: u64, stop: &'a AtomicBool) -> Self {
        FuzzedRun { fuzzing, fuzzer: Fuzzer::new(Arc::clone(&fuzzing.spec), fuzzing.interleaving, seed), stop }
    }

    /// The policy has the random events.
    pub fn choose(&mut self, run: &Run<'_>, policy: &mut Policy) -> Option<Input> {
        self.fuzzer.choose(&run.observation().layout, &mut || policy.choose(run))
    }

    pub fn note(&mut self, run: &mut Run<'_>, input: &Input, sent: &Sent) -> Result<()> {
        match sent {
            Sent::Done { .. } | Sent::Lost { was_delivered: true, .. } => self.fuzzer.sent(input),
            Sent::Refused { .. } | Sent::Lost { .. } => self.fuzzer.refused(),
        }
        self.fuzzer.outcome(run.outcome().layout.as_ref(), run.outcome().has_crashed);
        self.log(run)
    }

    pub fn finish(mut self, run: &mut Run<'_>) -> Result<()> {
        self.fuzzer.finish();
        self.log(run)
    }

    fn log(&mut self, run: &mut Run<'_>) -> Result<()> {
        self.fuzzer.checks().try_for_each(|check| {
            self.stop.fetch_or(self.fuzzing.stops_at_violation && check.violation().is_some(), Relaxed);
            run.log(TAG, &check.line(&self.fuzzing.spec).to_string())
        })
    }
}
