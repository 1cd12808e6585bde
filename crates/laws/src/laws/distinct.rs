//! A list of links that a step brings up, such as a pop-up or the results of a search, names each item once.
//!
//! Two records may have one name. So tables and a phone's lists are left out, as is all that follows the user's own
//! writes, and a list in which most names repeat.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Assertion, Flags, quoted};

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;
use crate::view::{List, View};

static DISTINCT: Law = Law::strict("distinct", "an item is listed more than once");

#[derive(Default)]
pub(super) struct Distinct {
    /// What the user typed, which may be any number of records by now.
    typed: FxHashSet<String>,
    has_copied: bool,
}

impl Detector for Distinct {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let (turn, view) = (trail.now(), &trail.now().after);
        self.typed.extend(turn.input.as_ref().and_then(|input| input.text()).map(collapsed));
        self.has_copied |= matches!(turn.act, Act::Duplicate | Act::Create);
        if self.has_copied || !turn.has_stayed() || !turn.has_effect() || turn.act.may_write() && !turn.is_query() {
            return;
        }
        let old = FxHashSet::from_iter(
            turn.before.lists().iter().filter(|it| !it.rows.is_empty()).map(|list| turn.before.selector(list.idx)),
        );
        for list in view.lists().iter().filter(|list| !old.contains(view.selector(list.idx)) && is_of_links(view, list))
        {
            let times = list.texts().counts();
            if times.values().filter(|&&times| times == 1).count() * 2 <= times.len() {
                continue;
            }
            let twin = list.rows.iter().find(|row| times[row.text.as_str()] > 1 && !self.typed.contains(&row.text));
            let failure = twin.map(|row| {
                let name = view.subtree(row.idx).rev().find_map(|idx| view.widgets()[idx].text.clone());
                Failure {
                    expected: "Each item is listed once.".into(),
                    got: format!("{} is listed {} times.", quoted(&row.text), times[row.text.as_str()]),
                    assertion: Assertion::Text {
                        text: name.unwrap_or_default(),
                        min: 1,
                        max: Some(1),
                        widget: Some(list.idx),
                    },
                }
            });
            checks.add(&DISTINCT, view.selector(list.idx), failure);
        }
    }
}

/// Whether each row is one link with a name, and the list is not itself in a row.
fn is_of_links(view: &View, list: &List) -> bool {
    let is_link = |row: usize| {
        let controls = view.subtree(row).filter(|&idx| view.has(idx, Flags::CLICKABLE));
        controls.exactly_one().is_ok_and(|idx| view.class(idx) == "a")
    };
    let is_named = |text: &str| text.chars().any(char::is_alphabetic);
    let has_text = |row: usize| view.subtree(row).any(|idx| view.widgets()[idx].text.is_some());
    list.headers.is_empty()
        && view.screen().row_around(list.idx).is_none()
        && list.rows.iter().all(|row| is_link(row.idx) && is_named(&row.text) && has_text(row.idx))
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, page};

    #[test]
    fn a_pop_up_lists_each_item_once_unless_the_user_made_it_twice() {
        let open = |typed: &str, names: &[&str]| {
            let links = String::from_iter(names.iter().map(|name| format!("\n  li\n   a \"{name}\"")));
            let start = "body\n input #name\n button \"More\"";
            Run::on(page("/", start))
                .fill("name", typed)
                .click("More", page("/", &format!("{start}\n ul{links}")))
                .held("distinct")
        };
        assert_eq!(open("", &["Ann", "Bob", "Cy"]), Some(true));
        assert_eq!(open("", &["Ann", "Bob", "Cy", "Ann"]), Some(false));
        assert_eq!(open("Ann", &["Ann", "Bob", "Cy", "Ann"]), Some(true));
        assert_eq!(open("", &["Open", "Open", "Shut", "Shut"]), None);
    }
}
