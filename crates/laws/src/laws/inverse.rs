//! An action and its inverse restore the screen: Next and Previous, a switch twice, Undo after a row came or went,
//! and Redo after that.
//!
//! Each is a convention. A switch may have side effects, and a pager may snap to whole weeks.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::text::{collapsed, count};
use tracelode_core::trace::{Assertion, Flags, Id, Region, quoted};
use tracelode_core::words::Meaning;

use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::{Value, View};

static STEP_BACK: Law = Law::convention("step_back", "it does not lead back");
static TOGGLE: Law = Law::convention("toggle_back", "switching back does not restore the rows");
static UNDO: Law = Law::convention("undo", "the undo does not restore the rows");
static REDO: Law = Law::convention("redo", "the redo does not restore the rows");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let (first, second) = (trail.ago(1)?, trail.now());
    if trail.has_scrolled || !first.has_stayed() || !second.has_stayed() || first.before.has_content_of(&first.after) {
        return None;
    }
    // A pop-up may cover the rows.
    if second.target.is_some()
        && !matches!(second.act, Act::Undo | Act::Redo)
        && !second.after.has_selector(second.site())
    {
        return None;
    }
    let (law, origin) = match (first.act, second.act) {
        (Act::Next, Act::Previous) | (Act::Previous, Act::Next) => (&STEP_BACK, &*first.before),
        (Act::Toggle, Act::Toggle) if is_same_switch(first, second) && !has_news(first, second) => {
            (&TOGGLE, &*first.before)
        }
        (Act::Destroy | Act::Duplicate | Act::Create, Act::Undo) if second.has_effect() => {
            // A step that changed no row leaves an earlier one to be undone.
            (&UNDO, trail.origin(1).filter(|origin| difference(origin, &first.after).is_some())?)
        }
        (Act::Undo, Act::Redo) if second.has_effect() => (&REDO, &*first.before),
        _ => return None,
    };
    // Only rows are compared: a breadcrumb or a status line may rightly tell of the last action.
    let failure = difference(origin, &second.after).map(|(text, times)| Failure {
        expected: format!("The {} takes back the {}.", second.control(), first.control()),
        got: format!(
            "{} is shown {}, instead of {}.",
            quoted(&text),
            count(second.after.times_shown(&text), "time"),
            count(times, "time")
        ),
        assertion: Assertion::Text { text, min: times, max: Some(times), widget: None },
    });
    checks.add(law, if law == &STEP_BACK { "" } else { second.site() }, failure);
    Some(())
}

/// Whether rows came that a switch in another row cannot have brought, as they do in a feed.
fn has_news(first: &Turn, second: &Turn) -> bool {
    let known = FxHashSet::from_iter(row_texts(&first.before));
    first.target.is_some_and(|idx| first.before.is_listed(idx))
        && row_texts(&second.after).any(|it| !known.contains(it))
}

fn is_same_switch(first: &Turn, second: &Turn) -> bool {
    let key = |turn: &Turn| Some(turn.before.field_around(turn.target?)?.key);
    let is_on = |turn: &Turn| turn.target.is_some_and(|idx| turn.before.has(idx, Flags::CHECKED));
    // A radio button or a tab stays on.
    let is_back = key(first).and_then(|key| Some(first.before.field(key)?.value == second.after.field(key)?.value));
    // A switch for all rows does not know which of them were on.
    let is_for_all = first.target.is_some_and(|idx| first.before.says(idx).has(Meaning::All));
    let others = |view: &View| {
        let switches =
            view.fields().iter().filter(|it| matches!(it.value, Value::Switch(_)) && Some(it.key) != key(first));
        Vec::from_iter(
            switches.map(|it| (it.value.clone(), view.screen().row_around(it.idx).map(|row| view.text(row)))),
        )
    };
    !is_for_all
        && key(first) == key(second)
        && is_on(first) != is_on(second)
        && is_back == Some(true)
        && others(&first.before) == others(&first.after)
}

/// A text of a row that the screens show a different number of times, and how often the first does.
fn difference(origin: &View, now: &View) -> Option<(String, usize)> {
    let mut balance = FxHashMap::<Id, isize>::default();
    for (view, sign) in [(origin, 1), (now, -1)] {
        row_texts(view).for_each(|text| *balance.entry(Id::of(text)).or_default() += sign);
    }
    let text = collapsed(row_texts(origin).chain(row_texts(now)).find(|text| balance[&Id::of(text)] != 0)?);
    let times = origin.times_shown(&text);
    Some((text, times))
}

fn row_texts(view: &View) -> impl Iterator<Item = &str> {
    let is_in_row = |idx: usize| {
        view.is_listed(idx) && !view.screen().is_field(idx) && view.screen().region_around(idx, Region::Menu).is_none()
    };
    view.content()
        .iter()
        .filter(move |(idx, _)| is_in_row(*idx))
        .filter_map(|&(idx, _)| view.widgets()[idx].text.as_deref())
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::{Assertion, Capture};

    use crate::sketch::{Run, page};

    fn list(rows: &[&str], switch: &str) -> Capture {
        let rows = String::from_iter(rows.iter().map(|row| format!("\n  li \"{row}\"")));
        let buttons =
            String::from_iter(["Previous", "Next", "Remove", "Undo", "Redo"].map(|it| format!("\n button #{it}")));
        page("/", &format!("body{buttons}\n checkbox #done {switch}\n ul{rows}"))
    }

    #[test]
    fn a_feed_may_bring_rows_while_one_of_them_is_ticked() {
        let feed = |state: &str, rest: &str| {
            page("/", &format!("body\n ul\n  li \"a\"\n   checkbox #star {state}\n  li \"{rest}\""))
        };
        let twice = |rest| Run::on(feed("", "b")).click("star", feed("+checked", rest)).click("star", feed("", rest));
        assert_eq!(["b", "a", "c"].map(|rest| twice(rest).held("toggle_back")), [Some(true), Some(false), None]);
    }

    #[test]
    fn an_inverse_restores_the_rows() {
        for (law, first, second, switch) in [
            ("step_back", "Next", "Previous", ""),
            ("undo", "Remove", "Undo", ""),
            ("redo", "Undo", "Redo", ""),
            ("toggle_back", "done", "done", "+checked"),
        ] {
            let back =
                |rows| Run::on(list(&["a", "b"], "")).click(first, list(&["a"], switch)).click(second, list(rows, ""));
            assert_eq!(back(&["a", "b"]).held(law), Some(true), "{law}");
            let run = back(&["a", "b", "b"]);
            assert_eq!(run.held(law), Some(false), "{law}");
            assert_eq!(
                run.failure().assertion,
                Assertion::Text { text: "b".into(), min: 1, max: Some(1), widget: None }
            );
        }
    }
}
