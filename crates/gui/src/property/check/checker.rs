//! What each event does to the checker's knowledge. `judge` has what each screen does.

use std::sync::Arc;

use super::attempts::{Attempt, Meaning, Turn, Values};
use super::model::{Model, Place};
use super::step::What;
use super::suspicion::Suspicion;
use super::verdict::{Cause, Check, Verdict, Violation};
use super::{CheckedStep, Crash, Event, effect};
use crate::property::names::{Awkward, is_tidy};
use crate::property::spec::{Gesture, Kind, Operation};
use crate::property::{Scene, Spec};

#[derive(Clone, Default)]
pub(in crate::property) struct Checker {
    pub(super) spec: Arc<Spec>,
    pub model: Model,
    pub(super) attempts: Vec<Attempt>,
    pub(super) pending: Option<Pending>,
    /// Changes in containers that have not been open since, oldest first.
    pub(super) unseen: Vec<(Place, Check)>,
    pub(super) suspicion: Option<Suspicion>,
    /// After a violation, screens are not believed until the app has started again.
    pub(super) is_suspended: bool,
    /// The screens in a row that were loading.
    pub(super) waits: usize,
    has_begun: bool,
    pub(super) checks: Vec<Check>,
}

/// An operation or a restart that no screen has confirmed yet.
#[derive(Clone)]
pub(super) struct Pending {
    pub check: Check,
    pub values: Values,
    /// Whether `expect` and `absent` are still to be checked.
    pub has_conditions: bool,
    /// Where it changed the data.
    pub place: Option<Place>,
}

impl Checker {
    pub(super) fn new(spec: Arc<Spec>) -> Self {
        Checker { spec, ..Checker::default() }
    }

    /// Whether a restart would tell more of a violation, or let the checks go on.
    pub fn wants_restart(&self) -> bool {
        self.is_suspended || self.suspicion.as_ref().is_some_and(|it| !it.has_restarted)
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Whether an event would put the data in doubt, and else which operation it would complete, if any.
    pub fn foresee(&self, event: &Event, scene: &Scene) -> Result<Option<usize>, &'static str> {
        if event.what == What::Launch {
            return Ok(None);
        }
        let turn = Turn { spec: &self.spec, model: &self.model, seq: 0, event, before: scene, after: scene };
        match turn.read(&mut self.attempts.clone()) {
            Meaning::Harmless => Ok(None),
            Meaning::Completes(attempt) => Ok(Some(attempt.operation)),
            Meaning::Unmodelled(why) => Err(why),
        }
    }

    pub(super) fn begin(&mut self, scene: &Scene, seq: i32) {
        self.has_begun = true;
        self.judge(scene, seq);
    }

    pub(super) fn step(&mut self, step: &CheckedStep) {
        if step.is_after_loss {
            self.forget("an event is missing from the recording");
        }
        if let Some(before) = step.before.as_ref().filter(|_| step.is_after_loss || !self.has_begun) {
            self.begin(before, step.seq);
        }
        let mut done = None;
        match (&step.event.what, &step.before, &step.after) {
            (What::Launch | What::Stop, ..) => self.restart(step),
            (_, Some(before), after) => {
                let (spec, model, after) = (&*self.spec, &self.model, after.as_ref().unwrap_or(before));
                match (Turn { spec, model, seq: step.seq, event: &step.event, before, after }).read(&mut self.attempts)
                {
                    Meaning::Harmless => {}
                    Meaning::Completes(attempt) => done = Some(attempt),
                    // The event may also be the first of an operation.
                    Meaning::Unmodelled(why) => {
                        let begun = self.attempts.extract_if(.., |it| it.first_seq == step.seq).collect();
                        self.forget(why);
                        self.attempts = begun;
                    }
                }
            }
            (_, None, _) => self.forget("a screen was not saved"),
        }
        match (&step.crash, &step.after, done) {
            (Some(crash), _, done) => self.crash(crash, done, step),
            (None, Some(after), Some(done)) => self.perform(done, step, after),
            (None, None, Some(done)) => {
                self.forget("a screen was not saved");
                self.checks.push(Check {
                    verdict: Verdict::Unknown("a screen was not saved"),
                    ..self.check_of(&done, step.seq)
                });
            }
            (None, _, None) => {}
        }
        if let Some(after) = &step.after {
            self.judge(after, step.seq);
        }
    }

    /// Ends what is open, and drops all that is known.
    pub(super) fn forget(&mut self, why: &'static str) {
        self.close_suspicion(false);
        self.settle(Verdict::Unknown(why));
        self.clear_model(why);
        self.attempts.clear();
    }

    fn clear_model(&mut self, why: &'static str) {
        self.model.clear();
        self.give_up_unseen(why);
    }

    fn give_up_unseen(&mut self, why: &'static str) {
        self.checks.extend(self.unseen.drain(..).map(|(_, check)| Check { verdict: Verdict::Unknown(why), ..check }));
    }

    pub(super) fn settle(&mut self, verdict: Verdict) {
        self.checks.extend(self.pending.take().map(|pending| Check { verdict, ..pending.check }));
    }

    pub(super) fn close_suspicion(&mut self, has_come: bool) {
        let Some(suspicion) = self.suspicion.take() else { return };
        if !has_come {
            self.clear_model("a violation came first");
            self.is_suspended = !suspicion.has_restarted;
        }
        self.checks.push(suspicion.close(has_come));
    }

