//! A disagreement whose kind is still open: the next screens tell a late update from a wrong result or a loss.

use super::attempts::Values;
use super::compare::{Mismatch, Sighting, Symptom, compare_counts};
use super::conditions::{Answer, postconditions};
use super::model::{Model, Place};
use super::verdict::{Cause, Check, Consequence, Verdict, Violation};
use crate::property::{Scene, Spec};

#[derive(Clone)]
pub(super) struct Suspicion {
    pub check: Check,
    pub mismatch: Mismatch,
    pub source: Source,
    pub has_restarted: bool,
}

/// What disagreed.
#[derive(Clone)]
pub(super) enum Source {
    /// A view or a count of a data type, in a place.
    Data {
        data: usize,
        view: Option<usize>,
        place: Option<Place>,
    },
    Conditions(usize, Values),
}

impl Suspicion {
    /// Looks at a later screen, with the model unchanged. Says whether the update has come, once that is decided.
    pub fn review(&mut self, spec: &Spec, model: &Model, scene: &Scene) -> Option<bool> {
        let (data, view, place) = match self.source {
            Source::Data { data, view, place } => (data, view, place),
            Source::Conditions(nth, ref values) => {
                let operation = &spec.operations[nth];
                // Any other screen lacks what should be absent.
                let has_come = matches!(postconditions(spec, operation, values, model, scene), Answer::Yes);
                return (has_come && !operation.expect.is_empty())
                    .then_some(true)
                    .or(self.has_restarted.then_some(false));
            }
        };
        let (listing, here) = (scene.listings[data].as_ref()?, model.place(&spec.data[data])?);
        let sighting = Sighting { spec, data, listing, place: here, query: None };
        let compared = sighting.compare(model).and_then(|_| compare_counts(spec, data, model, scene));
        if let Err(mismatch) = &compared {
            self.mismatch.is_loss |= mismatch.is_loss;
        }
        // A filter that is wrong by itself is not put right by another one.
        let follows_change = matches!(self.check.cause, Cause::Operation(nth) if spec.operations[nth].changes_data());
        let is_telling = view == Some(listing.view) || follows_change && sighting.view().only.known == 0;
        let has_come = compared.is_ok() && is_telling && sighting.is_full() && place == Some(here);
        (has_come || self.has_restarted).then_some(has_come)
    }

    pub fn close(self, has_come: bool) -> Check {
        let Suspicion { check, mismatch, .. } = self;
        let is_forgotten =
            check.cause == Cause::Restart && !matches!(mismatch.symptom, Symptom::Extra | Symptom::Count);
        let consequence = match has_come {
            true => Consequence::LateUpdate,
            false if mismatch.is_loss || is_forgotten => Consequence::DataLoss,
            false => Consequence::WrongBehaviour,
        };
        Check { verdict: Verdict::Violated(Box::new(Violation::Data(consequence, mismatch))), ..check }
    }
}
