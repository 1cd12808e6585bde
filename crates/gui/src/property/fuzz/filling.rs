//! Which fields of a form `fuzz` sets, and to what.

use tracelode_core::trace::Input;

use crate::explore::Rng;
use crate::property::field::{Control, FieldType, Reading};
use crate::property::names::{Awkward, word};
use crate::property::scene::ShownPage;
use crate::property::spec::Data;

/// The chance that an update sets just one field, which shows best whether it leaves the others alone.
const ONE_FIELD_CHANCE: f64 = 0.6;
/// The chance of an awkward text. A form has many fields, and one that is refused wastes the rest.
const AWKWARD_CHANCE: f64 = 0.2;
/// Zero comes twice, since apps take it for no value.
const NUMBERS: [&str; 8] = ["0", "0", "1", "2", "7", "42", "1000", "-1"];
/// In one of a field's `examples`, this becomes a new word.
pub(in crate::property) const WORD: &str = "{word}";

#[derive(Clone, Copy)]
pub(super) enum Part {
    Name,
    Field(usize),
}

/// The parts to set, the last first. A new item gets all.
pub(super) fn plan(page: &ShownPage, is_new: bool, rng: &mut Rng) -> Vec<Part> {
    let is_settable = |&nth: &usize| page.fields[nth].as_ref().is_some_and(|it| it.control != Control::None);
    let fields = (0..page.fields.len()).rev().filter(is_settable).map(Part::Field);
    let mut parts: Vec<Part> = fields.chain(page.name.as_ref().map(|_| Part::Name)).collect();
    if !is_new && rng.chance(ONE_FIELD_CHANCE) {
        parts = rng.pick(&parts).copied().into_iter().collect();
    } else if !is_new {
        parts.retain(|_| rng.chance(0.5));
    }
    parts
}

/// What gives the `nth` field a value. `None` if it is to keep the one that it has.
pub(super) fn input(data: &Data, nth: usize, shown: &Reading, rng: &mut Rng) -> Option<Input> {
    match &shown.control {
        Control::None => None,
        Control::Typed => Some(Input::SetText(shown.idx, text(data, nth, rng))),
        // A new item would otherwise never keep the default.
        Control::Checkbox => rng.chance(0.7).then_some(Input::Touch(shown.idx)),
        Control::Options(options) => rng.pick(options).copied().map(Input::Touch),
    }
}

pub(super) fn text(data: &Data, nth: usize, rng: &mut Rng) -> String {
    let (field, word) = (&data.fields[nth], word(rng));
    if let Some(example) = rng.pick(&field.examples) {
        return example.replace(WORD, &word.to_lowercase());
    } else if field.kind == FieldType::Number {
        return NUMBERS[rng.below(NUMBERS.len())].to_owned();
    }
    let kinds = data.awkward.iter().filter(|kind| !matches!(kind, Awkward::Duplicate | Awkward::Case));
    match rng.weighted(kinds.map(|kind| (kind, 1.0))).filter(|_| rng.chance(AWKWARD_CHANCE)) {
        Some(kind) => kind.text(&word, None, rng),
        None => word,
    }
}
