//! A search with a small bound on its replays, which can be dropped after any of them.
//!
//! ```text
//! seek: shortcuts, then the whole trace ──► control ──► shrink ──► check
//! ```
//!
//! It believes every replay, so a cut that failed by chance leaves the result longer than it need be.

use rustc_hash::FxHashSet;
use tracelode_core::trace::Control;

use super::adaptive::Beliefs;
use super::{Problem, Sample, Trace};

/// Shrinking ends when so many cuts have failed. One that succeeds pays for itself, by making later replays shorter.
const MAX_FAILED_CUTS: usize = 20;
/// The most replays of a whole trace that has not reproduced, and of a result that fails its check.
const MAX_TRIES: usize = 3;
/// A reset takes about as long as so many events.
const RESET_COST: usize = 6;
/// What the shortcuts may cost together, and the tries of the whole trace, unless one try costs more.
const SEEK_COST: usize = 70;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// Whether the symptom comes back at all.
    Shortcut,
    Whole,
    Control(Control),
    Cut,
    /// Whether the result reproduces in a replay that had no part in choosing it.
    Check,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    pub purpose: Purpose,
    pub trace: Trace,
}

impl Experiment {
    /// In events.
    pub fn cost(&self) -> usize {
        RESET_COST + self.trace.len()
    }
}

pub struct Triage<'a> {
    beliefs: Beliefs<'a>,
    /// Those that are yet to be tried, the next one last.
    starts: Vec<Experiment>,
    /// The shortest trace that has reproduced. Its last event shows the symptom, and is never cut.
    best: Option<Trace>,
    missed: FxHashSet<Trace>,
    control: ControlState,
    failed_cuts: usize,
    check: Sample,
}

#[derive(Clone, Copy, PartialEq)]
enum ControlState {
    Due,
    /// It is made again then. If the suspected event was not needed, only the cuts tell which one to suspect.
    AfterCuts,
    Passed,
    /// The symptom came by itself.
    Failed,
}

impl<'a> Triage<'a> {
    /// `last` follows every trace of the problem.
    pub fn new(problem: &'a Problem, last: Option<u32>) -> Self {
        let experiment =
            |purpose, trace: &Trace| Experiment { purpose, trace: trace.iter().copied().chain(last).collect() };
        let whole = experiment(Purpose::Whole, &problem.whole);
        let mut shortcuts: Vec<&Trace> = problem.shortcuts.iter().filter(|it| it.len() < problem.whole.len()).collect();
        shortcuts.sort_by_key(|trace| (trace.len(), *trace));
        shortcuts.dedup();
        let mut cost = 0;
        let is_affordable = |shortcut: &Experiment| {
            cost += shortcut.cost();
            cost <= whole.cost().max(SEEK_COST)
        };
        let mut starts =
            Vec::from_iter(shortcuts.into_iter().map(|it| experiment(Purpose::Shortcut, it)).take_while(is_affordable));
        starts.extend(vec![whole.clone(); (SEEK_COST / whole.cost()).clamp(1, MAX_TRIES)]);
        starts.reverse();
        let (beliefs, (best, missed, failed_cuts, check)) = (Beliefs::new(&problem.event_priors), Default::default());
        Triage { beliefs, starts, best, missed, control: ControlState::Due, failed_cuts, check }
    }

    /// `None` if it is done. `control` is the kind that fits the symptom.
    pub fn next(&self, control: Control) -> Option<Experiment> {
        let Some(best) = &self.best else { return self.starts.last().cloned() };
        let control = || {
            let trace = match (control, &best[..]) {
                (Control::WithoutLast, [lead @ .., _]) => lead.to_vec(),
                (Control::WithoutPrevious, [lead @ .., _, last]) => [lead, &[*last]].concat(),
                (Control::OtherBuild, all) => all.to_vec(),
                _ => return None,
            };
            Some(Experiment { purpose: Purpose::Control(control), trace })
        };
        let is_checked = self.check.successes > 0 || self.check.runs() as usize >= MAX_TRIES;
        let check = || (!is_checked).then(|| Experiment { purpose: Purpose::Check, trace: best.clone() });
        match self.control {
            ControlState::Due => control().or_else(|| self.next_cut(best)).or_else(check),
            ControlState::AfterCuts => self.next_cut(best).or_else(control).or_else(check),
            ControlState::Passed => self.next_cut(best).or_else(check),
            ControlState::Failed => None,
        }
    }

    /// The cut that is expected to save most, or else any small one that has not been tried.
    fn next_cut(&self, best: &[u32]) -> Option<Experiment> {
        let (_, lead) = best.split_last().filter(|_| self.failed_cuts < MAX_FAILED_CUTS)?;
        let small = (0..lead.len()).flat_map(|start| self.beliefs.small_cuts(lead, start));
        let cuts = self.beliefs.best_cuts(lead, 1, 1).into_iter().chain(small);
        let mut traces = cuts.map(|cut| [&best[..cut.start], &best[cut.end..]].concat());
        traces.find(|trace| !self.missed.contains(trace)).map(|trace| Experiment { purpose: Purpose::Cut, trace })
    }

    /// The symptom came after the events `played`, which are some of the experiment's. Says whether they are the best.
    ///
    /// `is_fixed` says that it is told by what the last event does, so that no earlier event can take that one's place.
    pub fn reproduced(&mut self, experiment: &Experiment, played: Trace, is_fixed: bool) -> bool {
        match experiment.purpose {
            Purpose::Check => {
                self.check += Sample::of(true);
                return false;
            }
            Purpose::Control(control) if !is_fixed || control == Control::WithoutPrevious => {
                self.control = ControlState::AfterCuts;
            }
            Purpose::Control(_) => {
                self.control = ControlState::Failed;
                return false;
            }
            Purpose::Cut | Purpose::Shortcut | Purpose::Whole => {}
        }
        self.best = Some(played);
        true
    }

