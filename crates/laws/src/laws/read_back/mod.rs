//! What was saved reads back, field by field: in the form, in the record's row and on its own page, and after a reload.
//! What was cancelled or undone does not.
//!
//! Only the last write is followed, since a later one may rightly change the record. An app may format a value as it
//! likes, so a field fails only if it is blank, cut short or back at its old value.

mod reading;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tracelode_core::trace::{Assertion, Flags, Id};
use tracelode_core::words::Meaning;

use self::reading::{Reading, Shown, readings};
use super::Detector;
use crate::act::{Act, is_paged};
use crate::check::{Checks, Failure, Law};
use crate::trail::{Entry, Trail, Turn};
use crate::view::{Value, View, plain};

static SAVED: Law = Law::strict("reads_back", "what was saved does not read back");
static RELOADED: Law = Law::convention("survives_reload", "what was saved is lost by a reload");
static CANCELLED: Law = Law::convention("cancel_discards", "an edit that was cancelled is kept");
static UNDONE: Law = Law::convention("undo_restores", "an edit that was undone is kept");

#[derive(Default)]
pub(super) struct ReadBack {
    record: Option<Record>,
}

struct Record {
    law: &'static Law,
    /// Each has the value that is expected, and as `original` the one that it must not fall back to.
    entries: Vec<Entry>,
}

impl Detector for ReadBack {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let turn = trail.now();
        self.record = next_record(self.record.take(), turn);
        let Some(record) = &self.record else { return };
        let mut own = readings(&turn.after, &record.entries).filter(|it| record.is_shown_in(it, &turn.after));
        // Two rows with the same name cannot be told apart.
        let (Some(reading), None) = (own.next(), own.next()) else { return };
        if !turn.has_stayed() || matches!(turn.act, Act::Launch | Act::Submit) || record.is_new(&reading, &turn.before)
        {
            record.check(&reading, checks);
        }
    }
}

fn next_record(last: Option<Record>, turn: &Turn) -> Option<Record> {
    let is_closed = !turn.form.iter().any(|entry| turn.after.field(entry.field.key).is_some());
    let entries = || turn.form.iter().filter(|entry| !is_for_adding(turn, entry));
    let discards = || turn.target.is_some_and(|idx| turn.before.says(idx).has(Meaning::Discard));
    match turn.act {
        _ if turn.is_query() => last,
        Act::Submit if turn.target.is_some_and(|idx| turn.before.says(idx).has(Meaning::Send)) => None,
        Act::Submit if turn.has_effect() && !turn.form.is_empty() && !is_refused(turn, is_closed) => {
            Some(Record { law: &SAVED, entries: entries().cloned().collect() })
        }
        Act::Cancel if is_closed && discards() && turn.form.iter().any(Entry::is_edited) => {
            Some(Record { law: &CANCELLED, entries: entries().map(reverted).collect() })
        }
        // It may answer no to a question about that write, or keep a draft.
        Act::Cancel if turn.form.is_empty() || turn.form.iter().any(Entry::is_edited) => None,
        Act::Undo if turn.has_effect() => {
            // In a form that is still open, it may undo only the typing.
            let is_open = |record: &Record| record.entries.iter().any(|it| turn.before.field(it.field.key).is_some());
            let saved = last.filter(|it| it.law == &SAVED && !is_open(it))?;
            Some(Record { law: &UNDONE, entries: saved.entries.iter().map(reverted).collect() })
        }
        Act::Launch => last.filter(|it| it.law == &SAVED).map(|it| Record { law: &RELOADED, ..it }),
        // A browser shows a page from its history as it was.
        Act::Back => None,
        // A field outside a form may save itself.
        Act::Edit | Act::Toggle => {
            last.filter(|_| turn.target.zip(turn.before.search_field()).is_some_and(|(idx, it)| idx == it.idx))
        }
        act => last.filter(|_| !act.may_write()),
    }
}

/// Whether the app shows an error, or says something new beside a form that has lost all its edits.
fn is_refused(turn: &Turn, is_closed: bool) -> bool {
    let (view, said) = (&turn.after, FxHashSet::from_iter(turn.before.content().iter().map(|it| it.1)));
    let is_reset = turn.form.iter().all(|it| view.field(it.field.key).is_none_or(|now| now.value == it.original));
    let is_news = |(idx, text): &(usize, Id)| !said.contains(text) && view.field_around(*idx).is_none();
    (0..view.widgets().len()).any(|idx| view.screen().is_error(idx))
        || !is_closed && is_reset && view.content().iter().any(is_news)
}

/// Whether a field only serves to add something, such as a tag, and so is no part of the record. It suggests choices, or
/// has an Add button of its own.
fn is_for_adding(turn: &Turn, entry: &Entry) -> bool {
    let (view, idx) = (&turn.before, entry.field.idx);
    let within = |around: usize| turn.form.iter().filter(move |it| view.subtree(around).contains(&it.field.idx));
    // One field, or a name with its value.
    let is_part = |&around: &usize| within(around).count() < turn.form.len().min(3);
    let adds = |at: usize| view.class(at) != "a" && view.screen().is_control(at) && view.says(at).has(Meaning::Create);
    let suggests = view.class(idx) == "combobox"
        || view.has(idx, Flags::EXPANDED)
        || view.class(idx) == "input" && view.has(idx, Flags::CLICKABLE);
    let part = view.screen().upwards(idx).take_while(is_part).last();
    entry.field.value.text().is_some() && part.is_some_and(|part| suggests || view.subtree(part).any(adds))
}

