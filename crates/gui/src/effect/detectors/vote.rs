//! The trees before and after a step differ as they usually do. The pipeline `anomalies` holds that vote.

use rustc_hash::FxHashSet;
use tracelode_core::trace::Assertion;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::timeline::{Kind, PriorFinding};
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Sent, expectations: &[&VOTE], learn: |scenes, _| Box::new(Vote::learn(scenes)) };

/// The topic is the id of the vote's finding.
static VOTE: Expectation =
    Expectation { name: "vote", basis: Basis::Flagged, symptom: Symptom::Other, excuses: Aspect::is_given };

struct Vote(FxHashSet<Name>);

impl Vote {
    fn learn(scenes: &[Scene<'_>]) -> Self {
        let flagged = scenes.iter().filter_map(|scene| scene.step.flagged);
        Vote(flagged.filter_map(|it| if let PriorFinding::Vote(id) = it { Some(id) } else { None }).collect())
    }
}

/// Whether the user's own typing accounts for a rare outcome.
fn is_expected(scene: &Scene<'_>) -> bool {
    let retypes = scene.step.kind == Kind::Type
        && scene.is_inert
        && scene.target_before().is_some_and(|field| field.text == scene.step.typed);
    retypes || returns_to_draft(scene)
}

/// The screen is as the user left it, with a text in a field.
fn returns_to_draft(scene: &Scene<'_>) -> bool {
    let has_draft = scene.after.items.iter().any(|item| item.is_field() && scene.app.habits.was_typed(item.text));
    has_draft && scene.returns() && scene.resumed().is_some_and(|(_, left)| left.content == scene.after.content)
}

impl Detector for Vote {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        // The vote saw the first look at the screen, even if that was too early.
        let is_final = scene.app.timeline.after(scene.at).is_some_and(|view| std::ptr::eq(view, scene.after));
        match scene.step.flagged {
            None => self.0.iter().for_each(|&id| say(VOTE.of(id), true)),
            Some(PriorFinding::Vote(id)) if is_final && !scene.is_disturbed() && !is_expected(scene) => {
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
    use super::super::testing::failures;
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
    fn typing_what_a_field_holds_need_not_change_it() {
        let run = "
            Main {note=a}
            note<a vote > Main {note=a}
            note<b vote > Main {note=a}
            note<c > Main {note=c}
            note<d > Main {note=d}";
        assert_eq!(failures(&ENTRY, run), [r#"2 vote; {"kind":"changes"}"#]);
    }
}
