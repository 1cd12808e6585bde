//! Hands a run's steps to the checker one step late, when it is known how each really ended.

use std::sync::Arc;

use super::step::What;
use super::verdict::{Cause, Verdict};
use super::{Check, CheckedStep, Checker};
use crate::property::{Scene, Spec};

/// With one, a phone that drops one input in a hundred would raise an alarm every few thousand operations.
const MAX_RETRIES: usize = 2;

/// Checks one run.
#[derive(Clone)]
pub struct RunChecker {
    checker: Checker,
    last: Option<CheckedStep>,
    /// How often the last event was sent before, to no effect.
    retries: usize,
    /// The steps, in order, after which the screen went on changing.
    slow_steps: Vec<i32>,
}

impl RunChecker {
    pub fn new(spec: Arc<Spec>) -> Self {
        RunChecker { checker: Checker::new(spec), last: None, retries: 0, slow_steps: Vec::new() }
    }

    pub fn push(&mut self, step: CheckedStep) {
        if let Some(mut last) = self.last.take() {
            // A screen that moved on by itself was only slow.
            if !step.is_after_loss && step.before.is_some() {
                let [first, later] = [&last.after, &step.before].map(|scene| scene.as_ref().map(|it| &it.id));
                self.slow_steps.extend((first != later).then_some(last.seq));
                last.after.clone_from(&step.before);
            }
            // Phones drop inputs, so one that did nothing may be sent again.
            if !step.is_after_loss && last.event == step.event && did_nothing(&last) {
                self.retries += 1;
                return self.last = Some(CheckedStep { is_after_loss: last.is_after_loss, ..step });
            }
            self.retries = 0;
            self.checker.step(&last);
        }
        self.last = Some(step);
    }

    pub(in crate::property) fn last_mut(&mut self) -> Option<&mut CheckedStep> {
        self.last.as_mut()
    }

    /// Whether the last event did nothing, if the app now shows `scene`, and has tries left.
    pub(in crate::property) fn may_repeat(&self, scene: &Arc<Scene>) -> bool {
        let ended = |last: &CheckedStep| CheckedStep { after: Some(Arc::clone(scene)), ..last.clone() };
        self.retries < MAX_RETRIES && self.last.as_ref().is_some_and(|last| did_nothing(&ended(last)))
    }

    /// The checker as it would be if the next event went to `scene`.
    pub(in crate::property) fn ahead(&self, scene: &Arc<Scene>) -> Checker {
        let mut checker = self.checker.clone();
        match &self.last {
            Some(last) => checker.step(&CheckedStep { after: Some(Arc::clone(scene)), ..last.clone() }),
            None => checker.begin(scene, 0),
        }
        checker
    }

    pub fn finish(&mut self) {
        // A last event that did nothing may have been dropped, and had no chance to be sent again.
        let last = self.last.take().filter(|last| self.retries > 0 || !did_nothing(last));
        last.iter().for_each(|last| self.checker.step(last));
        self.checker.forget("the run ended");
    }

    /// The checks that were decided since the last call.
    pub fn checks(&mut self) -> impl Iterator<Item = Check> {
        self.checker.checks.drain(..).flat_map(|mut check| {
            if self.slow_steps.binary_search(&check.seq).is_ok() {
                check.unpin_assertion();
            }
            let equals =
                std::mem::take(&mut check.equals).into_iter().filter(|_| matches!(check.verdict, Verdict::Held));
            let equals: Vec<Check> =
                equals.map(|nth| Check { cause: Cause::Operation(nth), ..check.clone() }).collect();
            [check].into_iter().chain(equals)
        })
    }
}

fn did_nothing(step: &CheckedStep) -> bool {
    let screens = step.before.as_ref().zip(step.after.as_ref());
    let is_same = screens.is_some_and(|(before, after)| before.look == after.look && after.loading.is_none());
    is_same && step.crash.is_none() && matches!(step.event.what, What::Gesture(_))
}
