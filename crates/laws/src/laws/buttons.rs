//! Buttons that stand side by side with different captions do different things to the same screen.
//!
//! It is a convention, since two commands can agree by chance. Those that leave, submit or page often do, and are left
//! out, as is a step that brings up nothing new.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Assertion, Id};

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;
use crate::view::View;

static DIFFER: Law = Law::convention("buttons_differ", "two buttons do the same");

#[derive(Default)]
pub(super) struct Buttons {
    /// For a screen and a bar on it, the button that was last pressed there and the screen that it led to.
    pressed: FxHashMap<(Id, usize), (String, Id)>,
}

impl Detector for Buttons {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let (turn, view) = (trail.now(), &trail.now().before);
        let is_button =
            |&idx: &usize| view.class(idx).to_lowercase().ends_with("button") && view.widgets()[idx].text.is_some();
        let Some(bar) = turn.target.filter(is_button).and_then(|idx| view.widgets()[idx].parent) else { return };
        let old = FxHashSet::from_iter(view.content().iter().map(|it| it.1));
        let has_news = turn.after.content().iter().any(|it| !old.contains(&it.1));
        // Two commands may share a dialog or a page, and ask there for what they act on.
        let has_news = has_news && turn.has_stayed() && turn.after.screen().signature() == view.screen().signature();
        if !matches!(turn.act, Act::Click | Act::Create | Act::Duplicate) || !has_news {
            return;
        }
        let (button, outcome) = (turn.control(), digest(&turn.after));
        let last = self.pressed.insert((digest(view), bar), (button.clone(), outcome));
        if let Some((other, its_outcome)) = last.filter(|(other, _)| *other != button) {
            checks.expect(&DIFFER, view.selector(bar), its_outcome != outcome, || Failure {
                expected: format!("The {button} does something else than the {other}."),
                got: "Both lead to the very same screen.".into(),
                assertion: Assertion::Differs { widget: 0 },
            });
        }
    }
}

fn digest(view: &View) -> Id {
    view.capture.layout.content_hash().then(Id::of(view.capture.activity.as_deref().unwrap_or_default()).0)
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, page};

    #[test]
    fn two_buttons_do_not_do_the_same() {
        let editor = |text: &str| {
            page("/", &format!("body\n div\n  button #a \"Upper\"\n  button #b \"Lower\"\n a \"Start\"\n p \"{text}\""))
        };
        let lower = |text| {
            Run::on(editor("Ab")).click("Upper", editor("AB")).click("Start", editor("Ab")).click("Lower", editor(text))
        };
        assert_eq!(["ab", "AB"].map(|text| lower(text).held("buttons_differ")), [Some(true), Some(false)]);
    }
}