    fn restart(&mut self, step: &CheckedStep) {
        let spec = Arc::clone(&self.spec);
        if self.attempts.iter().any(|attempt| attempt.is_draft(&spec)) {
            self.forget("typed text was left in a field");
        } else if spec.data.iter().any(|data| !data.is_persistent) {
            self.close_suspicion(false);
            self.settle(Verdict::Unknown("the app was started again first"));
            self.give_up_unseen("the app was started again first");
            self.model.remove(|item| !spec.data[item.data].is_persistent);
            self.model.whole.retain(|(data, ..)| spec.data[*data].is_persistent);
            self.model.gone.retain(|(data, ..)| spec.data[*data].is_persistent);
        }
        self.attempts.clear();
        self.model.open.clear();
        (self.is_suspended, self.waits) = (false, 0);
        self.suspicion.iter_mut().for_each(|suspicion| suspicion.has_restarted = true);
        if self.pending.as_ref().is_some_and(|pending| pending.has_conditions) {
            self.settle(Verdict::Unknown("the app was started again first"));
        }
        let listed = |data: &usize| !spec.data[*data].views.is_empty();
        let known =
            self.model.items.iter().map(|item| item.data).chain(self.model.whole.iter().map(|it| it.0)).find(listed);
        if let (Some(data), None, None, What::Launch) = (known, &self.pending, &self.suspicion, &step.event.what) {
            let check = Check::new(Cause::Restart, Some(data), step.seq);
            self.pending = Some(Pending { check, values: Values::default(), has_conditions: false, place: None });
        }
    }

    pub(super) fn check_of(&self, attempt: &Attempt, seq: i32) -> Check {
        let (data, values) = (self.spec.operations[attempt.operation].data, &attempt.values);
        let text = values.typed.clone().or_else(|| values.new.as_deref().or(values.query.as_deref()).map(Box::from));
        let others = self.model.names(data).filter(|_| values.new.is_some());
        Check {
            first_seq: attempt.first_seq,
            item: values.item.clone(),
            awkward: text.as_deref().and_then(|text| Awkward::of(text, others)),
            text,
            ..Check::new(Cause::Operation(attempt.operation), Some(data), seq)
        }
    }

    fn crash(&mut self, crash: &Crash, done: Option<Attempt>, step: &CheckedStep) {
        let outside = if step.event.what == What::Launch { Cause::Restart } else { Cause::Other };
        let attempt = done.as_ref().or(self.attempts.last());
        let check = attempt.map_or_else(|| Check::new(outside, None, step.seq), |it| self.check_of(it, step.seq));
        self.pending.take_if(|pending| pending.check.seq == step.seq);
        self.forget("the app crashed first");
        let scene = step.after.as_ref().map(|after| after.id.clone());
        self.checks.push(Check {
            scene,
            verdict: Verdict::Violated(Box::new(Violation::Crash(crash.clone()))),
            ..check
        });
    }

    fn perform(&mut self, attempt: Attempt, step: &CheckedStep, after: &Scene) {
        let spec = Arc::clone(&self.spec);
        let (operation, check) = (&spec.operations[attempt.operation], self.check_of(&attempt, step.seq));
        let mut check = Check { scene: Some(after.id.clone()), ..check };
        if operation.changes_data() {
            self.close_suspicion(false);
        }
        self.settle(Verdict::Unknown("no screen showed the data before the next operation"));
        let shows = |&sel: &usize| attempt.values.hits(&spec, sel, operation.data, &self.model, after).next().is_some();
        let is_typed_item =
            attempt.values.typed.is_some() && attempt.values.new.is_none() && attempt.values.row.is_none();
        let is_made_up = |item| is_typed_item && !self.model.names(operation.data).any(|name| name == item);
        let outcome = if self.is_suspended || self.suspicion.is_some() {
            Err("a violation came before it")
        } else if operation.refused.iter().any(shows) {
            self.attempts.extend(Some(attempt.reopened(&spec)).filter(|it| it.is_draft(&spec)));
            return self.checks.push(Check { verdict: Verdict::Unknown("the app refused it"), ..check });
        } else if attempt.values.item.as_ref().is_some_and(is_made_up) {
            Err("what was typed is the name of no known item")
        } else if operation.kind == Kind::Search && !attempt.values.typed.as_deref().is_none_or(is_tidy) {
            Err("the query has stray white space")
        } else if !operation.changes_data() {
            Ok(None)
        } else if may_be_refused(operation, after) {
            Err("its form stayed open")
        } else {
            effect::apply(&spec, operation, &attempt.values, &mut self.model)
        };
        match outcome {
            Ok(place) => {
                let is_done = place.is_some() || !operation.changes_data();
                check.model = Some(self.model.worded(&spec, operation.data));
                let has_conditions = is_done && !(operation.expect.is_empty() && operation.absent.is_empty());
                self.pending = Some(Pending { check, values: attempt.values, has_conditions, place });
            }
            Err(why) => {
                if operation.changes_data() {
                    self.forget(why);
                }
                self.checks.push(Check { verdict: Verdict::Unknown(why), ..check });
            }
        }
    }
}

/// A form that stays open may have been refused, unless the file says how a refusal looks.
fn may_be_refused(operation: &Operation, after: &Scene) -> bool {
    let last = operation.patterns().next_back().and_then(|last| last.target);
    let has_form = operation.patterns().any(|pattern| pattern.gesture == Gesture::Type);
    has_form
        && operation.refused.is_empty()
        && after.listings[operation.data].is_none()
        && last.is_some_and(|sel| !after.hits(sel).is_empty())
}
