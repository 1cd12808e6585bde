//! Gives a year to the stamps that have none.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};

use super::HOUR;
use crate::logcat::Stamp;

/// The first leap year after 1970, so that every date of a log exists in it.
const DEFAULT_YEAR: i32 = 1972;
const HALF_YEAR: u64 = 182 * 24 * HOUR.unsigned_abs();

#[derive(Clone, Copy, Debug, Default)]
pub struct Calendar {
    /// A time that the log is near, and its year.
    anchor: Option<(i64, i32)>,
    last_month: u8,
    passes_new_year: bool,
}

impl Calendar {
    pub fn around(time: i64) -> Self {
        Calendar { anchor: DateTime::from_timestamp_micros(time).map(|date| (time, date.year())), ..Self::default() }
    }

    pub fn observe(&mut self, stamp: Stamp) {
        match stamp {
            _ if self.anchor.is_some() => {}
            Stamp::Calendar { year: None, month, .. } => {
                self.passes_new_year |= (self.last_month, month) == (12, 1);
                self.last_month = month;
            }
            _ => self.anchor = self.time(stamp).and_then(|time| Self::around(time).anchor),
        }
    }

    /// Microseconds since 1970 on the log's own clock.
    pub fn time(&self, stamp: Stamp) -> Option<i64> {
        let (year, month, day, micros) = match stamp {
            Stamp::Calendar { year, month, day, micros } => (year, month, day, micros),
            Stamp::Epoch(time) => return Some(time),
            Stamp::Uptime(_) => return None,
        };
        let in_year = |year: i32| {
            let midnight = NaiveDate::from_ymd_opt(year, month.into(), day.into())?.and_time(NaiveTime::MIN);
            midnight.and_utc().timestamp_micros().checked_add(micros)
        };
        match (year, self.anchor) {
            (Some(year), _) => in_year(year.into()),
            (None, Some((anchor, year))) => in_year(year)
                .filter(|time| time.abs_diff(anchor) <= HALF_YEAR)
                // 29 February can be years away.
                .or_else(|| (year - 4..=year + 4).filter_map(in_year).min_by_key(|time| time.abs_diff(anchor))),
            (None, None) => {
                in_year(DEFAULT_YEAR + i32::from(self.passes_new_year && month <= 6)).or_else(|| in_year(DEFAULT_YEAR))
            }
        }
    }
}
