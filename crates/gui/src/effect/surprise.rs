//! A suspicion as its reader gets it: named, worded, and tied to the finding that reports it.

use rustc_hash::FxHashSet;
use tracelode_core::text::thousands;
use tracelode_core::trace::Id;

use super::app::App;
use super::detectors::Contrast;
use super::fault::finding_id;
use super::hint::hint;
use super::merge::Finding;
use super::names::Name;
use super::pool::Suspicion;
use crate::judge::{Decision, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Verdict {
    /// A finding tells of it.
    Odd,
    /// It shows the same fault as another.
    Merged,
    /// It comes of what another left behind.
    Consequence,
    Unconfirmed,
    Explained,
}

pub struct Surprise {
    /// What it is about. The same in every run of the analysis.
    pub about: About,
    /// The expectation that failed, such as `responds`.
    pub claim: &'static str,
    pub verdict: Verdict,
    /// The judge's estimate of the chance that it is no fault.
    pub doubt: f64,
    /// The surprise that stands for those which it was merged with, if it is part of a finding.
    pub leader: Option<About>,
    /// The id of that finding, unless it is a crash.
    pub fault: Option<Id>,
    /// `None` if the oracle that raised it has the words.
    pub summary: Option<String>,
    pub contrast: Contrast,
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
    /// The id that another oracle gave.
    PriorFinding(Name),
    Claim(Id),
}

/// Those of the findings in their order, then the others that failed seldom enough to be of interest.
pub(super) fn describe_all(
    app_name: &str,
    app: &App<'_>,
    all: &[Suspicion],
    decisions: &[Decision],
    findings: &[Finding],
    options: &Options,
) -> Vec<Surprise> {
    let (mut surprises, mut told, mut ids) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for finding in findings {
        let ((leader, speaker), fault) = (finding.leader_and_speaker(all), finding_id(app_name, app, all, finding));
        // Findings with one id are one finding.
        let is_first = fault.is_none_or(|id| ids.insert(id));
        let members = finding
            .members
            .iter()
            .map(|&nth| (nth, if nth == speaker && is_first { Verdict::Odd } else { Verdict::Merged }));
        for (nth, verdict) in members.chain(finding.consequences.iter().map(|&nth| (nth, Verdict::Consequence))) {
            told.insert(nth);
            let leader = Some(about(app, &all[leader]));
            surprises.push(Surprise { leader, fault, ..describe(app, &all[nth], verdict, decisions[nth].doubt) });
        }
    }
    let is_rare = |it: &Suspicion| it.odd.len() as f64 <= options.max_odd_share * (it.odd.len() + it.usual) as f64;
    let mut rest = Vec::from_iter(
        (0..all.len()).filter(|nth| !told.contains(nth) && (all[*nth].claim.is_foreign() || is_rare(&all[*nth]))),
    );
    rest.sort_by(|&a, &b| decisions[a].doubt.total_cmp(&decisions[b].doubt));
    for nth in rest {
        let verdict = if all[nth].evidence.failures.is_empty() { Verdict::Explained } else { Verdict::Unconfirmed };
        surprises.push(describe(app, &all[nth], verdict, decisions[nth].doubt));
    }
    surprises
}

fn about(app: &App<'_>, suspicion: &Suspicion) -> About {
    let (claim, at) = (suspicion.claim, suspicion.odd_example);
    if claim.is_foreign() {
        return About::PriorFinding(claim.topic);
    }
    let pool = match app.place_reached(at).filter(|_| suspicion.is_about_place) {
        Some(place) => [place, Name::EMPTY],
        None => [app.acts[at].place, app.timeline.steps[at].event],
    };
    let parts = pool.into_iter().chain([claim.topic, claim.other].into_iter().filter(|&name| name != Name::EMPTY));
    About::Claim(parts.fold(Id::of(claim.expectation.name), |id, name| id.then(Id::of(&app.names()[name]).0)))
}

fn describe(app: &App<'_>, suspicion: &Suspicion, verdict: Verdict, doubt: f64) -> Surprise {
    let Suspicion { claim, odd_example, usual_example, usual, .. } = *suspicion;
    let (names, Contrast { expected, got, .. }) = (app.names(), &suspicion.contrast);
    let summary = app.scene(odd_example).filter(|_| !claim.is_foreign()).map(|odd| {
        let times = match suspicion.odd.len() {
            1 => "once".to_owned(),
            2 => "twice".to_owned(),
            times => format!("{} times", thousands(times as u64)),
        };
        let [held, all] = [usual, usual + suspicion.odd.len()].map(|steps| thousands(steps as u64));
        let (place, action) = (&names[odd.before.route], &names[odd.step.words]);
        format!("On {place}, {action}: usually it {expected} ({held} of {all} times), but {times} it {got}.")
    });
    let mut odd = [&suspicion.odd[..], &suspicion.witnesses].concat();
    odd.sort_unstable();
    odd.dedup();
    Surprise {
        about: about(app, suspicion),
        claim: claim.expectation.name,
        verdict,
        doubt,
        leader: None,
        fault: None,
        summary,
        contrast: suspicion.contrast.clone(),
        cause: suspicion.reason.as_ref().map(|(rule, among)| hint(app, rule, *among)),
        is_contradicted: suspicion.has_twin,
        odd,
        odd_example,
        usual_example,
        usual,
    }
}
