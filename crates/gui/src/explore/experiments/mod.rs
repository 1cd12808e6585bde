//! Sets up on purpose the few steps after which a law can be judged, such as a search for a word that two pages showed.
//! Chance seldom does. The laws then judge the recording like any other.

mod probe;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Capture, Digest, Flags, Id, Input};
use tracelode_laws::Act;
use tracelode_laws::view::View;

pub(super) use self::probe::Bench;
use self::probe::{Notes, Probe};
use super::rng::Rng;

/// The most of all steps that experiments may take.
const SHARE: f64 = 0.2;
/// Of starting one where it was never made. The chance falls with the square of the times that it was.
const CHANCE: f64 = 0.5;

/// Each begins only where its first probe can be made. A later one that cannot is passed over.
const ON_ANY_SCREEN: [&[Probe]; 9] = {
    use Act::{Cancel, Next, Previous, Submit};
    use Probe::*;
    [
        &[Press(Previous), Press(Previous), Press(Previous), Press(Next)],
        &[Press(Next), Press(Next), Press(Next), Press(Previous)],
        &[Page, Page, Page, Search, Enter, Sort, Page, Clear, Enter],
        &[Search, Enter, Delete, Confirm],
        &[Search, Enter, Open, Press(Submit)],
        &[Sort, Page, Page, Page],
        &[Sort, Sort, Page, Delete, Confirm],
        &[TickAll, Page, Press(Previous)],
        &[Retype, Press(Cancel)],
    ]
};
const AFTER_SAVING: &[Probe] = &[Probe::Reload, Probe::Return];

#[derive(Default)]
pub(super) struct Experiments {
    /// How often each was begun in each situation, over all runs.
    tries: FxHashMap<Id, u32>,
    steps: usize,
    own_steps: usize,
    plan: VecDeque<Probe>,
    notes: Notes,
    has_saved: bool,
    /// A press of Next or Previous that did nothing, until it has been made again.
    idle: Option<Input>,
    is_repeating: bool,
}

impl Experiments {
    pub fn abandon(&mut self) {
        (self.plan, self.has_saved, self.idle) = Default::default();
    }

    /// The last step submitted a form, and the app took it.
    pub fn saved(&mut self) {
        self.has_saved = true;
    }

    /// A second press tells a dead Next or Previous from a lost event.
    pub fn sent(&mut self, input: &Input, before: &Capture, after: &Capture) {
        let is_first = !std::mem::take(&mut self.is_repeating);
        let is_idle = is_first && before.layout == after.layout;
        let act = || Act::of(input, &View::new(before.clone()));
        self.idle = (is_idle && matches!(act(), Act::Next | Act::Previous)).then(|| input.clone());
    }

    /// For each step that no form has chosen. `may_begin` says that nothing else is under way.
    pub fn next(&mut self, bench: &Bench<'_>, may_begin: bool, rng: &mut Rng) -> Option<Input> {
        self.steps += 1;
        if let Some(input) = self.idle.take().filter(|input| bench.offered().any(|offered| offered == input)) {
            self.is_repeating = true;
            return Some(input);
        }
        let has_saved = std::mem::take(&mut self.has_saved);
        let may_begin = may_begin && (self.own_steps as f64) < SHARE * self.steps as f64 && rng.chance(CHANCE);
        if self.plan.is_empty() && !may_begin {
            return None;
        }
        let view = View::new(bench.screen.shown.clone());
        let mut probes = std::iter::from_fn(|| self.plan.pop_front());
        let input = probes.find_map(|probe| probe.input(bench, &view, &mut self.notes, rng));
        let input = input.or_else(|| may_begin.then(|| self.begin(bench, &view, has_saved, rng)).flatten());
        self.own_steps += usize::from(input.is_some());
        input
    }

    fn begin(&mut self, bench: &Bench<'_>, view: &View, has_saved: bool, rng: &mut Rng) -> Option<Input> {
        let situation = situation(bench.route, view);
        let key = |nth: usize| situation.then(nth as u64);
        let novelty = |nth: usize| f64::from(1 + self.tries.get(&key(nth)).unwrap_or(&0)).powi(-2);
        let all = ON_ANY_SCREEN.into_iter().chain(has_saved.then_some(AFTER_SAVING)).enumerate();
        let mut due = Vec::from_iter(all.filter(|&(nth, _)| rng.chance(novelty(nth))));
        while !due.is_empty() {
            let (nth, plan) = due.swap_remove(rng.below(due.len()));
            self.notes = Notes::default();
            *self.tries.entry(key(nth)).or_default() += 1;
            if let Some(input) = plan[0].input(bench, view, &mut self.notes, rng) {
                self.plan = plan[1..].iter().copied().collect();
                return Some(input);
            }
        }
        None
    }
}

/// A route, with the tabs and modes that are chosen there and the columns of its table.
fn situation(route: &str, view: &View) -> Id {
    let mut digest = Digest::default();
    let is_mode =
        |&idx: &usize| view.has(idx, Flags::SELECTED | Flags::CLICKABLE) && view.screen().row_around(idx).is_none();
    (0..view.widgets().len()).filter(is_mode).for_each(|idx| _ = digest.text(view.selector(idx)));
    digest.text(route).number(view.table().map_or(0, |table| table.headers.len() as u64)).finish()
}
