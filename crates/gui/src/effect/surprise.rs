//! A suspicion as its reader gets it: named, worded, and tied to the finding that reports it.

use tracelode_core::text::thousands;
use tracelode_core::trace::Id;

use super::app::App;
use super::checks::reopening;
use super::claim::Claim;
use super::hint::hint;
use super::sentence::contrast;
use super::tally::Measure;
use super::timeline::PriorFinding;
use super::{Suspicion, Verdict};

pub struct Surprise {
    /// What it is about. The same in every run of the analysis.
    pub about: About,
    /// The claim that failed, such as `responds`.
    pub claim: &'static str,
    pub verdict: Verdict,
    /// The surprise that stands for those which it was merged with, if it is part of a finding.
    pub leader: Option<usize>,
    /// The id of that finding, unless it is a crash.
    pub fault: Option<Id>,
    /// `None` if the oracle that raised it has the words.
    pub summary: Option<String>,
    pub cause: Option<String>,
    pub is_contradicted: bool,
    /// Places in the timeline.
    pub odd: Vec<usize>,
    pub odd_example: usize,
    pub usual_example: Option<usize>,
    pub usual: usize,
}

#[derive(Clone, Copy)]
pub enum About {
    PriorFinding(PriorFinding),
    Claim(Id),
}

pub(super) fn describe(app: &App<'_>, suspicion: &Suspicion) -> Surprise {
    let (names, claim) = (app.names(), suspicion.claim);
    let odd_example = suspicion.odd_example.unwrap_or(suspicion.odd[0]);
    let scenes = suspicion.usual_example.and_then(|usual| app.scene(usual)).zip(app.scene(odd_example));
    let about = match (claim, app.scene(odd_example)) {
        (Claim::Cleared(prior_finding), _) => About::PriorFinding(prior_finding),
        (_, scene) => {
            // An invariant belongs to its screen, whichever event upset it.
            let pool = scene.map(|it| {
                if claim.is_invariant() {
                    [it.after.place, Default::default()]
                } else {
                    [it.act(it.at).place, it.step.event]
                }
            });
            let parts = pool.into_iter().flatten().chain(claim.topic()).chain(match claim {
                Claim::EndsOn(other) | Claim::Copies(other, _) | Claim::Matches(_, other) => Some(other),
                Claim::Counts(tally) => Some(if let Measure::Sum(cell) = tally.measure { cell } else { tally.list }),
                _ => None,
            });
            About::Claim(parts.fold(Id::of(claim.name()), |id, name| id.then(Id::of(&names[name]).0)))
        }
    };
    let summary = scenes.filter(|_| matches!(about, About::Claim(_))).map(|(usual, odd)| {
        let (usually, instead) = contrast(claim, &usual, &odd);
        let times = match suspicion.odd.len() {
            1 => "once it".to_owned(),
            2 => "twice it".to_owned(),
            times => format!("{} times it", thousands(times as u64)),
        };
        let [held, all] = [suspicion.usual, suspicion.usual + suspicion.odd.len()].map(|steps| thousands(steps as u64));
        let (place, action) = (&names[odd.before.route], &names[odd.step.words]);
        format!("On {place}, {action}: usually it {usually} ({held} of {all} times), but {times} {instead}.")
    });
    Surprise {
        about,
        claim: claim.name(),
        verdict: suspicion.verdict,
        leader: suspicion.leader,
        fault: suspicion.fault,
        summary,
        cause: suspicion.cause.as_ref().map(|cause| hint(app, cause)),
        is_contradicted: suspicion.is_contradicted,
        odd: occurrences(app, suspicion),
        odd_example,
        usual_example: suspicion.usual_example,
        usual: suspicion.usual,
    }
}

/// Of two looks at a screen that disagree, either may be the wrong one.
fn occurrences(app: &App<'_>, suspicion: &Suspicion) -> Vec<usize> {
    let mut steps = suspicion.odd.clone();
    if let Claim::Lasts(_) = suspicion.claim {
        steps.extend(suspicion.odd.iter().filter_map(|&at| Some(reopening(&app.scene(at)?)?.at)));
        steps.sort_unstable();
        steps.dedup();
    }
    steps
}
