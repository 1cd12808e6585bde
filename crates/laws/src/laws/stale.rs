//! A name goes when its cause does. Once the only item of that name is renamed or removed, no title, heading or
//! breadcrumb has it any longer.
//!
//! Messages and rows are left out, since they may tell of the past.

use rustc_hash::FxHashSet;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Assertion, quoted};

use crate::act::{Act, is_paged};
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::View;

static RENAMED: Law = Law::strict("rename_shows", "the title keeps an old name");
static REMOVED: Law = Law::strict("removal_shows", "a link to a removed row stays");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = trail.now();
    match turn.act {
        Act::Submit if !turn.is_query() => renamed(turn, checks),
        // A row on another page may have the name too.
        Act::Destroy if turn.has_stayed() && !(turn.before.table().is_some() && is_paged(&turn.before)) => {
            removed(turn, checks)
        }
        _ => {}
    }
    Some(())
}

/// A window's title is the description of its root.
fn title(view: &View) -> &str {
    view.widgets().first().and_then(|root| root.description.as_deref()).unwrap_or_default()
}

fn renamed(turn: &Turn, checks: &mut Checks) {
    for entry in turn.form.iter().filter(|entry| entry.is_edited() && turn.after.field(entry.field.key).is_none()) {
        let Some((old, new)) = entry.original.text().zip(entry.field.value.text()) else { continue };
        let is_renamed = turn.after.times_shown(new) > 0 && turn.after.times_shown(old) == 0 && !new.contains(old);
        if is_renamed && old.chars().any(char::is_alphabetic) && title(&turn.before).contains(old) {
            checks.expect(&RENAMED, "title", !title(&turn.after).contains(old), || Failure {
                expected: format!("The title has the new name, {}.", quoted(new)),
                got: format!("It is still {}.", quoted(title(&turn.after))),
                assertion: Assertion::Text { text: title(&turn.after).to_owned(), min: 0, max: Some(0), widget: None },
            });
        }
    }
}

fn removed(turn: &Turn, checks: &mut Checks) {
    let (before, after) = (&turn.before, &turn.after);
    let texts = |view: &View, in_list: bool| {
        let placed = view.content().iter().filter(|(idx, _)| view.is_listed(*idx) == in_list);
        Vec::from_iter(placed.filter_map(|&(idx, _)| Some((idx, collapsed(view.widgets()[idx].text.as_ref()?)))))
    };
    let names = |view: &View, in_list| FxHashSet::from_iter(texts(view, in_list).into_iter().map(|it| it.1));
    let (listed, still_listed) = (names(before, true), names(after, true));
    let is_removed =
        |text: &str| listed.contains(text) && !still_listed.contains(text) && text.chars().any(char::is_alphabetic);
    // Only a link can lead to what is gone. A heading or a choice may name a kind of item.
    let is_link = |view: &View, idx: usize| view.screen().is_control(idx) && view.field_around(idx).is_none();
    let left = texts(after, false);
    for (idx, text) in texts(before, false).into_iter().filter(|(idx, text)| is_removed(text) && is_link(before, *idx))
    {
        let site = before.selector(idx);
        let is_left = left.iter().any(|(at, own)| *own == text && after.selector(*at) == site);
        checks.expect(&REMOVED, site, !is_left, || Failure {
            expected: format!("Nothing links to {} once it is removed.", quoted(&text)),
            got: "A link outside the list still does.".into(),
            assertion: Assertion::Text { text: text.clone(), min: 0, max: Some(0), widget: None },
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, page, table};

    #[test]
    fn the_title_follows_a_rename() {
        let rename = |title: &str| {
            let form = page("/", "body ~\"App: Old\"\n form\n  input #name \"Old\"\n  button \"Save\"");
            let after = page("/", &format!("body ~\"{title}\"\n a \"New\""));
            Run::on(form).fill("name", "New").click("Save", after).held("rename_shows")
        };
        assert_eq!([rename("App: New"), rename("App: Old")], [Some(true), Some(false)]);
    }

    #[test]
    fn no_link_leads_to_a_removed_row() {
        let tree =
            |crumb: &str, rows: &str| page("/", &format!("body\n a #crumb \"{crumb}\"\n button #remove\n ul{rows}"));
        let remove =
            |crumb| Run::on(tree("city", "\n  li \"city\"")).click("remove", tree(crumb, "")).held("removal_shows");
        assert_eq!([remove("root"), remove("city")], [Some(true), Some(false)]);
    }

    #[test]
    fn a_filter_may_offer_a_value_that_has_only_left_the_page() {
        let list = |row, more: &str| {
            page(
                "/",
                &format!("body\n a \"York\"\n button #remove\n a \"Clear filter\"{}{more}", table(&["Name|City", row])),
            )
        };
        let held =
            |button, more| Run::on(list("Ann|York", more)).click(button, list("Bob|Hull", more)).held("removal_shows");
        assert_eq!(
            [held("remove", ""), held("remove", "\n a \"Next\""), held("Clear filter", "")],
            [Some(false), None, None]
        );
    }
}