fn reverted(entry: &Entry) -> Entry {
    let mut entry = entry.clone();
    std::mem::swap(&mut entry.field.value, &mut entry.original);
    entry
}

impl Record {
    /// Whether more of its names are there than not, as they are or as they were.
    fn is_shown_in(&self, reading: &Reading, view: &View) -> bool {
        let vote = |(entry, shown): (&Entry, &Option<Shown>)| {
            let (name, shown) =
                (entry.field.value.text().filter(|it| it.chars().any(char::is_alphabetic))?, shown.as_ref()?);
            let text = shown.text();
            let is_old = !text.is_empty() && Some(text.as_str()) == entry.original.text();
            // A form with the old name may be a fresh one, with its defaults.
            Some(if text == name {
                1
            } else if is_old {
                i32::from(!shown.is_field)
            } else {
                -1
            })
        };
        let votes = Vec::from_iter(self.entries.iter().zip(&reading.values).filter_map(vote));
        let has_new_name = |(entry, shown): (&Entry, &Option<Shown>)| {
            shown.as_ref().is_some_and(|it| it.value == entry.field.value && it.text().contains(char::is_alphabetic))
        };
        // A row with only the old name may be a namesake, while the record is on another page.
        let is_known = self.entries.iter().zip(&reading.values).any(has_new_name) || !is_paged(view);
        is_known && votes.first() != Some(&-1) && votes.iter().sum::<i32>() > 0
    }

    /// Whether the app has just written it. A form that was open already is the user's, whose buttons may fill it in.
    fn is_new(&self, reading: &Reading, before: &View) -> bool {
        let texts = |reading: &Reading| Vec::from_iter(reading.values.iter().flatten().map(Shown::text));
        let is_open = |old: &Reading| reading.is_form() && old.is_form() && self.is_shown_in(old, before);
        !readings(before, &self.entries).any(|old| texts(&old) == texts(reading) || is_open(&old))
    }

    fn check(&self, reading: &Reading, checks: &mut Checks) {
        for (entry, shown) in self.entries.iter().zip(&reading.values) {
            let (Some(shown), Some(site)) = (shown, entry.field.names.first()) else { continue };
            let Some(holds) = agrees(entry, shown).filter(|_| self.law == &SAVED || entry.is_edited()) else {
                continue;
            };
            let (label, value) = (&entry.field.label, entry.field.value.in_words());
            checks.expect(self.law, site, holds, || Failure {
                expected: match self.law {
                    law if law == &SAVED => format!("{label} reads {value}, as it was saved."),
                    law if law == &RELOADED => format!("{label} still reads {value} after a reload."),
                    law if law == &CANCELLED => format!("{label} still reads {value}, since the edit was cancelled."),
                    _ => format!("{label} reads {value} again, since the edit was undone."),
                },
                got: format!("{} shows {}.", reading.place, shown.value.in_words()),
                assertion: assertion(&entry.field.value, shown),
            });
        }
    }
}

/// `None` if the difference may be one of format.
fn agrees(Entry { field, original }: &Entry, shown: &Shown) -> Option<bool> {
    let parts = |value: &Value| match value {
        Value::Text(text) => vec![text.clone()],
        Value::Choice(options) => options.clone(),
        Value::Switch(is_on) => vec![is_on.to_string()],
    };
    let (text, saved) = (shown.text(), parts(&field.value));
    match (&field.value, &shown.value) {
        _ if field.value == shown.value => Some(true),
        (Value::Switch(_), Value::Switch(_)) => Some(false),
        // Blank stands for off, unless other rows have signs for both states.
        (Value::Switch(is_on), value) if value.is_blank() => {
            (shown.other_values > usize::from(!is_on)).then_some(false)
        }
        (Value::Switch(_), _) => None,
        (value, _) if plain(&parts(value).concat()).is_empty() => (*original == shown.value).then_some(false),
        (_, value) if value.is_blank() => (shown.is_field || shown.other_values > 0).then_some(false),
        (Value::Choice(options), _) if options.len() > 1 => {
            let kept = options.iter().filter(|option| text.contains(option.as_str())).count();
            (kept > 0 && !is_abridged(&text)).then_some(kept == options.len())
        }
        _ if plain(&text) == plain(&saved.concat()) => Some(true),
        _ if text.parse::<f64>().is_ok_and(|number| saved.concat().parse() == Ok(number)) => Some(true),
        _ if text == parts(original).iter().join(", ") => Some(false),
        // A number may be rounded, and a cell has only so much room.
        _ => (shown.is_field && text.parse::<f64>().is_err() && saved.concat().starts_with(&text)).then_some(false),
    }
}

fn is_abridged(text: &str) -> bool {
    text.contains(['…', '+']) || text.contains("...")
}

fn assertion(expected: &Value, shown: &Shown) -> Assertion {
    let widget = shown.idx;
    match (expected, shown.is_field) {
        (Value::Text(text), true) => Assertion::Value { widget, text: text.clone() },
        (&Value::Switch(is_checked), true) => Assertion::Checked { widget, is_checked },
        (Value::Choice(options), true) => Assertion::Value { widget, text: options.join(", ") },
        (Value::Text(text), false) if !text.is_empty() => {
            Assertion::Contains { text: text.clone(), widget: Some(widget) }
        }
        _ => Assertion::Differs { widget },
    }
}
