//! What becomes of operations that end with the same event as another one.

use super::attempts::Attempt;
use crate::property::spec::{Effect, Kind, Spec};

#[derive(Default)]
pub(super) struct Tied {
    /// The operations that the first one's verdict is also about.
    pub equals: Vec<usize>,
    /// Those that have postconditions of their own.
    pub companions: Vec<Attempt>,
}

/// Only `first` changes the model, so it takes over the name and the fields that the `others` give its item.
pub(super) fn resolve(spec: &Spec, first: &mut Attempt, others: Vec<Attempt>) -> Tied {
    let (own, mut tied) = (&spec.operations[first.operation], Tied::default());
    // One that began later has only the last events in common with it.
    let began = first.first_seq;
    for other in
        others.into_iter().filter(|other| other.first_seq == began || spec.operations[other.operation].form().is_some())
    {
        let (operation, values) = (&spec.operations[other.operation], &mut first.values);
        if operation.data != own.data {
            tied.companions.extend((!operation.changes_data() && operation.has_conditions()).then_some(other));
            continue;
        }
        let is_same_effect = (operation.effect, operation.set, operation.toggle, operation.all)
            == (own.effect, own.set, own.toggle, own.all);
        let is_merged = (operation.kind, own.kind) == (Kind::Update, Kind::Update)
            && own.changes_one()
            && (operation.set.known | operation.toggle == 0);
        if is_merged {
            values.written.splice(0..0, other.values.written.iter().cloned());
            values.id = values.id.or(other.values.id);
            if operation.effect == Effect::Rename && own.effect == Effect::None {
                (values.new, values.is_also_renamed) = (other.values.new.clone(), true);
            }
        }
        // The item that it would look for has just lost its name.
        let is_outdated = operation.kind == Kind::Read && own.effect != Effect::None;
        if !is_same_effect && !is_merged && operation.changes_data() || is_outdated {
            continue;
        } else if operation.has_conditions() {
            tied.companions.push(other);
        } else if operation.kind == own.kind && operation.stages.len() == own.stages.len() {
            tied.equals.push(other.operation);
        }
    }
    tied
}
