//! Shares the replays of one round among the candidates.

use super::{Rules, Sample};

/// The heuristic expects a candidate to pass if it has had this rate so far.
const PROMISING: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// One candidate after another.
    Greedy,
    RoundRobin,
    /// Confirms the promising candidates, and then refutes the others.
    Heuristic,
    /// The fewest rounds on average, from [`super::Mdp`]. With more candidates than that has, the heuristic.
    Optimal,
}

struct Round {
    replays: Vec<u32>,
    rooms: Vec<u32>,
    free: u32,
}

impl Round {
    fn give(&mut self, candidate: usize, wanted: u32) {
        let given = wanted.min(self.free).min(self.rooms[candidate] - self.replays[candidate]);
        self.replays[candidate] += given;
        self.free -= given;
    }

    /// One each, again and again.
    fn deal(&mut self, candidates: &[usize]) {
        (0..self.free).for_each(|_| candidates.iter().for_each(|&candidate| self.give(candidate, 1)));
    }
}

impl Policy {
    /// The replays for each candidate, at most `width` in all.
    pub(super) fn schedule(self, samples: &[Sample], width: u32, rules: Rules) -> Vec<u32> {
        let rooms: Vec<u32> = samples.iter().map(|&sample| rules.room(sample)).collect();
        let mut open: Vec<usize> = (0..samples.len()).filter(|&nth| rooms[nth] > 0).collect();
        let mut round = Round { replays: vec![0; samples.len()], rooms, free: width };
        match self {
            Policy::Greedy => open.iter().for_each(|&candidate| round.give(candidate, width)),
            Policy::RoundRobin => {}
            // With fewer devices than candidates, the first look at each takes several rounds.
            _ if open.iter().any(|&nth| samples[nth].runs() == 0) => open.sort_by_key(|&nth| samples[nth].runs()),
            _ => by_promise(&mut round, open.clone(), samples, width, rules),
        }
        round.deal(&open);
        round.replays
    }
}

fn by_promise(round: &mut Round, mut open: Vec<usize>, samples: &[Sample], width: u32, rules: Rules) {
    let promise = |nth: usize| (samples[nth].rate(), samples[nth].successes);
    open.sort_by(|&a, &b| promise(b).0.total_cmp(&promise(a).0).then(promise(b).1.cmp(&promise(a).1)));
    let (promising, doubtful) = open.split_at(open.partition_point(|&nth| promise(nth).0 >= PROMISING));
    // The replays in which to expect `missing` more of an outcome that has come `seen` times.
    let expected =
        |sample: Sample, missing: u32, seen: u32| (missing * sample.runs()).div_ceil(seen).min(rules.room(sample));
    let mut deferred = Vec::new();
    for &nth in promising {
        let to_pass = expected(samples[nth], rules.successes - samples[nth].successes, samples[nth].successes);
        if (round.free + 1..=width).contains(&to_pass) { deferred.push(nth) } else { round.give(nth, to_pass) }
    }
    round.deal(&deferred);
    for &nth in doubtful {
        let failures = samples[nth].failures;
        round.give(nth, expected(samples[nth], rules.spare_failures() + 1 - failures, failures));
    }
}
