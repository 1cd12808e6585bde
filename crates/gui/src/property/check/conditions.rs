//! The postconditions that an operation spells out: `expect` and `absent`.

use tracelode_core::trace::{Flags, quoted};

use super::attempts::Values;
use super::compare::{Mismatch, Symptom};
use super::model::Model;
use crate::property::Scene;
use crate::property::scene::Hit;
use crate::property::selector::Variable;
use crate::property::spec::{Kind, Operation, Sel, Spec};

/// The most texts that a violation quotes of a screen.
const MAX_QUOTED: usize = 8;

pub(super) enum Answer {
    Yes,
    No(Mismatch),
    Unknown(&'static str),
}

pub(super) fn postconditions(
    spec: &Spec,
    operation: &Operation,
    values: &Values,
    model: &Model,
    scene: &Scene,
) -> Answer {
    // The field of a search shows the query whatever was found.
    let counts = |hit: &&Hit| operation.kind != Kind::Search || !scene.has_flag(hit.idx, Flags::EDITABLE);
    let is_shown = |sel: Sel| values.hits(spec, sel, operation.data, model, scene).any(|hit| counts(&hit));
    let variable = |sel: Sel| spec.selectors[sel].variable.map(|(variable, _)| variable);
    let worded = |sel: Sel| match variable(sel).and_then(|it| Some((it, values.get(it)?))) {
        Some((variable, value)) => {
            spec.selectors[sel].source.replace(&format!("\"{}\"", variable.written()), &quoted(value))
        }
        None => spec.selectors[sel].source.clone(),
    };
    let has_value = |&sel: &Sel| match variable(sel) {
        Some(Variable::Any) => model.names(operation.data).next().is_some(),
        Some(variable) => values.get(variable).is_some_and(|value| !value.is_empty()),
        None => true,
    };
    if !operation.expect.iter().chain(&operation.absent).all(has_value) {
        return Answer::Unknown("a name that it is checked by is not known");
    }
    if let Some(&sel) = operation.absent.iter().find(|&&sel| is_shown(sel)) {
        if variable(sel) == Some(Variable::Item) && (values.has_twin || values.item == values.new) {
            return Answer::Unknown("another item has the same name");
        }
        let (expected, shown) = (format!("no {}", worded(sel)), "one".to_owned());
        return Answer::No(Mismatch { symptom: Symptom::Extra, expected, shown, is_loss: false, stray: None });
    }
    let Some(&sel) = operation.expect.iter().find(|&&sel| !is_shown(sel)) else { return Answer::Yes };
    let others = scene.hits(sel);
    let is_scrolled = match others {
        [] => scene.scrollers().next().is_some(),
        _ => others.iter().any(|hit| scene.is_scrolled(hit.idx)),
    };
    if spec.data[operation.data].scrolls.unwrap_or(is_scrolled) {
        return Answer::Unknown("what it expects may be out of sight");
    }
    let mut texts: Vec<String> =
        others.iter().filter(|hit| !hit.text.is_empty()).map(|hit| quoted(&hit.text)).collect();
    texts.dedup();
    texts.truncate(MAX_QUOTED);
    let shown = if texts.is_empty() { "no such widget".to_owned() } else { texts.join(", ") };
    Answer::No(Mismatch { symptom: Symptom::Missing, expected: worded(sel), shown, is_loss: false, stray: None })
}
