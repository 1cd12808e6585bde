//! Lets the steps of a pool vote on each claim, once the situations in which it is meant to fail are set aside.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{Invariants, Repertoire, Say};
use super::claim::{Claim, Firmness, ValueRule};
use super::condition::{Condition, Source};
use super::excuse::{MIN_PURITY, excuses, may_excuse};
use super::rule::{Literal, Rule, Split, Steps, literals};
use super::scene::Scene;
use super::timeline::{Kind, PriorFinding};
use super::verdict::{Evidence, verdict};
use super::{Cause, Options, Suspicion, Verdict};

/// Strengths of a rule: what a second literal costs, and what a cause needs to be told.
const PAIR_COST: f64 = 6.0;
const MIN_CAUSE: f64 = 8.0;
/// A cause must be met by this share of the odd steps.
const MIN_COVER: f64 = 0.7;
/// With a cause, the odd steps may be up to this share: a fault that sets in stays for the rest of its run.
const MAX_CAUSED_SHARE: f64 = 0.6;
/// A soft claim that fails more often than this before any excuse holds on the rest by chance.
const MAX_EXCUSED_SHARE: f64 = 0.75;
const MAX_EXCUSES: usize = 24;

pub(super) struct Pool<'a> {
    scenes: Vec<Scene<'a>>,
    options: &'a Options,
    /// Whether most steps return to a screen beneath.
    closes: bool,
    situations: OnceCell<Vec<Literal<Condition>>>,
    histories: OnceCell<Vec<Literal<Condition>>>,
}

/// What the claims judged so far have found out about the steps of a pool.
#[derive(Default)]
struct Settled {
    /// They rightly had no effect, or led elsewhere.
    excused: Steps,
    /// They are evidently wrong, and say nothing about what else the event does.
    faulty: Steps,
}

fn is_crash(scene: &Scene<'_>) -> bool {
    matches!(scene.step.flagged, Some(PriorFinding::Crash(_)))
}

impl<'a> Pool<'a> {
    pub fn new(scenes: Vec<Scene<'a>>, options: &'a Options) -> Self {
        let closing = scenes.iter().filter(|scene| scene.returns()).count();
        Pool {
            closes: 3 * closing > scenes.len(),
            scenes,
            options,
            situations: OnceCell::new(),
            histories: OnceCell::new(),
        }
    }

    /// For the steps of one event in one place.
    pub fn judge_event(&self) -> Vec<Suspicion> {
        let repertoire = Repertoire::learn(&self.scenes, self.options.min_usual);
        let prior_findings: FxHashSet<PriorFinding> =
            self.scenes.iter().filter_map(|scene| scene.step.flagged).collect();
        self.judge(|scene, say| {
            let own = scene.step.flagged;
            let open = prior_findings.iter().filter(|&&it| own.is_none_or(|own| own == it));
            open.for_each(|&it| say(Claim::Cleared(it), own.is_none()));
            if !is_crash(scene) && !scene.is_disturbed() && scene.step.kind != Kind::Scroll {
                repertoire.check(scene, say);
            }
        })
    }

    /// For the steps that lead to one place.
    pub fn judge_place(&self) -> Vec<Suspicion> {
        let invariants = Invariants::learn(&self.scenes, self.options.min_usual);
        self.judge(|scene, say| {
            if !is_crash(scene) && !scene.is_disturbed() && !scene.app.noise.is_loading(scene.after) {
                invariants.check(scene, say);
            }
        })
    }

    fn judge(&self, check: impl Fn(&Scene<'a>, &mut Say<'_>)) -> Vec<Suspicion> {
        let mut splits: FxHashMap<Claim, Split> = FxHashMap::default();
        for (nth, scene) in self.scenes.iter().enumerate() {
            check(scene, &mut |claim, holds| {
                splits.entry(claim).or_insert_with(|| Split::new(self.scenes.len())).add(nth, holds)
            });
        }
        // The vote comes last, since it has nothing against a step whose outcome was excused.
        let order = |claim: Claim| (matches!(claim, Claim::Cleared(_)), claim.firmness(), claim);
        let ordered: BTreeMap<_, Split> = splits.into_iter().map(|(claim, split)| (order(claim), split)).collect();
        let mut settled = Settled::default();
        ordered.into_iter().filter_map(|((.., claim), split)| self.judge_claim(claim, split, &mut settled)).collect()
    }

