//! How a property file fares on recorded runs.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use tracelode_core::text::{count, thousands};

use super::Recorded;
use crate::property::check::Verdict;
use crate::property::{Check, CheckedStep, Event, RunChecker, Scene, Spec};

/// Below this share of its checks, an operation was more likely misread than the app is wrong.
pub(super) const MIN_HELD_SHARE: f64 = 0.7;

/// The verdicts of one operation.
#[derive(Clone, Default)]
pub struct Support {
    pub held: usize,
    pub violated: usize,
    /// Those of the violations that are about one field.
    wrong_fields: usize,
    /// The runs in which it held.
    runs: usize,
    unknown: BTreeMap<&'static str, usize>,
}

/// The checks of each run.
pub(super) fn checks(recorded: &Recorded, spec: &Arc<Spec>) -> Vec<Vec<Check>> {
    let scenes: Vec<Arc<Scene>> =
        recorded.screens.iter().map(|layout| Arc::new(Scene::new(spec, layout, ""))).collect();
    let check = |run: &Vec<super::Sent>| {
        let mut run_checker = RunChecker::new(Arc::clone(spec));
        for (seq, sent) in (0..).zip(run) {
            let [before, after] = [sent.before, sent.after].map(|screen| Some(Arc::clone(&scenes[screen?])));
            let event = sent.input.as_ref().map_or_else(|| Event::new("unknown", None, None, None), Event::of);
            run_checker.push(CheckedStep { seq, event, before, after, is_after_loss: false, crash: None });
        }
        run_checker.finish();
        run_checker.checks().collect()
    };
    recorded.runs.iter().map(check).collect()
}

/// For each of [`Spec::operations`].
pub fn supports(recorded: &Recorded, spec: &Arc<Spec>) -> Vec<Support> {
    tally(spec, &checks(recorded, spec))
}

pub(super) fn tally(spec: &Spec, runs: &[Vec<Check>]) -> Vec<Support> {
    let of = |[name, ..]: [&str; 3]| {
        let mut support = Support::default();
        for run in runs {
            let held = support.held;
            for check in run.iter().filter(|check| check.operation(spec) == Some(name)) {
                match check.verdict {
                    Verdict::Held => support.held += 1,
                    Verdict::Unknown(why) => *support.unknown.entry(why).or_default() += 1,
                    Verdict::Violated(_) => support.violated += 1,
                }
                support.wrong_fields += usize::from(check.field(spec).is_some());
            }
            support.runs += usize::from(support.held > held);
        }
        support
    };
    spec.operations().map(of).collect()
}

impl Support {
    pub(super) fn performed(&self) -> usize {
        self.held + self.violated + self.unknown.values().sum::<usize>()
    }

    /// A wrong field speaks against that field, and not against the operation.
    pub(super) fn is_enough(&self, min_support: usize) -> bool {
        let judged = self.held + self.violated - self.wrong_fields;
        self.held >= min_support && self.held as f64 >= MIN_HELD_SHARE * judged as f64
    }

    /// Why it got no verdict, if it got none.
    pub fn why_unjudged(&self) -> Option<String> {
        let times = self.performed();
        (self.held + self.violated == 0).then(|| match self.unknown.iter().max_by_key(|(_, times)| **times) {
            Some((why, _)) => {
                format!("it was performed {}, and the commonest reason is that {why}", count(times, "time"))
            }
            None => "no run has its events in their order, or another operation always ends with them".to_owned(),
        })
    }
}

impl fmt::Display for Support {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Support { held, violated, runs, .. } = self;
        write!(out, "held {} in {}, violated {}", count(held, "time"), count(runs, "run"), thousands(violated))
    }
}
