//! A search or filter that is submitted takes effect as it was written: the form neither falls back to what it held
//! before, nor cuts a text short.
//!
//! It is wrong where a form rewrites a query in a shorter form that means the same.

use tracelode_core::trace::Assertion;

use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Entry, Trail};
use crate::view::Value;

static APPLIES: Law = Law::strict("query_applies", "the query falls back to the old one");
static WHOLE: Law = Law::strict("query_whole", "the query is cut short");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = Some(trail.now()).filter(|turn| turn.act == Act::Submit && turn.has_stayed() && turn.has_effect())?;
    let view = &turn.after;
    // With neither, the form holds a record.
    if view.table().is_none() && view.total().is_none() || view.screen().messages().next().is_some() {
        return None;
    }
    let site =
        turn.before.selector(turn.before.common_ancestor(turn.form.first()?.field.idx, turn.form.last()?.field.idx)?);
    for entry @ Entry { field, original } in turn.form.iter().filter(|entry| entry.is_edited()) {
        let Some(now) = view.field(field.key) else { continue };
        if let (Some(typed), Some(shown)) = (field.value.text(), now.value.text())
            && !shown.is_empty()
            && now.value != *original
            && field.is_search
        {
            let is_cut = typed.starts_with(shown) && typed != shown;
            checks.expect(&WHOLE, site, !is_cut, || Failure {
                expected: format!("The search is for {}.", field.value.in_words()),
                got: format!("The field holds only {}.", now.value.in_words()),
                assertion: Assertion::Value { widget: now.idx, text: typed.to_owned() },
            });
        }
        // A field for a new condition is meant to be reset.
        if !is_unset(entry, turn.before.widgets().get(field.idx + 1).and_then(|first| first.text.as_deref())) {
            let is_unchanged =
                turn.form.iter().all(|it| view.field(it.field.key).is_some_and(|now| now.value == it.original))
                    || field.is_search && now.value == *original;
            let has_same_rows = turn.before.total().map(|it| it.total) == view.total().map(|it| it.total);
            checks.expect(&APPLIES, site, !(is_unchanged && has_same_rows), || Failure {
                expected: format!("The query is changed from {} to {}.", original.in_words(), field.value.in_words()),
                got: format!("It is {} again, with the same rows.", original.in_words()),
                assertion: match (view.total(), field.value.text()) {
                    (_, Some(text)) => Assertion::Value { widget: now.idx, text: text.to_owned() },
                    (Some(total), None) => Assertion::Differs { widget: total.idx },
                    (None, None) => Assertion::Differs { widget: 0 },
                },
            });
        }
    }
    Some(())
}

/// Whether it was blank, off, or at its first option.
fn is_unset(entry: &Entry, first_option: Option<&str>) -> bool {
    match &entry.original {
        Value::Choice(options) => options.first().map(String::as_str) == first_option || entry.original.is_blank(),
        Value::Switch(is_on) => !is_on,
        Value::Text(text) => text.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing};

    #[test]
    fn a_search_that_comes_back_cannot_be_cleared() {
        let clear = |after| Run::on(listing("york", &["Bob|York"], "1 row")).fill("search", "").click("Search", after);
        assert_eq!(clear(listing("", &["Ann|Leeds", "Bob|York"], "2 rows")).held("query_applies"), Some(true));
        assert_eq!(clear(listing("york", &["Bob|York"], "1 row")).held("query_applies"), Some(false));
    }

    #[test]
    fn a_query_is_not_cut_short() {
        let search = |shown| {
            Run::on(listing("", &["Bob|York"], "1 row"))
                .fill("search", "A & B")
                .click("Search", listing(shown, &[], "0 rows"))
        };
        assert_eq!(["A & B", "A", ""].map(|shown| search(shown).held("query_whole")), [Some(true), Some(false), None]);
    }
}
