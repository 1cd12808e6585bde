//! The odds that the failures at a site are a fault, and not the app's design or a detector's mistake.
//!
//! An app has few faults. So the more alarms like this one it raises, the likelier it is that the detectors misread it.
//! That one comparison covers a device that loses events, data that no screen shows, and a calendar taken for a list.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::evidence::{Basis, Evidence, Options};
use super::owners::Owners;
use super::tuning::{EVIDENT, FIRM, LAW_ODDS, MAJORITY, OTHER_DETECTOR, RIVAL, SEVERAL, SIGN, SOFT};

/// How the detectors fare across one app.
pub(super) struct Peers<'a, D> {
    sites: &'a [Evidence<D>],
    detectors: BTreeMap<D, Record>,
    /// Among the alarms of evident and firm expectations, the one that stands for each step.
    owners: Owners,
    options: &'a Options,
}

#[derive(Default)]
struct Record {
    /// Numbers of sites: that are sound, that are not, and with none but those that have an excuse.
    sound: usize,
    broken: usize,
    excused: usize,
    /// Without those that repeat another of the same detector.
    alarms: Alarms,
    /// Without those that repeat one of any detector.
    originals: Alarms,
}

/// How many alarms failed in each number of runs.
#[derive(Default)]
struct Alarms(BTreeMap<usize, f64>);

impl Alarms {
    fn add<D>(&mut self, alarm: &Evidence<D>) {
        *self.0.entry(alarm.failing_runs()).or_default() += weight(alarm);
    }

    /// How many are comparable with one that failed in so many runs.
    fn rivals(&self, runs: usize) -> f64 {
        self.0.iter().map(|(&own, count)| count * likeness(own, runs)).sum()
    }
}

/// Steady failures are known to be design, and cast no doubt on others.
fn weight<D>(alarm: &Evidence<D>) -> f64 {
    1.0 - alarm.signs.steady
}

/// A rival in fewer runs counts in proportion.
fn likeness(rival_runs: usize, runs: usize) -> f64 {
    (rival_runs as f64 / runs as f64).min(1.0)
}

impl<'a, D: Copy + Ord> Peers<'a, D> {
    pub fn of(sites: &'a [Evidence<D>], options: &'a Options) -> Self {
        let (mut detectors, mut owners) = (BTreeMap::<D, Record>::new(), Owners::default());
        let mut by_detector: BTreeMap<D, Owners> = BTreeMap::new();
        let mut largest_first = Vec::from_iter(sites.iter().enumerate());
        largest_first.sort_by_key(|(_, site)| Reverse(site.failures.len()));
        for (nth, site) in largest_first {
            let record = detectors.entry(site.detector).or_default();
            if site.failures.is_empty() {
                *if site.signs.excused > 0 { &mut record.excused } else { &mut record.sound } += 1;
                continue;
            }
            // Where a law mostly holds, the app is seen to keep it.
            *if site.basis.is_law() && site.share() < 0.5 { &mut record.sound } else { &mut record.broken } += 1;
            if site.held < options.min_held(site.basis) {
                continue;
            }
            if by_detector.entry(site.detector).or_default().admit(nth, &site.failures) {
                record.alarms.add(site);
            }
            if matches!(site.basis, Basis::Evident | Basis::Firm) && owners.admit(nth, &site.failures) {
                record.originals.add(site);
            }
        }
        Peers { sites, detectors, owners, options }
    }

    /// For a site with failures.
    pub fn odds(&self, site: &Evidence<D>) -> f64 {
        let (record, runs, signs) = (&self.detectors[&site.detector], site.failing_runs(), site.signs);
        let rivals = (record.alarms.rivals(runs) - weight(site)).max(0.0);
        // A cause sets the failures apart from other alarms, and accounts for their number.
        let uncaused = 1.0 - signs.cause;
        let learned = |prior: f64| prior + SIGN * (signs.cause - 1.0 / runs as f64) - RIVAL * rivals * uncaused;
        let own = match site.basis {
            _ if site.held < self.options.min_held(site.basis) => return 0.0,
            Basis::Fact => return f64::INFINITY,
            // Among so many checks, a lost event or a pop-up spoils one or two.
            Basis::Convention if runs < SEVERAL && site.held as f64 > LAW_ODDS * self.options.min_usual as f64 => {
                return 0.0;
            }
            Basis::Law | Basis::Convention => {
                return LAW_ODDS * (record.sound + 1) as f64 / record.broken.max(1) as f64;
            }
            // The test that flagged it has weighed its counts already. Each of its alarms that has an excuse was false.
            Basis::Flagged => {
                let prior = if signs.is_contradicted { EVIDENT } else { FIRM };
                prior - RIVAL * (rivals + record.excused as f64)
            }
            // The opposite is the usual outcome, whatever sets the two apart.
            _ if site.share() > MAJORITY => return 0.0,
            Basis::Evident => learned(EVIDENT),
            Basis::Firm => learned(FIRM),
            Basis::Soft => learned(SOFT),
        };
        let share = if site.basis == Basis::Flagged { site.share() } else { site.share() * uncaused };
        let commonness = share / self.options.max_odd_share.max(f64::EPSILON);
        // Only what is wrong on its face stays credible far beyond the limit.
        let commonness = if site.basis == Basis::Evident { commonness } else { commonness * commonness.max(1.0) };
        (own - commonness - SIGN * signs.steady - OTHER_DETECTOR * self.alarmed_detectors(site)).exp()
    }

    /// How many detectors raise a comparable alarm on other steps.
    fn alarmed_detectors(&self, site: &Evidence<D>) -> f64 {
        let (runs, same) = (site.failing_runs(), self.owners.of(&site.failures).map(|nth| &self.sites[nth]));
        let others = |(&detector, record): (&D, &Record)| {
            let own = same
                .filter(|it| it.detector == detector)
                .map_or(0.0, |it| weight(it) * likeness(it.failing_runs(), runs));
            (record.originals.rivals(runs) - own).min(1.0)
        };
        self.detectors.iter().map(others).sum()
    }

    /// Whether the detector fails at so many of the sites that a failure is likelier the app's way than a fault.
    pub fn is_widespread(&self, site: &Evidence<D>) -> bool {
        let record = &self.detectors[&site.detector];
        record.broken as f64 / (record.broken + record.sound + 1) as f64 > MAJORITY
    }
}
