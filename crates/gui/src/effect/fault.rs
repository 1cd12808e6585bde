//! Names a fault by its place, its control and what goes wrong, and by nothing that depends on the runs that showed it.

use tracelode_core::trace::{Digest, Id};

use super::app::App;
use super::merge::Finding;
use super::names::Name;
use super::pool::Suspicion;
use super::scene::Scene;
use crate::judge::Basis;

/// Stands for the control where data is lost, since only a restart can show that.
const RESTART: &str = "restart";

/// What a finding's id calls an event. The arrow of Android's toolbar counts as the key whose job it does.
pub fn control_name<'a>(event: &'a str, label: &str) -> &'a str {
    if event.starts_with("touch ") && label.eq_ignore_ascii_case("navigate up") { "key BACK" } else { event }
}

/// What goes wrong. Chance decides which of several claims catches a fault, so those that go together have one symptom.
/// A fault with several is named after the first.
/// Ids are made from its name, here and in the pipeline `anomalies`, so that must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(super) enum Symptom {
    Hangs,
    NoEffect,
    #[strum(serialize = "screen")]
    WrongScreen,
    #[strum(serialize = "text")]
    WrongText,
    #[strum(serialize = "text")]
    WrongDefault,
    ExtraRow,
    LostEntry,
    #[strum(serialize = "row")]
    WrongRow,
    #[strum(serialize = "checks")]
    WrongChecks,
    HarmsSubject,
    HarmsOthers,
    #[strum(serialize = "order")]
    WrongOrder,
    #[strum(serialize = "count")]
    WrongCount,
    #[strum(serialize = "value")]
    WrongValue,
    HarmsValue,
    LostAtRestart,
    Stale,
    Twins,
    Missing,
    Disabled,
    Extra,
    Enabled,
    /// Only the vote saw it.
    Other,
}

impl Symptom {
    /// Whether a comparison of trees can describe it as well as a detector does.
    pub fn shows_in_tree(self) -> bool {
        matches!(self, Symptom::NoEffect | Symptom::WrongScreen | Symptom::Missing | Symptom::Disabled)
    }

    /// What a claim would have said, had the event been tried often enough.
    fn of_vote(odd: &Scene<'_>, usual: Option<&Scene<'_>>) -> Self {
        let app = odd.app;
        if app.noise.is_loading(odd.after) {
            Symptom::Hangs
        } else if odd.is_inert {
            Symptom::NoEffect
        } else if usual.is_some_and(|usual| !app.habits.belongs_together(usual.after, odd.after)) {
            Symptom::WrongScreen
        } else {
            Symptom::Other
        }
    }
}

/// Holds texts, since the numbers of names depend on the order in which screens were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Fault<'a> {
    symptom: Symptom,
    /// The widget that is wrong, if the symptom is about one.
    topic: &'a str,
    place: &'a str,
    /// A key mostly stands in for a button, and is pressed less often.
    is_key: bool,
    /// Empty if it is a screen's fault, whichever event led there.
    control: &'a str,
}

impl<'a> Fault<'a> {
    fn of(app: &'a App<'a>, suspicion: &Suspicion) -> Self {
        let (names, claim, at) = (app.names(), suspicion.claim, suspicion.odd_example);
        let (step, scene) = (&app.timeline.steps[at], app.scene(at));
        let usual = suspicion.usual_example.and_then(|at| app.scene(at));
        let of_vote = || scene.as_ref().map_or(Symptom::Other, |odd| Symptom::of_vote(odd, usual.as_ref()));
        let symptom = if claim.is_foreign() { of_vote() } else { claim.expectation.symptom };
        // A wrong or lost record shows in each of its fields, and in each list that has it.
        let is_about_widget = matches!(symptom, Symptom::WrongValue | Symptom::HarmsValue | Symptom::WrongDefault);
        let topic = &names[if is_about_widget || suspicion.is_about_place { claim.topic } else { Name::EMPTY }];
        let (place, control) = match scene {
            Some(scene) if symptom == Symptom::LostAtRestart => (scene.after.place, RESTART),
            Some(scene) if suspicion.is_about_place => (scene.after.place, ""),
            _ => (app.acts[at].place, control_name(&names[step.event], &names[step.label])),
        };
        Fault { symptom, topic, place: &names[place], is_key: control.starts_with("key "), control }
    }

    /// Its first half stands for the place and control alone, so that SQL can tell whether they were tried.
    fn id(self, app_name: &str) -> Id {
        let mut digest = Digest::default();
        let site = digest.text(app_name).text(self.place).text(self.control).finish();
        let whole = digest.text(self.symptom.into_str()).text(self.topic).finish();
        Id(site.0 >> 32 << 32 | whole.0 >> 32)
    }
}

/// `None` for a crash, which has an id already.
pub(super) fn finding_id(app_name: &str, app: &App<'_>, all: &[Suspicion], finding: &Finding) -> Option<Id> {
    let first = |is_foreign| finding.telling(all, is_foreign).map(|nth| Fault::of(app, &all[nth])).min();
    // The vote compares whole screens, so another detector names the fault if any sees it.
    let fault = first(false).or_else(|| first(true)).filter(|_| all[finding.members[0]].evidence.basis != Basis::Fact);
    fault.map(|fault| fault.id(app_name))
}

#[cfg(test)]
mod tests {
    use super::control_name;

    #[test]
    fn only_a_tap_on_the_up_button_counts_as_back() {
        assert_eq!(control_name("touch 1", "Navigate up"), "key BACK");
        assert_eq!(control_name("long_touch 1", "Navigate up"), "long_touch 1");
        assert_eq!(control_name("touch 1", "Save"), "touch 1");
    }
}
