//! What each screen does to the checker: it confirms an operation, teaches the model, or disagrees with it.

use std::sync::Arc;

use super::checker::{Checker, Pending};
use super::compare::{Mismatch, Sighting, compare_counts};
use super::conditions::{Answer, postconditions};
use super::model::Place;
use super::records::Wrong;
use super::suspicion::{Source, Suspicion};
use super::verdict::{Cause, Check, Verdict, Violation};
use crate::property::spec::{Bits, Effect, Kind, Operation};
use crate::property::{Scene, Spec};

/// Loading is endless once so many screens in a row show it.
const MAX_WAITS: usize = 5;

impl Checker {
    pub(super) fn judge(&mut self, scene: &Scene, seq: i32) {
        let spec = Arc::clone(&self.spec);
        if self.is_suspended || self.records.is_stale() {
            return;
        }
        if !self.model.follow(&spec, scene) {
            let attempts = std::mem::take(&mut self.attempts);
            self.forget("it is not known which container is open");
            self.model.adopt_open(&spec, scene);
            self.attempts = attempts;
        }
        let is_loading = scene.loading.is_some();
        if let Some(suspicion) = self.suspicion.as_mut() {
            match suspicion.review(&spec, &self.model, scene).filter(|_| !is_loading) {
                Some(has_come) => self.close_suspicion(has_come),
                None => return,
            }
            if !self.model.follow(&spec, scene) {
                self.model.adopt_open(&spec, scene);
            }
        }
        if let Some(pending) = &mut self.pending {
            (pending.check.seq, pending.check.scene) = (seq, Some(scene.id.clone()));
        }
        self.put_aside(&spec, scene);
        if !is_loading {
            self.judge_companions(&spec, scene, seq);
        }
        if let Some((mismatch, source)) = self.compare(&spec, scene, seq).err().filter(|_| !is_loading).map(|it| *it) {
            self.suspect(&spec, mismatch, source, scene, seq);
        }
        let is_awaited = self.pending.is_some() || self.attempts.iter().any(|it| it.first_seq < seq || is_loading);
        self.waits = if is_loading && is_awaited { self.waits + 1 } else { 0 };
        if self.waits == MAX_WAITS {
            let pending = self.pending.take().map(|pending| pending.check);
            let check = pending.or_else(|| self.attempts.last().map(|attempt| self.check_of(attempt, seq)));
            let verdict = Verdict::Violated(Box::new(Violation::EndlessLoading));
            check.iter().for_each(|check| self.records.drop_change(check));
            self.checks.extend(check.map(|check| Check { verdict, scene: Some(scene.id.clone()), ..check }));
            self.forget("the screen kept loading");
            self.is_suspended = true;
        }
    }

    fn judge_companions(&mut self, spec: &Spec, scene: &Scene, seq: i32) {
        for (check, attempt) in self.companions.drain(..) {
            let check = Check { seq, scene: Some(scene.id.clone()), ..check };
            self.checks.push(
                match postconditions(spec, &spec.operations[attempt.operation], &attempt.values, &self.model, scene) {
                    Answer::Yes => check,
                    Answer::Unknown(why) => Check { verdict: Verdict::Unknown(why), ..check },
                    Answer::No(mismatch) => check.violated_by(mismatch, scene, seq),
                },
            );
        }
    }

