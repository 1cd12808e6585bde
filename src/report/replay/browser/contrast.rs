//! An assertion for a finding that has none: what its usual step did and its odd step did not.
//!
//! The two steps may have met other data. So a change is expected of the odd step only if it is the app's own
//! wording, or if the odd step had a counterpart of the changed text in its row or its fields.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use tracelode_core::secrets::has_token;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Assertion, Flags, Layout};

use super::super::defect::Example;

type Masks = BTreeSet<String>;

pub(super) fn assertion(odd: &Example, usual: &Example, masks: &Masks) -> Option<Assertion> {
    if [odd, usual].iter().any(|it| it.before.widgets().is_empty() || it.after.widgets().is_empty()) {
        return None;
    }
    let stayed = |it: &Example| texts(&it.before, masks) == texts(&it.after, masks);
    route(odd, usual)
        .or_else(|| count(odd, usual, masks))
        .or_else(|| state(odd, usual, masks))
        .or_else(|| (stayed(odd) && !stayed(usual)).then_some(Assertion::Changes))
}

fn route(odd: &Example, usual: &Example) -> Option<Assertion> {
    let route = usual.route.clone().filter(|route| route.starts_with('/') && odd.route != usual.route)?;
    Some(Assertion::Route { route })
}

/// The texts of a screen in order, each with its widget. What fields hold is left to [`state`].
fn captions<'a>(layout: &'a Layout, masks: &'a Masks) -> impl Iterator<Item = (usize, String)> + 'a {
    let screen = layout.screen();
    layout.widgets().iter().enumerate().filter_map(move |(idx, widget)| {
        let is_steady = screen.is_shown(idx) && !screen.is_field(idx) && !masks.contains(&screen.selectors()[idx]);
        Some((idx, collapsed(widget.text.as_deref().filter(|_| is_steady)?))).filter(|(_, text)| !text.is_empty())
    })
}

fn texts(layout: &Layout, masks: &Masks) -> Vec<String> {
    captions(layout, masks).map(|(_, text)| text).collect()
}

/// The data that a step acted on, by selector: what the fields held, what it typed, and its row.
fn operands(step: &Example) -> BTreeMap<&str, String> {
    let screen = step.before.screen();
    let row = step.target.filter(|&it| it < step.before.widgets().len()).and_then(|it| screen.row_around(it));
    let widgets = screen.fields().chain(row.into_iter().flat_map(|row| row..step.before.end(row)));
    let text =
        |idx: usize| step.text.as_ref().filter(|_| step.target == Some(idx)).or(screen.widget(idx).text.as_ref());
    widgets.filter_map(|idx| Some((&*screen.selectors()[idx], collapsed(text(idx)?)))).collect()
}

/// A text that the odd step should have added, removed or left alone.
fn count(odd: &Example, usual: &Example, masks: &Masks) -> Option<Assertion> {
    let layouts = [&odd.before, &odd.after, &usual.before, &usual.after];
    let [odd_before, odd_after, usual_before, usual_after] = layouts.map(|it| texts(it, masks).into_iter().counts());
    let [odd_operands, usual_operands] = [odd, usual].map(operands);
    let has_same_start = odd_before == usual_before && odd_operands == usual_operands;

    let counterparts =
        usual_operands.iter().filter_map(|(selector, text)| Some((text.clone(), odd_operands.get(selector)?.clone())));
    let mut pairs = Vec::from_iter(counterparts.sorted_by_key(|(usual, odd)| usual == odd));
    let (mut data, mut notices) =
        (BTreeSet::from_iter(pairs.iter().flat_map(|(a, b)| [a.clone(), b.clone()])), BTreeSet::new());
    let mut wording = Vec::new();
    for layout in [&usual.after, &odd.after, &odd.before] {
        for (idx, text) in captions(layout, masks) {
            if layout.screen().row_around(idx).is_some() || text.contains(|c: char| c.is_ascii_digit()) {
                data.insert(text.clone());
            }
            if layout.screen().notice(idx).is_some() {
                notices.insert(text.clone());
            }
            wording.push(text);
        }
    }
    let quotes_data = |text: &String| usual_operands.values().any(|it| !it.is_empty() && text.contains(it));
    wording.retain(|text| has_same_start || !data.contains(text) && !quotes_data(text));
    // A toast may be gone by the time that a test looks.
    pairs.extend(wording.into_iter().sorted_by_key(|text| notices.contains(text)).map(|text| (text.clone(), text)));

    let found = pairs.into_iter().filter(|(_, own)| !has_token(own)).filter_map(|(theirs, own)| {
        let [before, got] = [&odd_before, &odd_after].map(|it| it.get(&own).copied().unwrap_or_default());
        let [from, to] = [&usual_before, &usual_after].map(|it| it.get(&theirs).copied().unwrap_or_default());
        // Wording that only one of the two started with belongs to their states, and not to the step.
        let expected = (before + to).checked_sub(from).filter(|&it| it != got && (own != theirs || before == from))?;
        let (min, max) = if expected > got { (expected, None) } else { (expected.min(1), Some(expected)) };
        Some(Assertion::Text { text: own, min, max, widget: None })
    });
    found.into_iter().next()
}

