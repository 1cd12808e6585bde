//! The replays of one search: it numbers them, and keeps each trace's sample.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Digest, Id};

use super::{Sample, Trace};

/// The oracle gives no more answers, and knows why.
#[derive(Debug, PartialEq)]
pub struct Halt;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub trace: &'a [u32],
    /// Numbers the replays of this trace, from 1.
    pub attempt: u32,
}

pub trait Oracle {
    /// How many replays it makes at once.
    fn width(&self) -> usize;

    /// For each replay that reproduced, the events that it got to play before it did.
    fn replay(&mut self, requests: &[Request<'_>]) -> Result<Vec<Option<Trace>>, Halt>;
}

pub(super) fn id_of(trace: &[u32]) -> Id {
    let mut digest = Digest::with_capacity(8 * trace.len());
    trace.iter().fold(&mut digest, |digest, &event| digest.number(event.into())).finish()
}

pub(super) struct Trials<'a> {
    oracle: &'a mut dyn Oracle,
    samples: FxHashMap<Id, Sample>,
    /// Whether some trace has both reproduced and failed to.
    pub is_flaky: bool,
}

impl<'a> Trials<'a> {
    pub fn new(oracle: &'a mut dyn Oracle) -> Self {
        Trials { oracle, samples: FxHashMap::default(), is_flaky: false }
    }

    pub fn width(&self) -> usize {
        self.oracle.width().max(1)
    }

    pub fn sample(&self, trace: &[u32]) -> Sample {
        self.samples.get(&id_of(trace)).copied().unwrap_or_default()
    }

    /// One replay of each. A trace may be given several times.
    pub fn replay(&mut self, traces: &[&[u32]]) -> Result<Vec<Option<Trace>>, Halt> {
        let ids: Vec<Id> = traces.iter().map(|trace| id_of(trace)).collect();
        let request = |nth: usize| {
            let earlier = ids[..nth].iter().filter(|id| **id == ids[nth]).count() as u32;
            Request { trace: traces[nth], attempt: self.samples.get(&ids[nth]).map_or(0, |it| it.runs()) + earlier + 1 }
        };
        let requests: Vec<Request<'_>> = (0..traces.len()).map(request).collect();
        let outcomes = self.oracle.replay(&requests)?;
        for (id, outcome) in ids.into_iter().zip(&outcomes) {
            let sample = self.samples.entry(id).or_default();
            *sample += Sample::of(outcome.is_some());
            self.is_flaky |= sample.successes > 0 && sample.failures > 0;
        }
        Ok(outcomes)
    }

    /// The sample of so many new replays.
    pub fn repeat(&mut self, trace: &[u32], times: u32) -> Result<Sample, Halt> {
        let mut sample = Sample::default();
        while sample.runs() < times {
            let round = vec![trace; self.width().min((times - sample.runs()) as usize)];
            self.replay(&round)?.iter().for_each(|outcome| sample += Sample::of(outcome.is_some()));
        }
        Ok(sample)
    }
}
