//! No text shows what a script prints for a value that is missing or of the wrong type, such as `NaN`.
//!
//! It is wrong where an app talks about programs, so code, prose and a field's options are left out.

use std::sync::LazyLock;

use regex::Regex;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Assertion, quoted};

use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;

static RESIDUE: Law = Law::strict("no_residue", "a text shows a missing value");

/// A longer text is prose.
const MAX_WORDS: usize = 10;

/// `undefined` is also an adjective, which a sentence uses between other words.
static PRINTED: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"(^|[^\pL])NaN($|[^\pL]|[a-z]{1,2}$)",
        r"\[object [A-Z]\w*\]",
        r"Invalid [dD]ate$",
        r"<[\w.]+ object at 0x[0-9a-f]+>",
        r"(^|[^\pL ] ?)undefined($| ?[^\pL ])|[^\pL ]undefined|undefinedundefined",
    ];
    Regex::new(&patterns.join("|")).expect("the patterns are valid")
});

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let (turn, view) = (trail.now(), &trail.now().after);
    let typed = turn.input.as_ref().and_then(|input| input.text());
    for (idx, text) in turn.new_texts().filter(|&(_, text)| is_residue(text) && typed != Some(text)) {
        let is_telling = !view.is_verbatim(idx)
            && view.screen().upwards(idx).all(|at| view.class(at) != "option" && !view.screen().is_error(at));
        let failure = Failure {
            expected: "It shows a value, or nothing.".into(),
            got: format!("It shows {}.", quoted(text)),
            assertion: match view.screen().is_field(idx) {
                true => Assertion::Differs { widget: idx },
                false => Assertion::Text { text: collapsed(text), min: 0, max: Some(0), widget: None },
            },
        };
        if is_telling {
            // Widgets with one id come from one piece of code, wherever they stand.
            checks.add(&RESIDUE, view.widgets()[idx].id().unwrap_or(view.site(idx)), Some(failure));
        }
    }
    Some(())
}

fn is_residue(text: &str) -> bool {
    PRINTED.is_match(text) && text.split_whitespace().count() <= MAX_WORDS
}

#[cfg(test)]
mod tests {
    use super::is_residue;
    use crate::sketch::{Run, page};

    #[test]
    fn a_printed_value_is_told_from_a_word() {
        let printed = ["undefined", "Name: undefined", "1 to NaN of 9", "NaN%", "NaNpx", "[object Object]"];
        assert!(printed.into_iter().all(is_residue));
        assert!(
            !["Undefined", "It is undefined", "undefined behaviour", "NaNoWriMo", "Nan"].into_iter().any(is_residue)
        );
    }

    #[test]
    fn only_what_a_step_brings_up_outside_code_counts() {
        let with = |more: &str| page("/", &format!("body\n button #go{more}"));
        let held = |before, after| Run::on(with(before)).click("go", with(after)).held("no_residue");
        assert_eq!(held("", "\n p \"NaN\""), Some(false));
        assert_eq!([held("\n p \"NaN\"", "\n p \"NaN\""), held("", "\n code \"NaN\"")], [None, None]);
    }
}