    fn operation<'a>(&self, spec: &'a Spec) -> Option<(usize, &'a Operation)> {
        let Cause::Operation(nth) = self.pending.as_ref()?.check.cause else { return None };
        Some((nth, &spec.operations[nth]))
    }

    /// A list of one container says nothing of a change in another, as of one made from the results of a search.
    fn put_aside(&mut self, spec: &Spec, scene: &Scene) {
        let shown = |data: usize| {
            let listing = scene.listings[data].as_ref().filter(|it| !spec.data[data].views[it.view].is_deep);
            listing.and(self.model.place(&spec.data[data]))
        };
        let is_elsewhere = |pending: &mut Pending| {
            let places = pending.place.zip(pending.check.data.and_then(shown));
            !pending.has_conditions
                && !self.records.follows(&pending.check)
                && places.is_some_and(|(changed, shown)| changed != shown)
        };
        let aside = self.pending.take_if(is_elsewhere);
        self.unseen.extend(aside.and_then(|pending| Some((pending.place?, pending.check))));
    }

    /// Settles what is pending, if the screen can tell.
    fn compare(&mut self, spec: &Spec, scene: &Scene, seq: i32) -> Result<(), Box<(Mismatch, Source)>> {
        let operation = self.operation(spec);
        let search = operation.filter(|(_, operation)| operation.kind == Kind::Search).map(|(_, it)| it.data);
        let values = self.pending.as_ref().map(|pending| &pending.values);
        let query = values.and_then(|values| values.query.clone().or(values.item.clone()));
        let (mut verdict, mut wrong) = (None, Vec::new());
        for (data, listing) in scene.listings.iter().enumerate() {
            let place = self.model.place(&spec.data[data]);
            let view = listing.as_ref().map(|it| it.view);
            let blame = |mismatch| Box::new((mismatch, Source::Data { data, view, place }));
            if let Some((listing, place)) = listing.as_ref().zip(place) {
                let query = query.as_deref().filter(|query| search == Some(data) && !query.is_empty());
                let sighting = Sighting { spec, data, listing, place, query };
                let mut pairs = sighting.compare(&self.model).map_err(blame)?;
                if self.pending.as_ref().is_some_and(|pending| pending.check.data == Some(data)) {
                    verdict = Some(match operation.zip(self.pending.as_ref()) {
                        Some(((_, operation), pending)) if query.is_some() && spec.data[data].has_records() => {
                            self.records.judge_search(operation, &pending.values, &sighting, &self.model)
                        }
                        _ => self.confirmation(operation.map(|(_, it)| it), &sighting),
                    });
                }
                if sighting.is_full() && !sighting.view().is_deep && scene.loading.is_none() {
                    let seen = self.unseen.extract_if(.., |(at, check)| (*at, check.data) == (place, Some(data)));
                    self.checks.extend(seen.map(|(_, check)| Check { verdict: Verdict::Held, ..check }));
                }
                // A list that is still loading has not all its rows.
                if scene.loading.is_none() {
                    wrong.extend(self.records.read_rows(&sighting, &mut pairs, &mut self.model, scene, seq));
                }
            }
            compare_counts(spec, data, &self.model, scene).map_err(blame)?;
        }
        if scene.loading.is_none() {
            wrong.extend(self.records.read_page(spec, &mut self.model, scene, seq));
        }
        let is_violated = matches!(verdict, Some(Verdict::Violated(_)));
        if let Some(((nth, operation), pending)) =
            operation.zip(self.pending.as_ref().filter(|it| it.has_conditions && !is_violated))
        {
            verdict = match postconditions(spec, operation, &pending.values, &self.model, scene) {
                Answer::Yes => Some(Verdict::Held),
                Answer::Unknown(why) => verdict.filter(|_| operation.changes_data()).or(Some(Verdict::Unknown(why))),
                Answer::No(mismatch) => {
                    return Err(Box::new((mismatch, Source::Conditions(nth, pending.values.clone()))));
                }
            };
        }
        let is_passing = operation.is_some_and(|(_, operation)| !operation.changes_data());
        self.report(wrong, scene, seq);
        // A change to a record is judged by the screens that show its item, however late they come.
        let is_final = scene.loading.is_none() && (verdict.is_some() || scene.page.is_some());
        self.pending.take_if(|pending| is_final && self.records.follows(&pending.check));
        match verdict.or(is_passing.then_some(Verdict::Unknown("the screen does not show the data"))) {
            // Nothing is absent from a screen that has not come yet.
            Some(Verdict::Held) if scene.loading.is_some() && scene.listings.iter().all(Option::is_none) => {}
            Some(Verdict::Unknown(_) | Verdict::Violated(_)) if scene.loading.is_some() => {}
            Some(verdict) => {
                if let Some(check) = self.pending.as_mut().map(|it| &mut it.check).filter(|it| it.model.is_none()) {
                    check.model = check.data.map(|data| self.model.worded(spec, data));
                }
                self.settle(verdict);
            }
            None => {}
        }
        Ok(())
    }

    /// Blames each wrong record on the change that it was waiting for, or else on what is pending.
    fn report(&mut self, wrong: Vec<Wrong>, scene: &Scene, seq: i32) {
        for Wrong { data, item, mismatch, cause } in wrong {
            let cause = cause.or_else(|| self.pending.take_if(|it| it.check.data == Some(data)).map(|it| it.check));
            let check =
                cause.unwrap_or_else(|| Check { item: Some(item), ..Check::new(Cause::Other, Some(data), seq) });
            self.pending.take_if(|pending| pending.check.is_of_same_operation(&check));
            self.records.drop_change(&check);
            self.checks.push(check.violated_by(mismatch, scene, seq));
        }
    }

    /// What a list that agrees with the model says of the pending operation.
    fn confirmation(&self, operation: Option<&Operation>, sighting: &Sighting<'_>) -> Verdict {
        let values = self.pending.as_ref().map(|pending| &pending.values);
        let (item, new) = (values.and_then(|it| it.item.as_ref()), values.and_then(|it| it.new.as_ref()));
        let is_listed = |name| sighting.listing.rows.iter().any(|row| row.name.as_ref() == Some(name));
        let is_telling = match (operation.map(|it| it.effect), sighting.query) {
            (_, Some(query)) => {
                let data = sighting.data;
                self.model.names(data).any(|name| name.contains(query) && is_listed(name))
                    || sighting.owes(query, Bits::default()) && sighting.knows_all(&self.model)
            }
            _ if sighting.is_full() => true,
            (Some(Effect::Add | Effect::Rename), _) => new.is_some_and(is_listed),
            (Some(Effect::Remove), _) => item.is_some_and(|item| sighting.rules_out(&self.model, item)),
            (Some(Effect::None), _) => item.is_some_and(is_listed),
            (None, _) => false,
        };
        if is_telling { Verdict::Held } else { Verdict::Unknown("the list may be scrolled or filtered") }
    }

    /// The last change that this list is the first to show, unless a later one is pending.
    fn unseen_cause(&mut self, spec: &Spec, source: &Source) -> Option<Check> {
        let &Source::Data { data, view, place } = source else { return None };
        let is_deep = view.is_some_and(|view| spec.data[data].views[view].is_deep);
        let is_shown = |(at, check): &(Place, Check)| check.data == Some(data) && (is_deep || Some(*at) == place);
        let is_pending = self.pending.as_ref().is_some_and(|pending| pending.place.is_some());
        self.unseen.iter().rposition(is_shown).filter(|_| !is_pending).map(|at| self.unseen.remove(at).1)
    }

    fn suspect(&mut self, spec: &Spec, mismatch: Mismatch, source: Source, scene: &Scene, seq: i32) {
        let data = match source {
            Source::Data { data, .. } => data,
            Source::Conditions(nth, _) => spec.operations[nth].data,
        };
        let is_passing = self.operation(spec).is_some_and(|(_, operation)| !operation.changes_data());
        let check = self.unseen_cause(spec, &source).or_else(|| Some(self.pending.take()?.check));
        self.settle(Verdict::Unknown("a violation came first"));
        let check = check.unwrap_or_else(|| Check::new(Cause::Other, None, seq));
        self.records.drop_change(&check);
        let model = Some(self.model.worded(spec, data));
        let check = Check { seq, scene: Some(scene.id.clone()), data: Some(data), model, ..check };
        let (has_restarted, is_of_data) = (check.cause == Cause::Restart, matches!(source, Source::Data { .. }));
        let suspicion = Suspicion { check, mismatch, source, has_restarted };
        if is_passing && !is_of_data {
            return self.checks.push(suspicion.close(false));
        }
        self.suspicion = Some(suspicion);
        if has_restarted {
            // The app has just read its data afresh, so this is what it has.
            self.close_suspicion(false);
            self.judge(scene, seq);
        }
    }
}
