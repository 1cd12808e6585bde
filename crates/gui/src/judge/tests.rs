//! The judge as a whole: observations in, verdicts out.

use proptest::prelude::{prop, prop_assert, proptest};
use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tracelode_core::trace::Id;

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

#[test]
fn a_rare_failure_of_a_law_is_no_duplicate_of_a_common_one_and_a_law_may_fail_at_two_sites() {
    let check = |detector, site, seq, held| Observation { detector, site, run: 0, seq, held };
    let counts = (0..30).flat_map(|seq| [check('a', 0, seq, seq >= 5), check('a', 1, seq, seq < 25)]);
    let rulings = judge(counts.chain([check('b', 2, 3, false)]), |_| Basis::Law, &Options::default());
    assert_eq!(Vec::from_iter(rulings.iter().map(|it| it.verdict)), [Discovery; 3]);
}

/// A learned expectation that failed once in each of so many runs, on steps of the site's own.
fn site(detector: u8, seq: i32, basis: Basis, runs: u32, held: usize) -> Evidence<u8> {
    Evidence { detector, basis, held, failures: (0..runs).map(|run| (run, seq)).collect(), signs: Signs::default() }
}

fn found(sites: &[Evidence<u8>], options: &Options) -> Vec<usize> {
    let decisions = decide(sites, options);
    (0..sites.len()).filter(|&nth| decisions[nth].verdict == Discovery).collect()
}

fn is_found(site: Evidence<u8>) -> bool {
    found(&[site], &Options::default()) == [0]
}

#[test]
fn failures_count_by_their_runs() {
    let apart = site(0, 0, Basis::Firm, 6, 200);
    assert!(!is_found(Evidence { failures: (0..6).map(|seq| (0, seq)).collect(), ..apart.clone() }));
    assert!(is_found(apart));
}

#[test]
fn an_expectation_that_seldom_held_or_often_failed_is_no_rule() {
    assert!(!is_found(site(0, 0, Basis::Evident, 3, 10)));
    assert!(!is_found(site(0, 0, Basis::Firm, 40, 60)));
    assert!(is_found(site(0, 0, Basis::Evident, 40, 60)));
}

#[test]
fn no_cause_makes_a_rule_of_the_rarer_outcome() {
    let caused =
        |runs| Evidence { signs: Signs { cause: 1.0, ..Signs::default() }, ..site(0, 0, Basis::Evident, runs, 30) };
    assert!(is_found(caused(40)) && !is_found(caused(90)));
}

#[test]
fn only_a_convention_that_has_held_hundreds_of_times_must_fail_in_several_runs() {
    assert!(is_found(site(0, 0, Basis::Law, 1, 500)));
    let is_found = |(runs, held)| is_found(site(0, 0, Basis::Convention, runs, held));
    assert_eq!([(1, 50), (2, 500), (3, 500)].map(is_found), [true, false, true]);
}

#[test]
fn sure_discoveries_buy_no_place_for_a_doubtful_one() {
    let mut sites = Vec::from_iter((0..3).map(|seq| site(seq as u8, seq, Basis::Evident, 30, 3000)));
    sites.push(site(3, 3, Basis::Firm, 3, 300));
    let doubt = decide(&sites, &Options::default())[3].doubt;
    assert!((0.3..0.5).contains(&doubt), "{doubt}");
    assert_eq!(found(&sites, &Options::default()), [0, 1, 2]);
}

#[test]
fn more_sound_steps_lose_no_discovery() {
    assert!([100, 5_000, 5_000_000].into_iter().all(|held| is_found(site(0, 0, Basis::Evident, 3, held))));
}

#[test]
fn a_soft_expectation_needs_a_cause_and_a_steady_failure_is_design() {
    let with = |basis, signs| is_found(Evidence { signs, ..site(0, 0, basis, 20, 200) });
    assert!(!with(Basis::Soft, Signs::default()) && with(Basis::Soft, Signs { cause: 0.8, ..Signs::default() }));
    assert!(with(Basis::Firm, Signs::default()) && !with(Basis::Firm, Signs { steady: 1.0, ..Signs::default() }));
}

