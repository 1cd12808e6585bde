use std::collections::HashMap;

use super::prior::chance_of;
use super::*;

fn samples<const N: usize>(pairs: [(u32, u32); N]) -> [Sample; N] {
    pairs.map(|(successes, failures)| Sample { successes, failures })
}

/// The successes and failures of three candidates, and the replays that each gets next.
type Round = ([(u32, u32); 3], [u32; 3]);

#[track_caller]
fn assert_schedules(policy: Policy, rounds: &[Round]) {
    for (pairs, expected) in rounds {
        assert_eq!(policy.schedule(&samples(*pairs), 15, Rules::OF_THESIS), expected, "{pairs:?}");
    }
}

#[test]
fn the_worked_example_has_the_schedules_of_the_thesis() {
    let (start, explored) = ([(0, 0); 3], [(4, 1), (2, 3), (5, 0)]);
    assert_schedules(
        Policy::Greedy,
        &[
            (start, [15, 0, 0]),
            ([(13, 2), (0, 0), (0, 0)], [5, 10, 0]),
            ([(17, 3), (3, 7), (0, 0)], [0, 0, 15]),
            ([(17, 3), (3, 7), (15, 0)], [0, 0, 5]),
        ],
    );
    assert_schedules(
        Policy::RoundRobin,
        &[(start, [5, 5, 5]), (explored, [8, 0, 7]), ([(11, 2), (2, 3), (12, 0)], [7, 0, 8])],
    );
    assert_schedules(Policy::Heuristic, &[(start, [5, 5, 5]), (explored, [2, 0, 13])]);
}

#[test]
fn the_heuristic_gives_a_doubtful_candidate_what_should_refute_it() {
    assert_schedules(Policy::Heuristic, &[([(0, 2), (2, 2), (16, 0)], [5, 6, 4])]);
}

#[test]
fn the_confidence_is_near_that_in_the_tables_of_the_thesis() {
    for (successes, printed) in [(20, 0.99), (19, 0.94), (18, 0.69), (17, 0.43), (16, 0.23), (15, 0.11), (14, 0.04)] {
        let confidence = Confidence::of(Sample { successes, failures: 20 - successes }, 3, Rules::OF_THESIS);
        assert!((confidence.reliable - printed).abs() < 0.04, "{successes}: {confidence:?}");
    }
    let minimal = |events| Confidence::of(Sample::default(), events, Rules::OF_THESIS).minimal;
    assert!(minimal(0) == 1.0 && (0.95..1.0).contains(&minimal(3)) && (minimal(30) - minimal(3).powi(10)).abs() < 1e-9);
}

/// Merges no states, and tries every schedule, also those that leave a device idle.
struct BruteForce {
    width: u32,
    rules: Rules,
    known: HashMap<Vec<(u32, u32)>, f64>,
}

impl BruteForce {
    fn rounds(&mut self, state: &[Sample]) -> f64 {
        let rules = self.rules;
        if state.iter().any(|&it| rules.has_passed(it)) || state.iter().all(|&it| rules.room(it) == 0) {
            return 0.0;
        }
        let key: Vec<_> = state.iter().map(|it| (it.successes, it.failures)).collect();
        if let Some(&rounds) = self.known.get(&key) {
            return rounds;
        }
        let mut schedules = vec![vec![]];
        for &sample in state {
            let extended =
                |start: &Vec<u32>| Vec::from_iter((0..=rules.room(sample)).map(|it| [&start[..], &[it]].concat()));
            schedules = schedules.iter().flat_map(extended).collect();
        }
        schedules.retain(|schedule| (1..=self.width).contains(&schedule.iter().sum()));
        let best = schedules.iter().map(|schedule| 1.0 + self.after(state, schedule)).fold(f64::MAX, f64::min);
        *self.known.entry(key).or_insert(best)
    }

    fn after(&mut self, state: &[Sample], schedule: &[u32]) -> f64 {
        let Some((&replays, earlier)) = schedule.split_last() else { return self.rounds(state) };
        let outcome = |failures| {
            let (next, mut state) = (Sample { successes: replays - failures, failures }, state.to_vec());
            let chance = chance_of(next, state[earlier.len()]);
            state[earlier.len()] += next;
            chance * self.after(&state, earlier)
        };
        (0..=replays).map(outcome).sum()
    }
}

#[test]
fn the_optimal_policy_equals_brute_force() {
    for (candidates, width, runs, successes) in
        [(1, 2, 5, 4), (2, 3, 5, 4), (2, 1, 4, 2), (3, 4, 4, 3), (4, 3, 3, 2), (5, 2, 2, 2)]
    {
        let rules = Rules { runs, successes };
        let (mdp, mut brute) =
            (Mdp::solve(candidates, width, rules), BruteForce { width, rules, known: HashMap::new() });
        brute.rounds(&vec![Sample::default(); candidates]);
        let mut compared = 0;
        for (pairs, best) in brute.known.clone() {
            let state: Vec<Sample> = pairs.iter().flat_map(|&pair| samples([pair])).collect();
            if state.iter().map(|it| it.runs()).sum::<u32>() % width == 0 {
                let followed = 1.0 + brute.after(&state, &mdp.schedule(&state));
                assert!(
                    (mdp.expected_rounds(&state) - best).abs() < 1e-4 && (followed - best).abs() < 1e-4,
                    "{pairs:?}"
                );
                compared += 1;
            }
        }
        assert!(compared > 2);
    }
}

#[test]
fn the_process_is_solved_only_for_as_many_candidates_as_it_can_be() {
    let affordable = |wanted, width, runs, successes| Mdp::affordable(wanted, width, Rules { runs, successes });
    assert_eq!([affordable(9, 15, 20, 18), affordable(3, 1, 20, 18), affordable(5, 2, 100, 50)], [5, 3, 2]);
    // 1,485 multisets of two open samples, of which 97 have 0, 15 or 30 runs; 54 of one; and the two final states.
    assert_eq!(Mdp::solve(2, 15, Rules::OF_THESIS).states(), 97 + 54 + 2);
}
