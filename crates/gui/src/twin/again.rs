//! Tells whether one step of a replay shows a change that the explored runs have shown.
//!
//! A few steps cannot tell behaviour from wording. All runs together have done that for the change, so it is taken on trust.

use tracelode_core::trace::{Id, Symptom};

use super::assertion::assertion;
use super::difference::{Difference, Kind};
use super::finding::Place;
use super::history::History;
use super::parting::Parting;
use super::runs::{Round, Step, Twins};
use super::sentence::contrast;
use super::view::{ScreenId, Views};

/// What a parting is known by in other runs, whatever data they have.
pub(super) fn signature(views: &Views, parting: &Parting<'_>) -> Id {
    let first = parting.differences.first().filter(|_| parting.kind > Kind::NoEffect);
    first.map_or_else(|| parting.subject.then(parting.kind as u64), |first| of_difference(views, first))
}

fn of_difference(views: &Views, difference: &Difference) -> Id {
    let item = difference.item(views);
    // Labels share their slot, and another of them may just have been reworded.
    let is_label = matches!(difference.kind, Kind::Text | Kind::Message);
    item.slot.then(difference.kind as u64).then(if is_label { item.template.0 } else { 0 })
}

impl Twins {
    /// What the head does at this step, if it parts from the base as in the finding with this signature.
    pub fn parts_again(&self, head: Step, base: Step, wanted: Id) -> Option<Symptom> {
        let pairs = [vec![Round { head: vec![head], base: vec![base] }]];
        let round = &pairs[0][0];
        let (mut evidence, place) = (self.evidence(&pairs), Place { pair: 0, seq: 0 });
        let views = evidence.views;
        evidence.agreement.trust_all();
        let has_one_route =
            |screens: Option<[ScreenId; 2]>| screens.is_some_and(|[a, b]| views[a].activity == views[b].activity);
        let is_own = |difference: &Difference| of_difference(views, difference) == wanted;
        if evidence.comparisons.values().any(|comparison| comparison.differences.iter().any(is_own)) {
            evidence.comparisons.values_mut().for_each(|comparison| comparison.differences.retain(is_own));
        } else if let Some([head, base]) = round.settled(0).filter(|_| has_one_route(round.before(0))) {
            // One step cannot show that both builds have both routes, which makes them two pages and not one with two names.
            evidence.routes[0].insert(views[base].activity.as_deref());
            evidence.routes[1].insert(views[head].activity.as_deref());
        }
        let parting = evidence.parting(round, place, &History::default())?;
        (signature(views, &parting) == wanted).then(|| {
            let (expected, got) = contrast(views, &parting);
            let assertion = assertion(views, &parting, round.head[0].after);
            Symptom { expected: format!("It {expected}."), got: format!("It {got}."), assertion }
        })
    }
}
