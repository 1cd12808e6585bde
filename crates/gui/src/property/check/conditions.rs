//! The postconditions that an operation spells out: `expect` and `absent`.

use tracelode_core::trace::{Assertion, Flags, quoted};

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
    let first = |sel: Sel| values.hits(spec, sel, operation.data, model, scene).find(counts);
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
    if let Some((sel, hit)) = operation.absent.iter().find_map(|&sel| Some((sel, first(sel)?))) {
        if variable(sel) == Some(Variable::Item) && (values.has_twin || values.item == values.new) {
            return Answer::Unknown("another item has the same name");
        }
        let (expected, shown) = (format!("no {}", worded(sel)), "one".to_owned());
        let assertion = Assertion::Text { text: hit.text.to_string(), min: 0, max: Some(0), widget: None };
        return Answer::No(Mismatch::new(Symptom::Extra, expected, shown, (!hit.text.is_empty()).then_some(assertion)));
    }
    let Some(&sel) = operation.expect.iter().find(|&&sel| first(sel).is_none()) else { return Answer::Yes };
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
    let widget = if let [only] = others { Some(only.idx) } else { None };
    let assertion =
        variable(sel).and_then(|it| values.get(it)).map(|it| Assertion::Contains { text: it.to_string(), widget });
    Answer::No(Mismatch::new(Symptom::Missing, worded(sel), shown, assertion))
}
