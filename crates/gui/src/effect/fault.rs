//! Names a fault by its place, its control and what goes wrong, and by nothing that depends on the runs that showed it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tracelode_core::trace::{Digest, Id};

use super::app::App;
use super::claim::{Claim, RowRule, ValueRule};
use super::merge::is_telling;
use super::names::Name;
use super::scene::Scene;
use super::timeline::PriorFinding;
use super::{Suspicion, Verdict};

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
enum Symptom {
    Hangs,
    NoEffect,
    #[strum(serialize = "screen")]
    WrongScreen,
    #[strum(serialize = "text")]
    WrongText,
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
    #[strum(serialize = "results")]
    WrongResults,
    Missing,
    Disabled,
    /// Only the vote saw it.
    Other,
}

impl Symptom {
    /// `None` for the steps that another oracle accuses.
    fn of_claim(claim: Claim) -> Option<Self> {
        use RowRule as R;
        use ValueRule::{Stays, StaysFilled, StaysSet};
        Some(match claim {
            Claim::Cleared(_) => return None,
            Claim::Loads => Symptom::Hangs,
            Claim::Responds | Claim::TakesText => Symptom::NoEffect,
            Claim::EndsOn(_) | Claim::Opens(_) => Symptom::WrongScreen,
            Claim::Copies(..) | Claim::Starts(_) => Symptom::WrongText,
            Claim::Echoes(_) => Symptom::LostEntry,
            Claim::Rows(rule, _) => match rule {
                R::AddsNoTwins | R::AddsNone => Symptom::ExtraRow,
                R::AddsOne => Symptom::LostEntry,
                R::HitsSubject | R::RemovesSubject | R::ChangesSubject => Symptom::WrongRow,
                R::AddsUnchecked | R::RemovesChecked | R::AllChecked | R::NoneChecked => Symptom::WrongChecks,
                R::KeepsSubject | R::LeavesSubject => Symptom::HarmsSubject,
                R::RemovesNoOther | R::KeepsUnchecked | R::KeepsOthers | R::LeavesOthers | R::LeavesChecks => {
                    Symptom::HarmsOthers
                }
                R::AddsFirst | R::AddsLast | R::KeepsOrder => Symptom::WrongOrder,
            },
            Claim::Counts(_) => Symptom::WrongCount,
            Claim::Value(Stays | StaysFilled | StaysSet, _) | Claim::KeepsMode => Symptom::HarmsValue,
            Claim::Value(..) | Claim::Toggles | Claim::Selects => Symptom::WrongValue,
            Claim::Survives(_) => Symptom::LostAtRestart,
            Claim::Lasts(_) => Symptom::Stale,
            Claim::Distinct(_) => Symptom::Twins,
            Claim::Matches(..) => Symptom::WrongResults,
            Claim::Shows(_) => Symptom::Missing,
            Claim::Enabled(_) => Symptom::Disabled,
        })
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
        let (names, claim, at) = (app.names(), suspicion.claim, suspicion.odd_example.unwrap_or(suspicion.odd[0]));
        let (step, scene) = (&app.timeline.steps[at], app.scene(at));
        let usual = suspicion.usual_example.and_then(|at| app.scene(at));
        let of_vote = || scene.as_ref().map_or(Symptom::Other, |odd| Symptom::of_vote(odd, usual.as_ref()));
        let symptom = Symptom::of_claim(claim).unwrap_or_else(of_vote);
        // A wrong or lost record shows in each of its fields, and in each list that has it.
        let has_topic = claim.is_invariant() || matches!(claim, Claim::Starts(_) | Claim::Value(..));
        let topic = &names[claim.topic().filter(|_| has_topic).unwrap_or(Name::EMPTY)];
        let (place, control) = match scene {
            Some(scene) if symptom == Symptom::LostAtRestart => (scene.after.place, RESTART),
            Some(scene) if claim.is_invariant() => (scene.after.place, ""),
            _ => (app.acts[at].place, control_name(&names[step.event], &names[step.label])),
        };
        Fault { symptom, topic, place: &names[place], is_key: control.starts_with("key "), control }
    }

    /// The vote compares whole screens, so a claim names the fault if any fails.
    fn of_finding(app: &'a App<'a>, members: &[&Suspicion]) -> Option<Self> {
        let is_own = |it: &Suspicion| !matches!(it.claim, Claim::Cleared(_));
        let has_own = members.iter().any(|it| is_own(it));
        let naming = members.iter().filter(|it| is_own(it) == has_own);
        let most = naming.clone().map(|it| it.odd.len()).max()?;
        naming.filter(|it| is_telling(it, most)).map(|it| Fault::of(app, it)).min()
    }

    /// Its first half stands for the place and control alone, so that SQL can tell whether they were tried.
    fn id(self, app_name: &str) -> Id {
        let mut digest = Digest::default();
        let site = digest.text(app_name).text(self.place).text(self.control).finish();
        let whole = digest.text(self.symptom.into_str()).text(self.topic).finish();
        Id(site.0 >> 32 << 32 | whole.0 >> 32)
    }
}

/// Gives each finding but a crash the id of its fault, and merges those that get the same.
pub(super) fn name_findings(app_name: &str, app: &App<'_>, suspicions: &mut [Suspicion]) {
    let mut findings: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (nth, leader) in suspicions.iter().enumerate().filter_map(|(nth, it)| Some((nth, it.leader?))) {
        if !matches!(suspicions[leader].claim, Claim::Cleared(PriorFinding::Crash(_))) {
            findings.entry(leader).or_default().push(nth);
        }
    }
    let mut findings: Vec<Vec<usize>> = findings.into_values().collect();
    findings.sort_unstable();
    let mut taken = FxHashSet::default();
    for members in findings {
        let shown: Vec<&Suspicion> =
            members.iter().map(|&nth| &suspicions[nth]).filter(|it| it.verdict != Verdict::Consequence).collect();
        let id = Fault::of_finding(app, &shown).map(|fault| fault.id(app_name));
        let is_repeat = !taken.insert(id);
        for nth in members {
            let member = &mut suspicions[nth];
            member.fault = id;
            if is_repeat && member.verdict == Verdict::Odd {
                member.verdict = Verdict::Merged;
            }
        }
    }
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
