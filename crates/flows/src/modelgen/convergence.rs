//! How many invocations, drawn at random, it takes to find a method's whole specification.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

/// The number of draws, with replacement, in each of `trials`. A variant is its count of invocations and its flows.
pub fn draws_to_converge(variants: &[(u64, Vec<usize>)], trials: usize, seed: u64) -> Vec<u64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let total: f64 = variants.iter().map(|(count, _)| *count as f64).sum();
    let mut trial = || {
        let (mut draws, mut found) = (0u64, FxHashSet::default());
        let mut useful: Vec<_> = variants.iter().filter(|(count, flows)| *count > 0 && !flows.is_empty()).collect();
        while let Some(&last) = useful.last() {
            // The draws that add nothing are skipped in one step: their number is geometric.
            let weight: f64 = useful.iter().map(|(count, _)| *count as f64).sum();
            let wasted = (1.0 - random.random::<f64>()).ln() / (-(weight / total).min(1.0)).ln_1p();
            draws = draws.saturating_add(wasted as u64).saturating_add(1);
            let mut rest = random.random::<f64>() * weight;
            let drawn = useful.iter().copied().find(|(count, _)| {
                rest -= *count as f64;
                rest < 0.0
            });
            found.extend(drawn.unwrap_or(last).1.iter().copied());
            useful.retain(|(_, flows)| flows.iter().any(|flow| !found.contains(flow)));
        }
        draws.max(1)
    };
    (0..trials).map(|_| trial()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(variants: &[(u64, Vec<usize>)]) -> f64 {
        draws_to_converge(variants, 4000, 0).iter().sum::<u64>() as f64 / 4000.0
    }

    #[test]
    fn the_draws_have_the_means_that_probability_gives() {
        assert!((mean(&[(7, vec![0, 1])]) - 1.0).abs() < f64::EPSILON);
        // Both sides of a coin take 3 throws, and one face of ten takes 10.
        assert!((mean(&[(5, vec![0]), (5, vec![1])]) - 3.0).abs() < 0.1);
        assert!((mean(&[(9, vec![]), (1, vec![0])]) - 10.0).abs() < 0.5);
    }
}