    pub fn missed(&mut self, experiment: &Experiment) {
        match experiment.purpose {
            Purpose::Check => return self.check += Sample::of(false),
            // What varies by itself may agree once by chance, and the second try is cheap once the steps are few.
            Purpose::Control(Control::OtherBuild) if self.control == ControlState::Due => {
                self.control = ControlState::AfterCuts;
            }
            Purpose::Control(_) => self.control = ControlState::Passed,
            Purpose::Cut => self.failed_cuts += 1,
            Purpose::Shortcut | Purpose::Whole => drop(self.starts.pop()),
        }
        if let Some((last, lead)) = self.best.as_deref().and_then(<[u32]>::split_last)
            && experiment.trace.last() == Some(last)
        {
            let left_out = Vec::from_iter(lead.iter().copied().filter(|event| !experiment.trace.contains(event)));
            self.beliefs.blame(&left_out);
        }
        self.missed.insert(experiment.trace.clone());
    }

    /// The shortest trace that has reproduced and its check, unless the symptom came in the control experiment too.
    pub fn result(&self) -> Option<(&[u32], Sample)> {
        Some((self.best.as_deref().filter(|_| self.control != ControlState::Failed)?, self.check))
    }
}

#[cfg(test)]
mod tests {
    use super::super::EventPrior;
    use super::*;

    const LAST: u32 = 100;

    fn problem(shortcuts: &[&[u32]]) -> Problem {
        let event_priors = vec![EventPrior { chance: 0.03, states: None }; LAST as usize];
        Problem {
            whole: (0..LAST).collect(),
            event_priors,
            shortcuts: shortcuts.iter().map(|it| it.to_vec()).collect(),
        }
    }

    /// The result, and the experiments on the way.
    fn run(problem: &Problem, control: Control, shows: impl Fn(&[u32]) -> bool) -> (Option<Trace>, Vec<Experiment>) {
        let (mut triage, mut made) = (Triage::new(problem, Some(LAST)), Vec::new());
        while let Some(experiment) = triage.next(control) {
            if shows(&experiment.trace) {
                triage.reproduced(&experiment, experiment.trace.clone(), true);
            } else {
                triage.missed(&experiment);
            }
            made.push(experiment);
        }
        (triage.result().map(|(trace, _)| trace.to_vec()), made)
    }

    fn needs(events: &[u32]) -> impl Fn(&[u32]) -> bool {
        move |trace| events.iter().all(|event| trace.contains(event))
    }

    #[test]
    fn a_shortcut_that_reproduces_spares_the_whole_trace() {
        let problem = problem(&[&[95, 96, 97, 98, 99], &[99]]);
        let (result, made) = run(&problem, Control::WithoutLast, needs(&[97, LAST]));
        assert_eq!(result.unwrap(), [97, LAST]);
        let purposes = Vec::from_iter(made.iter().map(|it| it.purpose));
        assert_eq!(purposes[..3], [Purpose::Shortcut, Purpose::Shortcut, Purpose::Control(Control::WithoutLast)]);
        assert_eq!(purposes.last(), Some(&Purpose::Check));
        assert!(made.iter().all(|it| it.trace.len() <= 6), "{made:?}");
    }

    #[test]
    fn a_symptom_that_never_comes_costs_at_most_two_whole_traces() {
        let shortcuts = Vec::from_iter((1..20).map(|nth| Vec::from_iter(LAST - 5 * nth..LAST)));
        let problem = Problem { shortcuts, ..problem(&[]) };
        let (result, made) = run(&problem, Control::WithoutLast, |_| false);
        let whole = made.last().unwrap();
        assert_eq!((result, whole.purpose), (None, Purpose::Whole));
        assert!(made.iter().map(Experiment::cost).sum::<usize>() <= 2 * whole.cost());
    }

    #[test]
    fn a_symptom_that_comes_without_its_event_is_not_shrunk() {
        let (result, made) = run(&problem(&[]), Control::WithoutLast, needs(&[40]));
        assert_eq!((result, made.len()), (None, 2));
    }

    #[test]
    fn the_control_of_a_dead_button_leaves_out_the_event_that_killed_it() {
        let (result, made) = run(&problem(&[]), Control::WithoutPrevious, needs(&[40, LAST]));
        assert_eq!(result.unwrap(), [40, LAST]);
        assert_eq!(made.iter().rfind(|it| matches!(it.purpose, Purpose::Control(_))).unwrap().trace, [LAST]);
    }

    #[test]
    fn the_other_build_must_agree_with_itself_before_the_cuts_and_after_them() {
        let (problem, control) = (problem(&[&[99]]), Purpose::Control(Control::OtherBuild));
        for (agrees_again, expected) in [(true, true), (false, false)] {
            let (mut triage, mut controls) = (Triage::new(&problem, Some(LAST)), 0);
            while let Some(experiment) = triage.next(Control::OtherBuild) {
                controls += usize::from(experiment.purpose == control);
                if experiment.purpose == control && (controls == 1 || agrees_again) {
                    triage.missed(&experiment);
                } else {
                    triage.reproduced(&experiment, experiment.trace.clone(), true);
                }
            }
            assert_eq!((controls, triage.result().is_some()), (2, expected));
        }
    }

    #[test]
    fn the_replays_are_bounded_even_if_nothing_can_be_cut() {
        let (result, made) = run(&problem(&[]), Control::WithoutLast, |trace| trace.len() > LAST as usize);
        assert_eq!((result.unwrap().len(), made.len()), (LAST as usize + 1, MAX_FAILED_CUTS + 3));
    }
}
