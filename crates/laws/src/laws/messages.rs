//! A message goes when its cause does. What a table says while it is empty goes when its rows are back, and a form that
//! is opened afresh has no errors from the last time.
//!
//! Each is a convention, since a page may keep a log, and a form may show its errors from the start.

use tracelode_core::text::collapsed;
use tracelode_core::trace::{Assertion, Id, quoted};

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::View;

static EMPTY: Law = Law::convention("empty_message_goes", "the message of an empty table stays");
static ERROR: Law = Law::convention("error_goes", "an old error stays");

#[derive(Default)]
pub(super) struct Messages {
    /// The texts that came when the table lost its rows.
    of_emptiness: Vec<String>,
    /// The errors that the last submission brought up.
    errors: Vec<String>,
    /// A field of that form, once the form was cancelled.
    closed: Option<Id>,
}

impl Detector for Messages {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        if !trail.now().has_stayed() {
            *self = Messages::default();
        }
        self.emptiness(trail.now(), checks);
        self.errors(trail.now(), checks);
    }
}

impl Messages {
    fn emptiness(&mut self, turn: &Turn, checks: &mut Checks) -> Option<()> {
        let (old, new) = (turn.before.table().filter(|_| turn.has_stayed())?, turn.after.table()?);
        let is_prose = |idx: usize| {
            let is_count = turn.after.counts().iter().any(|count| count.idx == idx);
            !is_count && turn.after.screen().upwards(idx).all(|at| !turn.after.screen().is_control(at))
        };
        match (old.rows.is_empty(), new.rows.is_empty()) {
            (false, true) => self.of_emptiness = new_texts(turn, is_prose),
            (true, false) if !self.of_emptiness.is_empty() && old.headers.len() == new.headers.len() => {
                let texts = std::mem::take(&mut self.of_emptiness);
                // Some may be about the query, which can still be in force.
                let left = texts.first().filter(|_| texts.iter().all(|text| turn.after.times_shown(text) > 0));
                checks.add(&EMPTY, turn.after.selector(new.idx), left.map(|text| stale(text, "the rows are back")));
            }
            _ => {}
        }
        Some(())
    }

    fn errors(&mut self, turn: &Turn, checks: &mut Checks) {
        let view: &View = &turn.after;
        match (turn.act, self.closed.and_then(|key| view.field(key))) {
            (Act::Submit, _) => {
                let is_error = |idx: usize| view.screen().upwards(idx).take(2).any(|at| view.screen().is_error(at));
                (self.errors, self.closed) = (new_texts(turn, is_error), None);
            }
            (Act::Cancel, None) => {
                self.closed = turn.form.first().map(|it| it.field.key).filter(|&it| view.field(it).is_none())
            }
            (_, Some(field)) if !self.errors.is_empty() => {
                let left = self.errors.iter().find(|text| view.times_shown(text) > 0);
                checks.add(&ERROR, view.selector(field.idx), left.map(|text| stale(text, "the form is opened again")));
                (self.errors, self.closed) = Default::default();
            }
            _ => {}
        }
    }
}

fn new_texts(turn: &Turn, fits: impl Fn(usize) -> bool) -> Vec<String> {
    turn.new_texts().filter(|&(idx, _)| fits(idx)).map(|(_, text)| collapsed(text)).collect()
}

fn stale(text: &str, when: &str) -> Failure {
    Failure {
        expected: format!("{} is gone once {when}.", quoted(text)),
        got: "It is still shown.".into(),
        assertion: Assertion::Text { text: text.to_owned(), min: 0, max: Some(0), widget: None },
    }
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing, page};

    #[test]
    fn the_message_of_an_empty_table_goes_with_its_rows_back() {
        let back = |message| {
            let emptied = Run::on(listing("", &["Ann|Leeds"], "")).click("Next", listing("", &[], "Nothing found"));
            emptied.click("Previous", listing("", &["Ann|Leeds"], message)).held("empty_message_goes")
        };
        assert_eq!([back(""), back("Nothing found")], [Some(true), Some(false)]);
    }

    #[test]
    fn a_form_that_is_opened_again_has_no_old_error() {
        let form = |more: &str| {
            page("/", &format!("body\n dialog\n  input #name\n  button \"Save\"\n  button \"Cancel\"{more}"))
        };
        let error = "\n  p #error \"Required\"";
        let reopen = |more| {
            let closed = Run::on(form("")).click("Save", form(error)).click("Cancel", page("/", "body\n a \"Open\""));
            closed.click("Open", form(more)).held("error_goes")
        };
        assert_eq!([reopen(""), reopen(error)], [Some(true), Some(false)]);
    }
}
