//! The judge as a whole: observations in, verdicts out.

use super::Verdict::{Discovery, Duplicate, Unconfirmed, Widespread};
use super::*;

/// Each site is checked once, and the first `broken` fail.
fn law(broken: i32, sites: i32) -> Vec<Verdict> {
    let checks = (0..sites).map(|site| Observation { detector: (), site, run: 0, seq: site, held: site >= broken });
    judge(checks, |()| Basis::Law, &Options::default()).iter().map(|ruling| ruling.verdict).collect()
}

#[test]
fn one_failure_of_a_law_is_a_discovery_if_it_holds_elsewhere_or_is_seldom_checked() {
    assert_eq!(law(0, 9), []);
    assert_eq!(law(1, 1), [Discovery]);
    assert_eq!(law(3, 9), [Discovery; 3]);
}

#[test]
fn a_law_that_is_broken_nearly_everywhere_is_told_once() {
    assert_eq!(law(8, 9), [vec![Widespread], vec![Unconfirmed; 7]].concat());
}

#[test]
fn failures_on_the_same_steps_are_one_discovery() {
    let check = |detector, site, seq, held| Observation { detector, site, run: 7, seq, held };
    let checks = [check('a', 0, 1, true), check('b', 0, 2, false), check('c', 0, 2, false), check('c', 1, 3, true)];
    let rulings = judge(checks, |_| Basis::Law, &Options::default());
    let verdicts = Vec::from_iter(rulings.iter().map(|it| (it.evidence.detector, it.verdict)));
    assert_eq!(verdicts, [('c', Discovery), ('b', Duplicate(0))]);
}
