//! A link that a fresh page offers does not lead to a page that is not found.
//!
//! It is a convention, since a log may link to records that are gone.

use tracelode_core::trace::{Assertion, quoted};
use tracelode_core::words::{Meaning, Words};

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;
use crate::view::View;

static LEADS: Law = Law::convention("link_leads", "the link is dead");

#[derive(Default)]
pub(super) struct DeadLink {
    /// Whether the data may have changed since the page was loaded.
    is_stale: bool,
}

impl Detector for DeadLink {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let (turn, was_stale) = (trail.now(), self.is_stale);
        self.is_stale = match turn.act {
            // A browser shows a page from its history as it was.
            Act::Back => true,
            act => act != Act::Launch && turn.has_stayed() && (was_stale || act.may_write()),
        };
        let Some(link) = turn.target.filter(|&idx| turn.before.class(idx) == "a" && !turn.has_stayed()) else { return };
        if turn.act == Act::Click && !was_stale && refusal(&turn.before).is_none() && !is_refusal(&turn.control()) {
            let failure = refusal(&turn.after).map(|(widget, text)| Failure {
                expected: format!("The {} leads to a page.", turn.control()),
                got: format!("The page says {}.", quoted(text)),
                assertion: Assertion::Differs { widget },
            });
            checks.add(&LEADS, turn.before.selector(link), failure);
        }
    }
}

/// The first heading, or else the first text, if that says that there is no such page.
fn refusal(view: &View) -> Option<(usize, &str)> {
    let texts = || view.content().iter().filter_map(|&(idx, _)| Some((idx, view.widgets()[idx].text.as_deref()?)));
    let heading = texts().find(|&(idx, _)| view.class(idx) == "h1").or_else(|| texts().next());
    heading.filter(|(_, text)| is_refusal(text))
}

/// A record may have the number too, so it counts only where it stands alone or with the word for an error.
fn is_refusal(text: &str) -> bool {
    let meanings = Words::in_use().within(text);
    let has_status = text.split(|c: char| !c.is_alphanumeric()).any(|word| word == "404");
    meanings.has(Meaning::NotFound) || has_status && (text.trim() == "404" || meanings.has(Meaning::Error))
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, page};

    #[test]
    fn a_link_leads_somewhere_unless_its_page_is_stale() {
        let start = || page("/", "body\n a \"Ann\"\n button \"Delete\"");
        let to = |heading: &str| page("/ann", &format!("body\n h1 \"{heading}\""));
        let held = |heading| Run::on(start()).click("Ann", to(heading)).held("link_leads");
        assert_eq!(["Order 404", "404", "Page not found"].map(held), [true, false, false].map(Some));
        assert_eq!(Run::on(start()).click("Delete", start()).click("Ann", to("404")).held("link_leads"), None);
    }
}
