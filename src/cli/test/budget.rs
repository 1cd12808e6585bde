//! How a test shares its time between exploring, analysing and replaying.

use std::time::Duration;

/// Of the time that analysing leaves, exploring takes this share, and replays get the rest.
const EXPLORING_SHARE: f64 = 0.6;
/// The same in later rounds, which bring few new suspicions.
const LATER_EXPLORING_SHARE: f64 = 0.75;
/// A later round must add this share to what has been explored, to be worth its analysis.
const MIN_GROWTH: f64 = 0.1;
/// Storing the replays and writing the report take up to this share of the time of an analysis.
const REPORTING_SHARE: f64 = 0.6;
/// A replay that is broken off still finishes its reset or its step, and its device has to close.
const WINDING_UP: Duration = Duration::from_secs(2);
/// A device without a clock is faster than the analysis of its steps, so its first round measures that on so many.
const FIRST_INSTANT_EVENTS: u64 = 2_000;
/// It would fill the disk in minutes, so it gets no more than these in all.
const MAX_INSTANT_EVENTS: u64 = 20_000;

pub(super) struct Budget {
    /// Those that the user allows.
    max_events: Option<u64>,
    is_instant: bool,
    events: u64,
    /// The time of all rounds so far.
    exploring: Duration,
    /// The time that the last round took to store and analyse.
    analysing: Duration,
}

/// What a round may explore.
#[derive(Debug, PartialEq)]
pub(super) struct Round {
    pub time: Duration,
    pub events: Option<u64>,
}

impl Budget {
    pub fn new(max_events: Option<u64>, is_instant: bool) -> Self {
        Budget { max_events, is_instant, events: 0, exploring: Duration::ZERO, analysing: Duration::ZERO }
    }

    pub fn first_round(&self, left: Duration) -> Round {
        let events = self.max_events.or(self.is_instant.then_some(FIRST_INSTANT_EVENTS));
        Round { time: left.mul_f64(EXPLORING_SHARE), events }
    }

    pub fn spend(&mut self, events: u64, exploring: Duration, analysing: Duration) {
        (self.events, self.exploring, self.analysing) = (self.events + events, self.exploring + exploring, analysing);
    }

    pub fn has_explored(&self) -> bool {
        self.events > 0
    }

    /// What must be left when the replays end.
    pub fn reporting(&self) -> Duration {
        self.analysing.mul_f64(REPORTING_SHARE) + if self.is_instant { Duration::ZERO } else { WINDING_UP }
    }

    /// `None` if the time or the events that are left are not worth a round. An analysis is taken to grow with the steps.
    pub fn next_round(&self, left: Duration) -> Option<Round> {
        let afterwards = self.analysing + self.reporting();
        let growth =
            LATER_EXPLORING_SHARE * left.saturating_sub(afterwards).div_duration_f64(self.exploring + afterwards);
        let max_events = self.max_events.or(self.is_instant.then_some(MAX_INSTANT_EVENTS));
        let events = max_events.map(|all| all.saturating_sub(self.events));
        let time = Duration::try_from_secs_f64(growth * self.exploring.as_secs_f64()).ok()?;
        (growth >= MIN_GROWTH && events != Some(0) && self.has_explored()).then_some(Round { time, events })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(events: u64, exploring: f64, analysing: f64, mut budget: Budget) -> Budget {
        budget.spend(events, Duration::from_secs_f64(exploring), Duration::from_secs_f64(analysing));
        budget
    }

    fn seconds(round: Option<Round>) -> Option<(u64, Option<u64>)> {
        round.map(|round| (round.time.as_secs(), round.events))
    }

    #[test]
    fn time_that_the_replays_leave_goes_back_to_exploring() {
        let (budget, left) = (Budget::new(None, false), Duration::from_secs);
        assert_eq!(seconds(Some(budget.first_round(left(300)))), Some((180, None)));
        let budget = after(1800, 180.0, 10.0, budget);
        assert_eq!(seconds(budget.next_round(left(100))), Some((55, None)));
        assert_eq!(budget.next_round(left(35)), None);
    }

    #[test]
    fn an_instant_device_explores_no_more_than_can_be_analysed_in_time() {
        let (budget, left) = (Budget::new(None, true), Duration::from_secs(20));
        assert_eq!(budget.first_round(left).events, Some(FIRST_INSTANT_EVENTS));
        let budget = after(2000, 0.1, 5.0, budget);
        let round = budget.next_round(left).unwrap();
        assert_eq!((round.time.as_millis(), round.events), (111, Some(18_000)));
        assert_eq!(after(18_000, 1.0, 1.0, budget).next_round(left), None);
        assert_eq!(after(500, 0.1, 1.0, Budget::new(Some(500), true)).next_round(left), None);
    }
}
