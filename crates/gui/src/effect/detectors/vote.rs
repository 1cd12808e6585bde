//! The trees before and after a step differ as they usually do. The pipeline `anomalies` holds that vote.

use rustc_hash::FxHashSet;
use tracelode_core::trace::Assertion;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::timeline::PriorFinding;
use crate::effect::view::View;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Sent, expectations: &[&VOTE], learn: |scenes, _| Box::new(Vote::learn(scenes)) };

/// The topic is the id of the vote's finding.
static VOTE: Expectation = Expectation {
    name: "vote",
    basis: Basis::Flagged,
    symptom: Symptom::Other,
    excuses: |aspect| aspect.is_given() || aspect == Aspect::Draft,
};

struct Vote(FxHashSet<Name>);

impl Vote {
    fn learn(scenes: &[Scene<'_>]) -> Self {
        let flagged = scenes.iter().filter_map(|scene| scene.step.flagged);
        Vote(flagged.filter_map(|it| if let PriorFinding::Vote(id) = it { Some(id) } else { None }).collect())
    }
}

/// Whether the step only takes away what another control has just brought up, as any click beside an open menu does.
fn dismisses(scene: &Scene<'_>) -> bool {
    let timeline = scene.app.timeline;
    let opener = timeline.back_from(scene.at).nth(1).filter(|&at| timeline.steps[at].selector != scene.step.selector);
    let Some(closed) = opener.and_then(|at| timeline.before(at)) else { return false };
    let controls =
        |view: &View| FxHashSet::from_iter(view.everything().filter(|it| it.is_control).map(|it| it.selector));
    let [closed, before, after] = [closed, scene.before, scene.after].map(controls);
    scene.before.route == scene.after.route
        && after.len() < before.len()
        && after.is_subset(&before)
        && before.difference(&after).all(|gone| !closed.contains(gone))
}

impl Detector for Vote {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        // The vote saw the first look at the screen, even if that was too early.
        let is_final = scene.app.timeline.after(scene.at).is_some_and(|view| std::ptr::eq(view, scene.after));
        match scene.step.flagged {
            None => self.0.iter().for_each(|&id| say(VOTE.of(id), true)),
            Some(PriorFinding::Vote(id)) if is_final && !scene.is_disturbed() && !dismisses(scene) => {
                say(VOTE.of(id), false)
            }
            Some(_) => {}
        }
    }

    fn contrast(&self, _: Claim, usual: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let route = (usual.after.route != odd.after.route).then(|| usual.assert_route());
        Contrast::default().asserting(route.or(odd.is_inert.then_some(Assertion::Changes)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{failures, unexcused};
    use super::ENTRY;

    #[test]
    fn a_flagged_step_fails_unless_its_screen_was_still_loading() {
        let run = "
            Main [go]
            go > Main [go] title=a
            go vote > Main [go] title=b
            go > Main [go] ~
            go vote > Main [go] title=c";
        assert_eq!(failures(&ENTRY, run), ["2 vote"]);
    }

    #[test]
    fn a_click_beside_an_open_menu_may_close_it() {
        let run = |after: &str| {
            format!("Main [go] [more]\ngo > Main [go] [more]\nmore > Main [go] [more] [copy]\ngo vote > {after}")
        };
        assert_eq!(failures(&ENTRY, &run("Main [go] [more]")), [""; 0]);
        assert_eq!(failures(&ENTRY, &run("Main [go]")), ["3 vote"]);
    }

    #[test]
    fn typing_what_a_field_holds_and_coming_back_to_a_draft_have_an_excuse() {
        let typed = "Main [go] {note=}\nnote<a > Main [go] {note=a}\n";
        let detour = "go > Next [up]\nup";
        let usual = format!("{typed}Main [go] {{note=}}\n{detour} > Main [go] {{note=}}\n").repeat(3);
        let unexcused = |odd: &str| unexcused(&ENTRY, &format!("{usual}{typed}{odd}"));
        assert_eq!(unexcused("note<a vote > Main [go] {note=a}"), 0);
        assert_eq!(unexcused("note<b vote > Main [go] {note=a}"), 1);
        assert_eq!(unexcused(&format!("{detour} vote > Main [go] {{note=a}}")), 0);
        assert_eq!(unexcused(&format!("{detour} vote > Main [go] {{note=}} title=b")), 1);
    }
}