#[test]
fn where_every_control_fails_now_and_then_only_one_that_stands_out_is_found() {
    let mut sites = Vec::from_iter((0..12).map(|seq| site(0, seq, Basis::Firm, 2 + seq as u32 % 4, 400)));
    assert_eq!(found(&sites, &Options::default()), [0; 0]);
    sites.push(site(0, 12, Basis::Firm, 60, 900));
    assert_eq!(found(&sites, &Options::default()), [12]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_mean_doubt_of_the_discoveries_is_within_the_rate(
        counts in prop::collection::vec((0..9u8, 0..3usize, 1..40u32, 11..900usize), 1..12),
        false_discovery_rate in 0.0..0.5,
    ) {
        let bases = [Basis::Evident, Basis::Firm, Basis::Soft];
        let sites = (0..).zip(counts).map(|(seq, (detector, basis, runs, held))| site(detector, seq, bases[basis], runs, held));
        let (sites, options) = (Vec::from_iter(sites), Options { false_discovery_rate, ..Options::default() });
        let (decisions, found) = (decide(&sites, &options), found(&sites, &options));
        let doubts: f64 = found.iter().map(|&nth| decisions[nth].doubt).sum();
        prop_assert!(doubts <= false_discovery_rate * found.len() as f64 + 1e-9);
        let is_sure = |nth: &usize| decisions[*nth].doubt <= false_discovery_rate;
        prop_assert!((0..sites.len()).filter(is_sure).all(|nth| found.contains(&nth)));
    }
}

/// Weighs 400 steps in 40 runs, among 300 conditions that are met by chance and the condition 0, which is `planted`.
fn weighed(seed: u64, role: Role, planted: impl Fn(usize) -> bool, fails: impl Fn(usize) -> bool) -> Weighed<u64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let conditions = Conditions::new(400, |step, add| {
        planted(step).then(|| add(0));
        (1..=300).filter(|_| rng.random_bool(0.2)).for_each(add);
    });
    let (runs, contexts) = (Vec::from_iter((0..400).map(|step| step / 10)), Vec::from_iter((0..400).map(Id)));
    let mut checks = Checks::default();
    (0..400).for_each(|step| checks.add(step, 400, !fails(step)));
    Circumstances { runs: &runs, contexts: &contexts, conditions: &conditions }.weigh(
        &checks.split(400),
        |_, _| role,
        11,
    )
}

#[test]
fn the_best_of_many_chance_conditions_is_neither_a_cause_nor_an_excuse() {
    for seed in 0..20 {
        let [suspect, excuse] =
            [Role::Suspect, Role::Excuse].map(|role| weighed(seed, role, |_| false, |step| step % 23 == 0));
        assert!(suspect.signs.cause < 0.1, "{seed}: {:?}", suspect.signs);
        assert_eq!(excuse.signs.excused, 0, "{seed}");
    }
}

#[test]
fn a_true_condition_among_them_is_a_cause_or_an_excuse_by_its_role() {
    let fails = |step: usize| step.is_multiple_of(23);
    let [suspect, neutral, excuse] =
        [Role::Suspect, Role::Neutral, Role::Excuse].map(|role| weighed(0, role, fails, fails));
    assert!([&suspect, &neutral, &excuse].iter().all(|it| it.reason.is_some_and(|rule| rule.first.condition == 0)));
    assert!(suspect.signs.cause > 0.8 && neutral.signs.cause == 0.0);
    assert_eq!([suspect.signs.excused, excuse.signs.excused], [0, 18]);
}

#[test]
fn an_excuse_that_shows_in_one_run_counts_only_if_it_is_a_boundary() {
    let excused = |role| weighed(0, role, |step| step < 5, |step| step < 5).signs.excused;
    assert_eq!([Role::Boundary, Role::Excuse].map(excused), [5, 0]);
}