/// A control that both steps met in one state, and left in two.
fn state(odd: &Example, usual: &Example, masks: &Masks) -> Option<Assertion> {
    let layouts = [&odd.before, &odd.after, &usual.before, &usual.after];
    let places = layouts.map(|layout| layout.screen().selectors().iter().zip(0..).into_group_map());
    let counterpart = |selector: &String, side: usize| {
        let (step, screen) = ([odd, usual][side / 2], layouts[side].screen());
        match places[side].get(selector)?[..] {
            [only] => Some(only),
            // Of the rows of a list, the one that the step was aimed at.
            ref all => all.iter().copied().find(|&it| {
                step.target.is_some_and(|target| {
                    target < screen.layout.widgets().len() && screen.row_around(it) == screen.row_around(target)
                })
            }),
        }
    };
    odd.after.screen().selectors().iter().unique().filter(|it| !masks.contains(*it)).find_map(|selector| {
        let widget = counterpart(selector, 1)?;
        let [before, got, from, to] =
            [0, 1, 2, 3].map(|side| counterpart(selector, side).map(|it| &layouts[side].widgets()[it]));
        let (got, to) = (got?, to?);
        let expected = |flag: Flags| {
            let has_same_start = before.map(|it| it.flags.has(flag)) == from.map(|it| it.flags.has(flag));
            (has_same_start && got.flags.has(flag) != to.flags.has(flag)).then(|| to.flags.has(flag))
        };
        let value = || {
            let text = match &to.text {
                None => None,
                typed if *typed == usual.text => odd.text.clone(),
                kept if from.is_some_and(|from| from.text == *kept) => before?.text.clone(),
                other if before.map(|it| &it.text) == from.map(|it| &it.text) && operands(odd) == operands(usual) => {
                    other.clone()
                }
                _ => return None,
            };
            (got.flags.has(Flags::EDITABLE) && text != got.text)
                .then(|| Assertion::Value { widget, text: text.unwrap_or_default() })
        };
        (expected(Flags::CHECKED).map(|is_checked| Assertion::Checked { widget, is_checked }))
            .or_else(|| expected(Flags::ENABLED).map(|is_enabled| Assertion::Enabled { widget, is_enabled }))
            .or_else(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A screen with a field, a button, a note and a list, whose rows start at widget 5 and have two widgets each.
    fn screen(field: &str, note: &str, rows: &[&str]) -> Layout {
        let quoted = |text: &str| if text.is_empty() { String::new() } else { format!("\"{text}\"") };
        let rows = rows.iter().map(|row| format!("\n  Row +click\n   Text #title \"{row}\"")).join("");
        let (field, note) = (quoted(field), quoted(note));
        Layout::sketch(&format!(
            "Frame\n Edit #new {field} +edit\n Button #add +click\n Text #note {note}\n ListView{rows}"
        ))
    }

    fn step(before: Layout, target: usize, after: Layout) -> Example {
        Example { before, after, target: Some(target), ..Example::default() }
    }

    fn text(text: &str, min: usize, max: Option<usize>) -> Option<Assertion> {
        Some(Assertion::Text { text: text.into(), min, max, widget: None })
    }

    #[test]
    fn what_the_usual_step_did_to_its_data_is_expected_of_the_odd_steps_own() {
        let added = step(screen("Milk", "", &[]), 2, screen("", "", &["Milk"]));
        let adding = |field, rows| step(screen("Eggs", "", &["Tea"]), 2, screen(field, "", rows));
        let of = |odd: &Example, usual| assertion(odd, usual, &Masks::new());
        assert_eq!(of(&adding("", &["Tea"]), &added), text("Eggs", 1, None));
        assert_eq!(of(&adding("", &["Tea", "Eggs", "Eggs"]), &added), text("Eggs", 1, Some(1)));
        assert_eq!(
            of(&adding("Eggs", &["Tea", "Eggs"]), &added),
            Some(Assertion::Value { widget: 1, text: String::new() })
        );
        assert_eq!(of(&adding("", &["Tea", "Eggs"]), &added), None);

        let both = || screen("", "", &["Milk", "Eggs"]);
        let removed = step(both(), 5, screen("", "", &["Eggs"]));
        assert_eq!(of(&step(both(), 7, both()), &removed), text("Eggs", 0, Some(0)));
    }

    #[test]
    fn wording_counts_unless_it_varies_on_its_own() {
        let noting = |note| step(screen("", "", &[]), 2, screen("", note, &[]));
        assert_eq!(assertion(&noting(""), &noting("Saved"), &Masks::new()), text("Saved", 1, None));
        assert_eq!(assertion(&noting("Failed"), &noting(""), &Masks::new()), text("Failed", 0, Some(0)));
        let masks = Masks::from([screen("", "", &[]).screen().selectors()[3].clone()]);
        assert_eq!(assertion(&noting("Failed"), &noting("Saved"), &masks), None);
    }
}
