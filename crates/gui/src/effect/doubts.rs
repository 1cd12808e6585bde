//! Looks across events for what a flaky device or data from elsewhere accounts for.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

use super::app::App;
use super::claim::Claim;
use super::names::Name;
use super::repeats::Repeats;
use super::scene::Scene;
use super::timeline::PriorFinding;
use super::view::{Item, View};
use super::{Options, Suspicion, Verdict};

/// A device is taken to lose events if this many events, and a third of the well-tried ones, sometimes do nothing.
const MIN_LOSING_EVENTS: usize = 4;
/// How unlikely an event's failures must be at the device's rate.
const MAX_CHANCE: f64 = 1e-4;
/// This many events with more than one outcome may all be faults.
const MAX_VARIED_EVENTS: usize = 3;

pub(super) fn discount_lost_events(app: &App<'_>, suspicions: &mut [Suspicion]) {
    let is_answered = |it: &&Suspicion| {
        it.claim == Claim::Responds
            && matches!(it.verdict, Verdict::Odd | Verdict::Unconfirmed | Verdict::Sound | Verdict::OwnBehaviour)
    };
    let mut counts: Vec<(usize, usize)> =
        suspicions.iter().filter(is_answered).map(|it| (it.odd.len(), it.odd.len() + it.usual)).collect();
    let losing = counts.iter().filter(|count| count.0 > 0).count();
    if losing < MIN_LOSING_EVENTS || 3 * losing < counts.iter().filter(|count| count.1 >= 50).count() {
        return;
    }
    // The worst few may be the faults that are looked for.
    counts.sort_by_key(|count| count.0);
    counts.truncate(counts.len() - losing / 4);
    let rate = counts.iter().map(|count| count.0).sum::<usize>() as f64
        / counts.iter().map(|count| count.1).sum::<usize>() as f64;
    for suspicion in suspicions.iter_mut().filter(|it| it.verdict == Verdict::Odd) {
        // A clock may tick on a screen that an event should have left.
        let leaves = suspicion.usual_example.and_then(|at| app.scene(at)).is_some_and(|usual| !usual.stays());
        let lasting = |view: &View| {
            Vec::from_iter(view.everything().filter(|item| !app.noise.is_fleeting(item)).map(|item| item.selector))
        };
        let is_inert = |&at: &usize| {
            app.scene(at)
                .is_some_and(|it| it.is_inert || leaves && it.stays() && lasting(it.before) == lasting(it.after))
        };
        let is_unanswered = suspicion.claim == Claim::TakesText || suspicion.odd.iter().all(is_inert);
        let expected = rate * (suspicion.odd.len() + suspicion.usual) as f64;
        if is_unanswered && poisson_tail(suspicion.odd.len(), expected) > MAX_CHANCE {
            suspicion.verdict = Verdict::LostEvents;
        }
    }
}

/// What a screen and control always do is how the app is made, whatever the same event does elsewhere.
pub(super) fn discount_steady_steps(app: &App<'_>, repeats: &Repeats, suspicions: &mut [Suspicion]) {
    for suspicion in suspicions
        .iter_mut()
        .filter(|it| it.verdict == Verdict::Odd && !matches!(it.claim, Claim::Cleared(PriorFinding::Crash(_))))
    {
        let steady = suspicion.odd.iter().filter_map(|&at| app.scene(at)).filter(|it| repeats.is_steady(it)).count();
        if 2 * steady > suspicion.odd.len() {
            suspicion.verdict = Verdict::OwnBehaviour;
        }
    }
}

/// The vote compares whole screens, so what they list misleads it. It stands if a claim fails on the same steps, or if the
/// very same screen and control did otherwise in an app where that is unusual.
pub(super) fn weigh_votes(app: &App<'_>, repeats: &Repeats, options: &Options, suspicions: &mut [Suspicion]) {
    let is_backing = |it: &&Suspicion| match it.claim {
        Claim::Cleared(_) => false,
        Claim::Responds | Claim::EndsOn(_) | Claim::Opens(_) => {
            matches!(it.verdict, Verdict::Odd | Verdict::Unconfirmed | Verdict::OwnBehaviour)
        }
        _ => it.verdict == Verdict::Odd,
    };
    let backed: FxHashSet<usize> = suspicions.iter().filter(is_backing).flat_map(|it| it.odd.iter().copied()).collect();
    let is_predictable = !has_hidden_data(app);
    let is_vote =
        |it: &&mut Suspicion| it.verdict == Verdict::Odd && matches!(it.claim, Claim::Cleared(PriorFinding::Vote(_)));
    for vote in suspicions.iter_mut().filter(is_vote) {
        let is_backed = 2 * vote.odd.iter().filter(|at| backed.contains(at)).count() > vote.odd.len();
        let shows_data = |scene: Scene<'_>| {
            let is_typed = |item: &Item| app.habits.was_typed(item.text) && item.text != Name::EMPTY;
            (!scene.resumes() || !scene.detour().is_empty())
                && scene.after.everything().chain(scene.before.everything()).any(is_typed)
        };
        let is_sure = is_predictable
            && vote.is_contradicted
            && !vote.odd_example.and_then(|at| app.scene(at)).is_some_and(shows_data);
        if !is_backed && !is_sure {
            vote.verdict = Verdict::Unconfirmed;
        }
    }
    for vote in
        suspicions.iter_mut().filter(|it| is_predictable && matches!(it.claim, Claim::Cleared(PriorFinding::Vote(_))))
    {
        let breaks_habit = |scene: &Scene<'_>| {
            repeats.broken_habit(scene, options).is_some_and(|usual| match vote.verdict {
                Verdict::Unconfirmed => true,
                // Data and toasts can account for another content, but not for another screen.
                Verdict::Explained | Verdict::Noise => usual != scene.after.route,
                _ => false,
            })
        };
        if 2 * vote.odd.iter().filter_map(|&at| app.scene(at)).filter(breaks_habit).count() > vote.odd.len() {
            vote.cause.take_if(|_| vote.verdict == Verdict::Explained);
            vote.verdict = Verdict::Odd;
        }
    }
}

/// Whether the same screen and control often have different outcomes, as in an app that shows data from elsewhere.
fn has_hidden_data(app: &App<'_>) -> bool {
    let mut outcomes: FxHashMap<Id, (Name, u32)> = FxHashMap::default();
    let mut events: FxHashMap<Name, bool> = FxHashMap::default();
    for (at, step) in app.timeline.steps.iter().enumerate() {
        let Some((before, after)) = app.timeline.before(at).zip(app.timeline.after(at)) else { continue };
        let labels =
            after.items.iter().fold(Id::default(), |all, item| all.then(Id::of(&app.names()[item.selector]).0));
        let input = [step.event, step.typed].map(|name| Id::of(&app.names()[name]).0);
        let context = before.content.then(input[0]).then(input[1]).then(step.target.map_or(u64::MAX, u64::from));
        let known = outcomes.entry(context).or_insert((step.run, labels.short()));
        if known.0 != step.run {
            *events.entry(step.event).or_default() |= known.1 != labels.short();
        }
    }
    let varied = events.values().filter(|&&varies| varies).count();
    varied > MAX_VARIED_EVENTS && 10 * varied > events.len()
}

/// The chance of at least `count`, bounded from above.
fn poisson_tail(count: usize, expected: f64) -> f64 {
    let count = count as f64;
    if count <= expected { 1.0 } else { (count - expected + count * (expected / count).ln()).exp() }
}
