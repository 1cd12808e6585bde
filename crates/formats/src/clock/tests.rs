use chrono::{DateTime, NaiveDateTime};

use super::*;
use crate::logcat::Parser;

const LAUNCH: &str = "START u0 {cat=[android.intent.category.LAUNCHER] cmp=org.example/.Main} from uid 2000";
const NOON: &str = "2021-06-10 12:00:00";

fn at(text: &str) -> i64 {
    NaiveDateTime::parse_from_str(text, "%F %T").unwrap().and_utc().timestamp_micros()
}

fn written(time: i64) -> String {
    DateTime::from_timestamp_micros(time).unwrap().format("%m-%d %T%.3f").to_string()
}

fn stamp(text: &str) -> Stamp {
    Parser::default().push(&format!("{text} I/Tag(1): x")).unwrap().time.unwrap()
}

/// A run of ten minutes from `start` and a log whose clock is `ahead`. The other times are seconds into the run.
fn clock(start: &str, ahead: i64, log: std::ops::Range<i64>, launches: &[i64], logged_launches: &[i64]) -> Clock {
    let time = |second: i64| at(start) + second * SECOND;
    let steps: Vec<i64> = (0..600).step_by(5).map(time).collect();
    let mut survey = Survey::new(&steps, &launches.iter().copied().map(time).collect::<Vec<_>>(), Some("org.example"));
    for second in log.filter(|second| second % 5 == 0) {
        let message = if logged_launches.contains(&second) { LAUNCH } else { "x" };
        let line = format!("{} I/ActivityManager(1): {message}", written(time(second) + ahead + SECOND / 2));
        survey.push(&Parser::default().push(&line).unwrap());
    }
    survey.finish()
}

fn shift(clock: &Clock) -> Option<i64> {
    clock.is_aligned().then(|| clock.time(stamp("06-10 12:00:00.000")).unwrap() - at(NOON))
}

#[test]
fn a_log_that_covers_the_steps_is_left_alone() {
    for clock in [clock(NOON, 0, -200_000..700, &[], &[]), clock(NOON, 0, 100..200, &[5], &[])] {
        assert_eq!((shift(&clock), clock.diagnostic()), (Some(0), None));
    }
}

#[test]
fn a_launch_finds_the_zone_even_if_the_log_covers_the_steps_as_it_is() {
    let clock = clock(NOON, 5 * HOUR + 45 * MINUTE, -200_000..700, &[5], &[5]);
    assert_eq!(shift(&clock), Some(-5 * HOUR - 45 * MINUTE));
    let diagnostic = clock.diagnostic().unwrap();
    assert_eq!(diagnostic.problem, "clock_shifted");
    assert!(diagnostic.message.starts_with("is 5 h 45 min ahead of") && diagnostic.message.contains("launches"));
}

#[test]
fn without_launches_the_ends_of_the_log_find_the_zone() {
    assert_eq!(shift(&clock(NOON, -8 * HOUR, -5..605, &[], &[])), Some(8 * HOUR));
    assert_eq!(shift(&clock(NOON, -8 * HOUR, -5000..605, &[], &[])), Some(8 * HOUR));
    assert_eq!(shift(&clock(NOON, -8 * HOUR, -5000..5000, &[], &[])), None);
}

#[test]
fn launches_correct_a_clock_that_is_off() {
    let launches = [5, 90, 215, 500];
    for ahead in [7 * SECOND, -40 * 24 * HOUR - 433 * SECOND] {
        assert_eq!(shift(&clock(NOON, ahead, -50..700, &launches, &launches)), Some(-ahead));
    }
    assert_eq!(shift(&clock(NOON, 40 * SECOND, -50..700, &[5], &[5])), Some(-40 * SECOND));
}

#[test]
fn an_unrelated_log_stays_unaligned() {
    let other_day = clock(NOON, -24 * HOUR, -5..605, &[5], &[5]);
    let other_launches = clock(NOON, 0, -5..605, &[5, 90, 215, 500], &[40, 300, 350]);
    for clock in [other_day, other_launches, Survey::new(&[0], &[], None).finish()] {
        assert_eq!((clock.is_aligned(), clock.diagnostic().unwrap().problem), (false, "log_unaligned"));
    }
}

#[test]
fn times_since_boot_are_placed_only_by_launches() {
    let launches = [5, 90, 215, 500].map(|second| at(NOON) + second * SECOND);
    let mut survey = Survey::new(&launches, &launches, Some("org.example"));
    for time in launches.map(|time| Some(Stamp::Uptime(time - at(NOON) + HOUR))) {
        survey.push(&Record { time, tag: Some("ActivityTaskManager"), message: LAUNCH, ..Record::default() });
    }
    assert_eq!(survey.finish().time(Stamp::Uptime(HOUR)), Some(at(NOON)));
    assert_eq!(Clock::default().time(Stamp::Uptime(HOUR)), None);
}

#[test]
fn the_year_is_the_nearest_to_the_steps() {
    let clock = clock("2023-12-31 23:55:00", 0, 0..600, &[], &[]);
    assert_eq!(clock.time(stamp("12-31 23:59:00.000")), Some(at("2023-12-31 23:59:00")));
    assert_eq!(clock.time(stamp("01-01 00:01:00.000")), Some(at("2024-01-01 00:01:00")));
    assert_eq!(clock.time(stamp("02-29 00:00:00.000")), Some(at("2024-02-29 00:00:00")));
    assert_eq!(clock.time(stamp("02-30 00:00:00.000")), None);
}

#[test]
fn with_no_steps_the_year_is_1972_and_goes_on() {
    assert_eq!(Clock::default().time(stamp("02-29 00:00:00.000")), Some(at("1972-02-29 00:00:00")));
    let stamps = ["12-31 23:59:00.000", "01-01 00:01:00.000"].map(stamp);
    let mut survey = Survey::new(&[], &[], None);
    stamps.iter().for_each(|&time| survey.push(&Record { time: Some(time), ..Record::default() }));
    let clock = survey.finish();
    assert_eq!(stamps.map(|stamp| clock.time(stamp).unwrap()), ["1972-12-31 23:59:00", "1973-01-01 00:01:00"].map(at));
    assert_eq!((clock.is_aligned(), clock.diagnostic()), (false, None));
}

#[test]
fn a_short_log_is_shifted_only_by_whole_hours_and_into_the_run() {
    let shift_of = |time: &str| {
        let mut survey = Survey::new(&[0, 5, 10].map(|second| at(NOON) + second * SECOND), &[at(NOON)], None);
        survey.push(&Record { time: Some(stamp(&format!("06-10 {time}.000"))), ..Record::default() });
        shift(&survey.finish())
    };
    assert_eq!(["09:15:04", "08:59:15", "09:00:04", "12:00:04"].map(shift_of), [None, None, Some(3 * HOUR), Some(0)]);
    assert_eq!(shift(&clock(NOON, -2 * HOUR - 45 * MINUTE, -5..605, &[], &[])), Some(2 * HOUR + 45 * MINUTE));
}
