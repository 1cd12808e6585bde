//! What each event does to the checker's knowledge. `judge` has what each screen does.

use std::sync::Arc;

use super::attempts::{Attempt, Meaning, Turn, Values};
use super::model::{Model, Place};
use super::records::{self, Records};
use super::step::What;
use super::suspicion::Suspicion;
use super::verdict::{Cause, Check, Verdict, Violation};
use super::{CheckedStep, Crash, Event, effect, ties};
use crate::property::names::{Awkward, is_tidy};
use crate::property::spec::{Gesture, Kind, Operation};
use crate::property::{Scene, Spec};

#[derive(Clone, Default)]
pub(in crate::property) struct Checker {
    pub(super) spec: Arc<Spec>,
    pub model: Model,
    pub(super) records: Records,
    pub(super) attempts: Vec<Attempt>,
    pub(super) pending: Option<Pending>,
    /// Operations that ended with the pending one, and whose postconditions the next screen decides.
    pub(super) companions: Vec<(Check, Attempt)>,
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
        let Checker { spec, model, records, .. } = self;
        let turn = Turn { spec, model, records, seq: i32::MAX, event, before: scene, after: scene };
        match turn.read(&mut self.attempts.clone()) {
            Meaning::Harmless => Ok(None),
            Meaning::Completes(attempt, _) => Ok(Some(attempt.operation)),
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
        let (mut done, mut others, mut is_stale) = (None, Vec::new(), false);
        match (&step.event.what, &step.before, &step.after) {
            (What::Launch | What::Stop, ..) => self.restart(step),
            (_, Some(before), after) => {
                let (spec, model, after) = (&*self.spec, &self.model, after.as_ref().unwrap_or(before));
                let turn =
                    Turn { spec, model, records: &self.records, seq: step.seq, event: &step.event, before, after };
                is_stale = turn.matches_any(&spec.stale);
                match turn.read(&mut self.attempts) {
                    Meaning::Harmless => {}
                    Meaning::Completes(attempt, rest) => (done, others) = (Some(*attempt), rest),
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
        if let Some(crash) = &step.crash {
            // A web page may throw an exception as it opens, and still show its item.
            let is_fatal = step.after.as_ref().is_none_or(|after| after.page.is_none());
            self.crash(crash, done.as_ref(), step, is_fatal);
            done.take_if(|_| is_fatal);
        }
        match (&step.after, done) {
            (Some(after), Some(done)) => self.perform(done, others, step, after),
            (None, Some(done)) => {
                self.forget("a screen was not saved");
                self.checks.push(Check {
                    verdict: Verdict::Unknown("a screen was not saved"),
                    ..self.check_of(&done, step.seq)
                });
            }
            (_, None) => {}
        }
        if let Some(after) = &step.after {
            self.records.follow(&self.spec, &self.model, step, after, is_stale);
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
        self.records.forget(|_| true, &mut self.checks);
        self.checks
            .extend(self.companions.drain(..).map(|(check, _)| Check { verdict: Verdict::Unknown(why), ..check }));
        self.give_up_unseen(why);
    }

    fn give_up_unseen(&mut self, why: &'static str) {
        self.checks.extend(self.unseen.drain(..).map(|(_, check)| Check { verdict: Verdict::Unknown(why), ..check }));
    }

    pub(super) fn settle(&mut self, verdict: Verdict) {
        let pending = self.pending.take().filter(|pending| !self.records.follows(&pending.check));
        self.checks.extend(pending.map(|pending| Check { verdict, ..pending.check }));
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
            self.records.forget(|data| !spec.data[data].is_persistent, &mut self.checks);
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

    fn crash(&mut self, crash: &Crash, done: Option<&Attempt>, step: &CheckedStep, is_fatal: bool) {
        let outside = if step.event.what == What::Launch { Cause::Restart } else { Cause::Other };
        let attempt = done.or(self.attempts.last());
        let check = attempt.map_or_else(|| Check::new(outside, None, step.seq), |it| self.check_of(it, step.seq));
        if is_fatal {
            self.pending.take_if(|pending| pending.check.seq == step.seq);
            self.forget("the app crashed first");
        }
        let scene = step.after.as_ref().map(|after| after.id.clone());
        self.checks.push(Check {
            scene,
            verdict: Verdict::Violated(Box::new(Violation::Crash(crash.clone()))),
            ..check
        });
    }

    /// `others` ended with the same event.
    fn perform(&mut self, mut attempt: Attempt, others: Vec<Attempt>, step: &CheckedStep, after: &Scene) {
        let spec = Arc::clone(&self.spec);
        let ties::Tied { equals, companions } = ties::resolve(&spec, &mut attempt, others);
        let (operation, check) = (&spec.operations[attempt.operation], self.check_of(&attempt, step.seq));
        let mut check = Check { scene: Some(after.id.clone()), equals, ..check };
        let (is_record, is_form) = (spec.data[operation.data].has_records(), operation.form().is_some());
        let is_doubtful = is_form && records::may_be_refused(operation, &attempt.values, after);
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
        } else if is_doubtful && attempt.values.new.as_deref() == Some("") && operation.kind == Kind::Create {
            return self.checks.push(Check { verdict: Verdict::Unknown("the name is blank"), ..check });
        } else if !is_form && may_be_refused(operation, after) {
            Err("its form stayed open")
        } else {
            self.records.prepare(&spec, operation, &mut attempt.values, &mut self.model, &mut self.checks);
            effect::apply(&spec, operation, &attempt.values, &mut self.model)
        };
        match outcome {
            Ok(applied) => {
                let is_done = applied.is_some() || !operation.changes_data();
                check.model = Some(self.model.worded(&spec, operation.data));
                let has_conditions = is_done && !is_doubtful && operation.has_conditions();
                for companion in companions.into_iter().filter(|_| is_done && !is_doubtful) {
                    self.companions.push((self.check_of(&companion, step.seq), companion));
                }
                let place = applied.as_ref().map(|it| it.place);
                if let Some(applied) = applied.filter(|_| is_record) {
                    let edit = records::Edit { operation, values: &attempt.values, applied, is_doubtful };
                    self.records.note(&spec, edit, &check, &mut self.model, &mut self.checks);
                }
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
