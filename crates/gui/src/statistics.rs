//! Statistical tests.

/// The G statistic of a 2 × 2 table of counts, given as its rows: twice the log-likelihood ratio of their having different
/// rates. If they have one rate, it is near χ² with one degree of freedom.
pub fn g_statistic(first: [f64; 2], second: [f64; 2]) -> f64 {
    let log_likelihood = |[yes, no]: [f64; 2]| {
        let term = |count: f64| if count == 0.0 { 0.0 } else { count * (count / (yes + no)).ln() };
        term(yes) + term(no)
    };
    2.0 * (log_likelihood(first) + log_likelihood(second)
        - log_likelihood([first[0] + second[0], first[1] + second[1]]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_zero_for_equal_rates_and_greatest_for_a_clean_split() {
        assert!(g_statistic([1.0, 3.0], [10.0, 30.0]).abs() < 1e-12);
        assert!((g_statistic([5.0, 0.0], [0.0, 5.0]) - 20.0 * 2f64.ln()).abs() < 1e-12);
    }
}
