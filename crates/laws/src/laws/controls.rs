//! A control that worked does not go dead or vanish.
//!
//! Many controls rightly do nothing at times, such as the current tab. So only those are judged whose effect is certain:
//! Next and Previous while they are enabled, a row's command to remove or duplicate, and a menu's current choice.

use rustc_hash::FxHashSet;
use tracelode_core::trace::{Assertion, Flags, Id, Input, Region, label, quoted};
use tracelode_core::words::Meaning;

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::{View, plain};

static STEPS: Law = Law::strict("steps_on", "it stops working");
static COMMAND: Law = Law::strict("command_works", "the command does nothing");
static STAYS: Law = Law::strict("control_stays", "a button vanishes");

#[derive(Default)]
pub(super) struct Controls {
    /// The Next and Previous buttons that have had an effect.
    worked: FxHashSet<Id>,
    /// Those of them that have then done nothing, each with its screen.
    dead: FxHashSet<Id>,
}

impl Detector for Controls {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let turn = trail.now();
        let Some(target) = turn.target.filter(|&idx| turn.has_stayed() && turn.before.has(idx, Flags::ENABLED)) else {
            return;
        };
        if matches!(turn.act, Act::Next | Act::Previous) {
            self.steps_on(turn, target, checks);
        } else if let Some(opener) = trail.ago(1).filter(|opener| opener.has_opened(turn))
            && turn.before.screen().region_around(target, Region::Menu).is_some()
        {
            menu_entry(opener, turn, target, checks);
        }
    }
}

impl Controls {
    fn steps_on(&mut self, turn: &Turn, target: usize, checks: &mut Checks) {
        let (view, control) = (&turn.before, Id::of(turn.site()).then((turn.act == Act::Next).into()));
        let is_dead = !turn.has_effect()
            && self.worked.contains(&control)
            && has_inverse(view, target, turn.act)
            && !may_be_at_end(view, target);
        // A device may lose one event.
        let is_dead_again = is_dead && !self.dead.insert(control.then(view.capture.layout.content_hash().0));
        if is_dead_again || turn.has_effect() {
            self.worked.insert(control);
            let site = format!("{} {:?}", turn.site(), turn.act);
            checks.expect(&STEPS, &site, turn.has_effect(), || Failure {
                expected: format!("The {} moves on, as it did before.", turn.control()),
                got: "Nothing changes, though it is enabled.".into(),
                assertion: Assertion::Changes,
            });
        }
    }
}

/// A link to an article may have the same word. A pager's two buttons have at most one control between them.
fn has_inverse(view: &View, button: usize, act: Act) -> bool {
    let inverse = if act == Act::Next { Act::Previous } else { Act::Next };
    let is_button = |&idx: &usize| view.has(idx, Flags::CLICKABLE);
    let earlier = (0..button).rev().filter(is_button).take(2);
    let later = (view.subtree(button).end..view.widgets().len()).filter(is_button).take(2);
    earlier.chain(later).any(|idx| Act::of(&Input::Touch(idx), view) == inverse)
}

/// A list of pages or of matches has an end, at which not every app disables the button.
fn may_be_at_end(view: &View, button: usize) -> bool {
    let is_about_search =
        |idx: usize| view.says(idx).has(Meaning::Rows) || view.screen().meanings(idx).has(Meaning::Search);
    let siblings = view.screen().upwards(button).nth(2).map_or(0..0, |around| view.subtree(around));
    view.total().is_some()
        || view.screen().upwards(button).take(1).any(is_about_search)
        || siblings.into_iter().any(|idx| view.is_page_number(idx))
}

fn menu_entry(opener: &Turn, turn: &Turn, target: usize, checks: &mut Checks) -> Option<()> {
    let caption = plain(label(&turn.before.capture.layout, target)?);
    // A row's own menu always has something to act on.
    if matches!(turn.act, Act::Destroy | Act::Duplicate) && opener.before.is_listed(opener.target?) {
        // The opener may itself have changed the screen, as by selecting a row.
        let kept = FxHashSet::from_iter(turn.before.content().iter().map(|it| it.1));
        let is_idle = turn.after.content().len() == opener.before.content().len()
            && turn.after.content().iter().all(|it| kept.contains(&it.1))
            && turn.after.widgets().len() >= opener.before.widgets().len()
            && turn.after.screen().messages().next().is_none();
        checks.expect(&COMMAND, &caption, !is_idle, || Failure {
            expected: format!("The {} changes the list.", turn.control()),
            got: "The menu closes, and all is as before.".into(),
            assertion: Assertion::Differs { widget: 0 },
        });
    } else if turn.before.has(target, Flags::SELECTED) {
        // Such a button shows the current choice.
        let button = label(&opener.before.capture.layout, opener.target?).filter(|it| plain(it) == caption)?;
        let is_there = turn.after.has_selector(opener.site());
        checks.expect(&STAYS, opener.site(), is_there || turn.after.times_shown(button) > 0, || Failure {
            expected: format!("Choosing {} again changes nothing.", quoted(&turn.before.text(target))),
            got: format!("The {} is gone.", opener.control()),
            assertion: Assertion::Contains { text: button.to_owned(), widget: None },
        });
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing, page};

    #[test]
    fn previous_goes_on_while_it_is_enabled() {
        let week = |title: &str, state: &str| {
            page("/", &format!("body\n h2 \"{title}\"\n button \"‹\" {state}\n button \"›\""))
        };
        let once = |state| Run::on(week("May", "")).click("‹", week("April", state)).click("‹", week("April", state));
        assert_eq!(once("").held("steps_on"), None);
        let again = |state| once(state).click("‹", week("April", state));
        assert_eq!([again("").held("steps_on"), again("-enabled").held("steps_on")], [Some(false), None]);
        let article = |title: &str| page("/", &format!("body\n a \"Next steps\"\n h2 \"{title}\""));
        let twice = Run::on(article("Home")).click("Next steps", article("More")).click("Next steps", article("More"));
        assert_eq!(twice.click("Next steps", article("More")).held("steps_on"), None);
        let first = || listing("", &["Ann|Leeds"], "1 to 1 of 2");
        let run =
            Run::on(listing("", &["Bob|York"], "2 to 2 of 2")).click("Previous", first()).click("Previous", first());
        assert_eq!(run.click("Previous", first()).held("steps_on"), None);
    }

    #[test]
    fn a_rows_command_does_something() {
        let list = |more: &str| page("/", &format!("body\n ul\n  li \"a\"\n   button #more{more}"));
        let remove =
            |after| Run::on(list("")).click("more", list("\n menu\n  button \"Remove\"")).click("Remove", after);
        assert_eq!(remove(page("/", "body\n ul")).held("command_works"), Some(true));
        assert_eq!(remove(list("")).held("command_works"), Some(false));
    }

    #[test]
    fn the_current_choice_leaves_its_button() {
        let bar = |more: &str| page("/", &format!("body\n button #mode \"Tree ▾\"{more}"));
        let choose =
            |after| Run::on(bar("")).click("mode", bar("\n menu\n  button \"Tree\" +selected")).click("Tree", after);
        assert_eq!(choose(bar("")).held("control_stays"), Some(true));
        assert_eq!(choose(page("/", "body")).held("control_stays"), Some(false));
    }
}