    fn is_contested(&self, claim: Claim, split: &Split) -> bool {
        let (odd, usual) = split.counts();
        odd > 0 && (usual >= self.options.min_usual || matches!(claim, Claim::Cleared(_)))
    }

    fn judge_claim(&self, claim: Claim, mut split: Split, settled: &mut Settled) -> Option<Suspicion> {
        let is_foreign = matches!(claim, Claim::Cleared(_));
        if !is_foreign && claim.firmness() != Firmness::Evident {
            split.odd.difference_with(&settled.faulty);
            split.usual.difference_with(&settled.faulty);
        }
        if !self.is_contested(claim, &split) {
            // How often an event is answered is needed for the device's rate of lost events.
            let is_answered =
                matches!(claim, Claim::Responds | Claim::TakesText) && split.counts().1 >= self.options.min_usual;
            return is_answered.then(|| self.suspicion(claim, &split, Verdict::Sound, None));
        }
        let whole = split.clone();
        if let Claim::Cleared(PriorFinding::Vote(_)) = claim {
            let is_noise = |scene: &Scene<'_>| {
                scene.is_disturbed()
                    || !scene.app.timeline.after(scene.at).is_some_and(|view| std::ptr::eq(view, scene.after))
            };
            whole.odd.ones().filter(|&nth| is_noise(&self.scenes[nth])).for_each(|nth| split.odd.remove(nth));
            if split.odd.is_clear() {
                return Some(self.suspicion(claim, &whole, Verdict::Noise, None));
            }
        }
        let first_excuse = self.set_aside_excused(claim, &mut split);
        match claim {
            Claim::Responds | Claim::EndsOn(_) | Claim::Opens(_)
                if first_excuse.is_some() && 2 * whole.counts().1 > self.scenes.len() =>
            {
                settled.excused.extend(whole.odd.difference(&split.odd));
            }
            Claim::Cleared(PriorFinding::Vote(_)) => split.odd.difference_with(&settled.excused),
            _ => {}
        }
        if !self.is_contested(claim, &split) {
            let is_worth_telling = is_foreign || whole.odd_share() <= self.options.max_odd_share;
            return is_worth_telling.then(|| self.suspicion(claim, &whole, Verdict::Explained, first_excuse));
        }
        if !is_foreign && self.is_no_rule(claim, &split, &whole) {
            return None;
        }
        let rule = self.cause(claim, &split);
        let cause = rule.as_ref().map(|rule| Cause::new(rule, &split));
        let verdict = self.verdict(claim, &split, &whole, cause.as_ref());
        if verdict == Verdict::Odd && claim.firmness() == Firmness::Evident {
            settled.faulty.union_with(&split.odd);
        }
        (verdict != Verdict::TooCommon || is_foreign)
            .then(|| Suspicion { is_whole: split.odd == whole.odd, ..self.suspicion(claim, &split, verdict, cause) })
    }

    /// Whether the claim fails so often that it was never the event's job.
    fn is_no_rule(&self, claim: Claim, split: &Split, whole: &Split) -> bool {
        let is_lost_entry = self.closes && matches!(claim, Claim::Value(ValueRule::StaysFilled, _));
        let is_remnant = claim.firmness() == Firmness::Soft
            && whole.odd_share() > MAX_EXCUSED_SHARE
            && !matches!(claim, Claim::EndsOn(_) | Claim::Opens(_) | Claim::Rows(..));
        is_remnant || split.odd_share() > if is_lost_entry { MAX_EXCUSED_SHARE } else { MAX_CAUSED_SHARE }
    }

    /// Returns the first excuse.
    fn set_aside_excused(&self, claim: Claim, split: &mut Split) -> Option<Cause> {
        let allowed: Vec<_> = self
            .situations()
            .iter()
            .filter(|literal| may_excuse(claim, literal.condition, literal.holds, self.closes))
            .collect();
        let mut first = None;
        for _ in 0..MAX_EXCUSES {
            let fits = |rule: &Rule<'_, Condition>| excuses(claim, rule);
            let Some(excuse) = self.is_contested(claim, split).then(|| split.best(&allowed, PAIR_COST, fits)).flatten()
            else {
                break;
            };
            if self.is_outdone(claim, &excuse, split) {
                break;
            }
            first.get_or_insert_with(|| Cause::new(&excuse, split));
            split.take(&excuse);
        }
        first
    }

    /// Whether history accounts for the odd steps so much better that the excuse fits some of them by chance.
    fn is_outdone(&self, claim: Claim, excuse: &Rule<'_, Condition>, split: &Split) -> bool {
        let is_flawless = |cause: &Rule<'_, Condition>| {
            cause.odd == split.counts().0
                && cause.purity() >= MIN_PURITY
                && cause.strength >= 2.0 * MIN_CAUSE.max(excuse.strength)
        };
        claim.firmness() != Firmness::Soft
            && split.odd_share() <= MAX_CAUSED_SHARE
            && self.cause(claim, split).is_some_and(|cause| is_flawless(&cause))
    }

    fn runs(&self, steps: &Steps) -> usize {
        steps.ones().map(|nth| self.scenes[nth].step.run).collect::<FxHashSet<_>>().len()
    }

    fn situations(&self) -> &[Literal<Condition>] {
        self.situations.get_or_init(|| literals(self.scenes.len(), |nth, add| self.scenes[nth].situation(add)))
    }

    fn cause(&self, claim: Claim, split: &Split) -> Option<Rule<'_, Condition>> {
        let odd = Some(split.counts().0).filter(|&odd| odd > 1)?;
        let histories =
            self.histories.get_or_init(|| literals(self.scenes.len(), |nth, add| self.scenes[nth].history(add)));
        let visible = self
            .situations()
            .iter()
            .filter(|literal| literal.condition.source() == Source::Given && !claim.is_invariant());
        let all: Vec<_> = visible.chain(histories).collect();
        // That something had not happened is only ever the second half of a cause.
        let rule = split.best(&all, 2.0 * PAIR_COST, |rule| {
            rule.odd as f64 >= MIN_COVER * odd as f64 && rule.literals.iter().any(|literal| literal.holds)
        })?;
        (rule.strength >= MIN_CAUSE).then_some(rule)
    }

    fn verdict(&self, claim: Claim, split: &Split, whole: &Split, cause: Option<&Cause>) -> Verdict {
        let contexts = |steps: &Steps| steps.ones().map(|nth| self.scenes[nth].context()).collect::<FxHashSet<_>>();
        let odd_contexts = contexts(&split.odd);
        let evidence = Evidence {
            share: split.odd_share(),
            whole_share: whole.odd_share(),
            runs: self.runs(&split.odd),
            contexts: odd_contexts.len(),
            is_contradicted: !odd_contexts.is_disjoint(&contexts(&split.usual)),
            cause,
        };
        verdict(claim, &evidence, self.options.max_odd_share)
    }

    fn suspicion(&self, claim: Claim, split: &Split, verdict: Verdict, cause: Option<Cause>) -> Suspicion {
        let steps = |steps: &Steps| steps.ones().map(|nth| self.scenes[nth].at).collect::<Vec<_>>();
        let usual_contexts: FxHashMap<_, _> =
            split.usual.ones().rev().map(|nth| (self.scenes[nth].context(), self.scenes[nth].at)).collect();
        let twin = |nth: usize| usual_contexts.get(&self.scenes[nth].context()).copied();
        // The earliest step makes for the shortest reproduction.
        let example = split.odd.ones().min_by_key(|&nth| (twin(nth).is_none(), self.scenes[nth].step.seq));
        let shared: Vec<_> = self
            .situations
            .get()
            .into_iter()
            .flatten()
            .filter(|literal| example.is_some_and(|odd| literal.steps[odd]))
            .collect();
        let likeness = |&nth: &usize| shared.iter().filter(|literal| literal.steps[nth]).count();
        let nearest = || split.usual.ones().rev().max_by_key(likeness).map(|nth| self.scenes[nth].at);
        Suspicion {
            claim,
            verdict,
            cause,
            odd: steps(&split.odd),
            usual: split.counts().1,
            is_contradicted: example.and_then(twin).is_some(),
            odd_example: example.map(|nth| self.scenes[nth].at),
            usual_example: example.and_then(|nth| twin(nth).or_else(nearest)),
            is_whole: true,
            leader: None,
            fault: None,
        }
    }
}
