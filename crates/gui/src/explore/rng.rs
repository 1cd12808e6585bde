//! Seeded random choices.

use rand::{Rng as _, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Uses only the generator's raw stream, which is promised to stay the same across its versions.
pub struct Rng(ChaCha8Rng);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Rng(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.fraction() < probability
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len().max(1)))
    }

    /// One of the choices whose weight is above zero, in proportion to it.
    pub fn weighted<T>(&mut self, choices: impl IntoIterator<Item = (T, f64)>) -> Option<T> {
        let (mut chosen, mut total) = (None, 0.0);
        for (choice, weight) in choices.into_iter().filter(|(_, weight)| *weight > 0.0) {
            total += weight;
            if self.fraction() * total <= weight {
                chosen = Some(choice);
            }
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_come_in_proportion_to_their_weights() {
        let (mut rng, mut counts) = (Rng::new(1), [0; 3]);
        for _ in 0..4000 {
            counts[rng.weighted([(0, 1.0), (1, 0.0), (2, 3.0)]).unwrap()] += 1;
        }
        assert!((900..1100).contains(&counts[0]) && counts[1] == 0, "{counts:?}");
        assert_eq!((rng.weighted([(0, 0.0)]), rng.pick::<u8>(&[])), (None, None));
    }
}
