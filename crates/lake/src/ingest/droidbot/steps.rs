//! Puts each event between the saved screens that were nearest to it in time.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tracelode_core::secrets::Blackout;
use tracelode_core::trace::{Gap, Id, Step};
use tracelode_formats::droidbot::event::RecordedEvent;
use tracelode_formats::droidbot::target::{Aim, Target};

use super::folder::{RunFile, RunFolder};
use crate::ingest::recording::Issue;

/// A readable event file.
pub(super) struct Entry<'a> {
    pub file: &'a RunFile,
    /// Its place among all event files, readable or not.
    pub position: usize,
    pub recorded: RecordedEvent,
}

/// A readable state file, without its tree.
pub(super) struct Saved<'a> {
    pub file: &'a RunFile,
    pub state_str: String,
    pub layout: Id,
    pub targets: Arc<[Option<Target>]>,
    pub blackout: Blackout,
    /// The first step that uses it, and whether `before` or `after`.
    pub first_use: Option<(usize, &'static str)>,
}

/// The distinct aims at each screen.
#[derive(Default)]
pub(super) struct Aims {
    by_state: FxHashMap<String, Vec<Aim>>,
    /// For each entry, its aim's place in the list of its screen.
    slots: Vec<Option<usize>>,
}

impl Aims {
    pub fn of(entries: &[Entry<'_>]) -> Self {
        let mut aims = Aims::default();
        let mut known: FxHashMap<(&String, Aim), usize> = FxHashMap::default();
        for entry in entries {
            let slot = entry.recorded.start_state.as_ref().zip(entry.recorded.aim()).map(|key| {
                *known.entry(key).or_insert_with_key(|(state, aim)| {
                    let list = aims.by_state.entry((*state).clone()).or_default();
                    list.push(aim.clone());
                    list.len() - 1
                })
            });
            aims.slots.push(slot);
        }
        aims
    }

    pub fn at(&self, state_str: &str) -> &[Aim] {
        self.by_state.get(state_str).map_or(&[], Vec::as_slice)
    }
}

/// The files of one screen id, as (moment, index in `saved`), in order.
type Candidates = Vec<(i64, usize)>;

/// The last file saved since the previous event; failing that, the nearest.
fn before(candidates: &Candidates, previous: i64, now: i64) -> Option<usize> {
    let later = candidates.partition_point(|&(moment, _)| moment <= now);
    let earlier = later.checked_sub(1).map(|at| candidates[at]);
    let nearest =
        || earlier.into_iter().chain(candidates.get(later).copied()).min_by_key(|(moment, _)| moment.abs_diff(now));
    earlier.filter(|&(moment, _)| moment >= previous).or_else(nearest).map(|(_, index)| index)
}

/// The first file saved before the next event; failing that, the nearest.
fn after(candidates: &Candidates, now: i64, next: i64) -> Option<usize> {
    let later = candidates.get(candidates.partition_point(|&(moment, _)| moment <= now));
    later.filter(|&&(moment, _)| moment <= next).map(|&(_, index)| index).or_else(|| before(candidates, now, now))
}

fn gap(previous: &Entry<'_>, entry: &Entry<'_>, folder: &RunFolder, issues: &mut Vec<Issue>) -> Option<Gap> {
    if entry.position > previous.position + 1 {
        return Some(Gap::LostEvent);
    }
    if let (Some(last), Some(this)) = (previous.file.clock().1, entry.file.clock().1)
        && this.saturating_sub(last) > 1
    {
        let message = format!("is event {this} and follows event {last}; the files between them are missing");
        issues.push(Issue::missing("missing_event", &folder.path.join(&entry.file.name), message));
        return Some(Gap::LostEvent);
    }
    (previous.recorded.stop_state != entry.recorded.start_state).then_some(Gap::ScreenChanged)
}

pub(super) fn assemble(
    folder: &RunFolder,
    entries: &[Entry<'_>],
    aims: &Aims,
    saved: &mut [Saved<'_>],
    issues: &mut Vec<Issue>,
) -> Vec<Step> {
    // Kea's states carry no time; it saves one before each event and counts them from 1.
    let has_time = |file: &RunFile| file.clock().0.is_some();
    let timed = entries.iter().any(|entry| has_time(entry.file)) && saved.iter().any(|state| has_time(state.file));
    let moment = |file: &RunFile, count: u64| file.clock().0.filter(|_| timed).unwrap_or(count.cast_signed());
    let moments: Vec<i64> = entries.iter().map(|entry| moment(entry.file, entry.position as u64 + 1)).collect();
    let mut candidates: FxHashMap<String, Candidates> = FxHashMap::default();
    for (index, state) in saved.iter().enumerate() {
        let count = state.file.clock().1.unwrap_or(index as u64 + 1);
        candidates.entry(state.state_str.clone()).or_default().push((moment(state.file, count), index));
    }
    candidates.values_mut().for_each(|files| files.sort_unstable());

    let mut unsaved: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    let mut steps = Vec::with_capacity(entries.len());
    for (seq, entry) in entries.iter().enumerate() {
        let (start, stop) = (entry.recorded.start_state.as_deref(), entry.recorded.stop_state.as_deref());
        let (previous, now, next) = (moments[seq.saturating_sub(1)], moments[seq], moments.get(seq + 1));
        let before = start.and_then(|state| before(candidates.get(state)?, previous, now));
        let after = stop.and_then(|state| after(candidates.get(state)?, now, next.copied().unwrap_or(i64::MAX)));
        for state in [start, stop.filter(|_| stop != start)]
            .into_iter()
            .flatten()
            .filter(|state| !candidates.contains_key(*state))
        {
            unsaved.entry(state).or_insert((seq, 0)).1 += 1;
        }
        for (index, moment) in [(before, "before"), (after, "after")] {
            if let Some(index) = index {
                saved[index].first_use.get_or_insert((seq, moment));
            }
        }
        steps.push(Step {
            url: None,
            after_url: None,
            event: entry.recorded.event.clone(),
            before: before.map(|index| saved[index].layout),
            after: after.map(|index| saved[index].layout),
            target: before.zip(aims.slots[seq]).and_then(|(index, slot)| saved[index].targets[slot]),
            gap: seq.checked_sub(1).and_then(|last| gap(&entries[last], entry, folder, issues)),
            time: entry.file.clock().0,
            file: entry.file.name.clone(),
        });
    }
    for (state, (first, count)) in unsaved {
        let message =
            format!("names the screen {state}, which no readable state file holds; steps kept without it: {count}");
        issues.push(Issue::missing("missing_screen", &folder.path.join(&entries[first].file.name), message));
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_screen_comes_from_its_own_side_of_the_event() {
        let files = vec![(7, 0), (11, 1), (12, 2), (90, 3)];
        assert_eq!(before(&files, 5, 10), Some(0));
        assert_eq!(after(&files, 10, 15), Some(1));
    }

    #[test]
    fn with_none_on_that_side_the_nearest_serves() {
        let files = vec![(7, 0), (90, 1)];
        assert_eq!((before(&files, 20, 25), after(&files, 25, 30)), (Some(0), Some(0)));
        assert_eq!((before(&files, 70, 75), after(&files, 75, 80)), (Some(1), Some(1)));
    }
}
